package activity

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/i18n"
	"syrup/app/ui/widgets"
	"syrup/core/activity"
)

// buildTiles shows the savings of the calls that match the filters, and says which calls count.
func (s *screen) buildTiles(summary activity.Summary) []fyne.CanvasObject {
	if len(s.page.Choices.Tools) == 0 {
		return nil
	}
	newTile := func(title *widgets.Text, content fyne.CanvasObject) fyne.CanvasObject {
		return widgets.Grow(
			widgets.Framed(widgets.Pad(8, 12, widgets.Column(0, title.Truncate(), widgets.Grow(content)))))
	}
	newFigure := func(tokenCount int) *widgets.Text {
		return widgets.Title(i18n.FormatCompact(float64(tokenCount))).Truncate()
	}
	savedByDay := make([]int, len(summary.Days))
	for i, day := range summary.Days {
		savedByDay[i] = day.Saved
	}
	legend := widgets.Caption(i18n.T("By day"))
	sparkline := widgets.NewSparkline(savedByDay, func(index int) {
		if index < 0 {
			legend.SetText(i18n.T("By day"))
		} else {
			legend.SetText(
				i18n.FormatDay(summary.Days[index].Date) + ": " + i18n.FormatCompact(float64(savedByDay[index])))
		}
	})
	tiles := widgets.Panes(widgets.Gap,
		newTile(widgets.Caption(i18n.T("Tokens saved today")),
			newFigure(summary.SavedToday()).WithColor(theme.ColorNamePrimary)),
		newTile(widgets.Caption(i18n.T("Saved in %d days", activity.RetentionDays)), newFigure(summary.Saved)),
		newTile(widgets.Caption(i18n.T("Median factor")),
			widgets.Title(i18n.FormatFactor(summary.MedianFactor)).Truncate()),
		newTile(legend, widgets.Pad(2, 0, sparkline)))
	scope := i18n.T("Counted: %s of models to real systems.", i18n.N(summary.CallCount, "%s call", "%s calls"))
	explain := widgets.NewButton(i18n.T("How is this counted?"), theme.HelpIcon(), s.explainSavings).Flat()
	return []fyne.CanvasObject{tiles, widgets.Row(widgets.Grow(widgets.Caption(scope).Truncate()), explain)}
}

func (s *screen) explainSavings() {
	s.Window.OpenDialog(i18n.T("How savings are counted"), 560, widgets.Column(widgets.Gap,
		widgets.Body(i18n.T("A token is the unit in which a model reads text: about four characters.")),
		widgets.Body(i18n.T("Before is what a model would have had to read as SAP's plain response to answer the "+
			"same question. After is what Syrup sent it. Syrup's own look-ups never count.")),
		widgets.Body(i18n.T("The tiles count only the calls that a model made to a real system, within the filters. "+
			"The demo does not count, nor do calls that you run yourself.")),
		widgets.Body(i18n.T("A call is credited with one context window at most, now %s, "+
			"since no model could have read more. The factor is the median: half of the calls shrank by more.",
			i18n.FormatTokens(s.State.GetContextWindow()))),
	), i18n.T("Close"))
}
