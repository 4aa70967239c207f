package sources

import (
	"context"

	"fyne.io/fyne/v2"

	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// embeddingPanel switches the search by meaning, whose vectors the user's model server computes.
type embeddingPanel struct {
	screen
	view   *fyne.Container
	toggle *widgets.Check
	resume *widgets.Button
	status *widgets.Text
	task   *interaction.Task
}

func (s screen) newEmbeddingPanel() *embeddingPanel {
	p := &embeddingPanel{screen: s, status: widgets.Caption("").Truncate()}
	compute := func() { p.run(i18n.T("Computing the vectors"), coreclient.ComputeEmbeddings) }
	p.toggle = widgets.NewCheck(i18n.T("Search by meaning"), func(isOn bool) {
		if isOn {
			compute()
		} else {
			p.run(i18n.T("Removing the vectors"), coreclient.RemoveEmbeddings)
		}
	})
	p.resume = widgets.NewButton(i18n.T("Resume"), nil, compute)
	p.resume.Hide()
	p.task = s.Window.NewTask(p.toggle, p.resume)
	notice := i18n.Translate(report.EmbeddingsNotice) + " " +
		i18n.T("Recommended: %s.", report.RecommendedEmbeddingModel)
	p.view = widgets.Column(widgets.SmallGap, widgets.Row(p.toggle, widgets.Grow(p.status), p.resume),
		widgets.Caption(notice), p.task.View)
	return p
}

// refresh reads the state of the vectors, which follows the libraries.
func (p *embeddingPanel) refresh() {
	if !p.task.IsRunning() {
		p.run(i18n.T("Reading the libraries"), coreclient.ReadEmbeddings)
	}
}

func (p *embeddingPanel) run(label string, action coreclient.EmbeddingAction) {
	p.task.Run(label, func(ctx context.Context, onProgress interaction.ProgressFunc) error {
		return p.Sources.RunEmbeddings(ctx, action, onProgress, p.show)
	}, nil)
}

func (p *embeddingPanel) show(embeddings report.Embeddings) {
	p.toggle.Sync(embeddings.Enabled)
	p.status.SetText("")
	if embeddings.Enabled {
		pages := i18n.T("%s of %s", i18n.FormatInt(embeddings.EmbeddedPages),
			i18n.N(embeddings.Pages, "%s page", "%s pages"))
		p.status.SetText(i18n.Join(embeddings.Model, pages))
	}
	widgets.ShowIf(embeddings.Enabled && embeddings.EmbeddedPages < embeddings.Pages, p.resume)
	p.view.Refresh()
}
