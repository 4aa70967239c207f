package sources

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"golang.org/x/text/unicode/norm"

	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

// libraryPanel downloads, updates and removes the documentation that is searched offline.
type libraryPanel struct {
	screen
	libraries []report.Library
	rows      *fyne.Container
	task      *interaction.Task
	// showAll also lists the libraries that are neither installed nor recommended.
	showAll                  *widgets.Check
	add, update, recommended *widgets.Button
	embeddings               *embeddingPanel
}

func (s screen) buildLibraryPanel() fyne.CanvasObject {
	p := &libraryPanel{screen: s, rows: widgets.Column(8), task: s.Window.NewTask(), embeddings: s.newEmbeddingPanel()}
	p.showAll = widgets.NewCheck(i18n.T("Show all"), func(bool) { p.show(p.libraries) })
	p.update = widgets.NewButton(i18n.T("Update all"), nil, func() {
		p.run(i18n.T("Updating the libraries"), coreclient.SyncLibraries())
	})
	p.recommended = widgets.NewButton(i18n.T("Download recommended"), nil, func() {
		p.run(i18n.T("Downloading the libraries"), coreclient.SyncRecommendedLibraries())
	})
	p.add = widgets.NewButton(i18n.T("Add a folder…"), nil, p.addDirectory)
	p.show(nil)
	s.onPanelShown(settings.SourceDocs, p.task, func() {
		p.run(i18n.T("Reading the libraries"), coreclient.ListLibraries())
	})
	buttons := widgets.Row(p.recommended, p.add, p.update, widgets.Grow(), p.showAll)
	return widgets.Column(widgets.Gap, widget.NewSeparator(), buttons, p.task.View, p.embeddings.view, p.rows)
}

func (p *libraryPanel) run(label string, action coreclient.LibraryAction) {
	p.task.Fetch(label, func(ctx context.Context, onProgress interaction.ProgressFunc) ([]report.Library, error) {
		return p.Sources.RunLibraries(ctx, action, onProgress, p.show)
	}, p.showChanges)
}

func (p *libraryPanel) showChanges(libraries []report.Library) {
	p.show(libraries)
	p.embeddings.refresh()
	var lines []string
	severity := widgets.Success
	for _, library := range libraries {
		change := library.Change
		if change == nil {
			continue
		}
		lines = append(lines, i18n.T("%s: %s indexed, %s unchanged.",
			formatLibraryTitle(library), i18n.N(change.Indexed, "%s page", "%s pages"),
			i18n.FormatInt(change.Unchanged)))
		if len(change.Skipped) > 0 {
			severity = widgets.Warning
			lines = append(lines, i18n.T("%s left out, such as %s",
				i18n.N(len(change.Skipped), "%s file", "%s files"), change.Skipped[0]))
		}
	}
	if len(lines) > 0 {
		p.task.ShowNotice(severity, strings.Join(lines, "\n"))
	}
}

func (p *libraryPanel) show(libraries []report.Library) {
	p.libraries = libraries
	p.task.Controls = []fyne.Disableable{p.recommended, p.add, p.update}
	newRow := func(title, details, buttonText, label string, action coreclient.LibraryAction) fyne.CanvasObject {
		button := widgets.NewButton(buttonText, nil, func() {
			p.run(label, action)
			widgets.ScrollIntoView(p.task.View)
		})
		p.task.Controls = append(p.task.Controls, button)
		return widgets.Row(widgets.Grow(
			widgets.Column(0, widgets.Body(title).Bold().Truncate(), widgets.Caption(details).Truncate())), button)
	}
	var installed, offered []fyne.CanvasObject
	lacksRecommended := false
	for _, library := range libraries {
		title := formatLibraryTitle(library)
		switch {
		case library.Installed:
			updated := i18n.T("updated %s", i18n.FormatDate(library.Updated.Local()))
			details := i18n.Join(i18n.N(library.Pages, "%s page", "%s pages"), updated, library.Directory)
			installed = append(installed, newRow(title, details, i18n.T("Remove"),
				i18n.T("Removing %s", title), coreclient.RemoveLibrary(library.Name)))
		case library.Repository != "" && (library.Recommended || p.showAll.Checked):
			lacksRecommended = lacksRecommended || library.Recommended
			details := i18n.Join(library.Repository, library.Licence)
			offered = append(offered, newRow(title, details, i18n.T("Download"),
				i18n.T("Downloading %s", title), coreclient.SyncLibraries(library.Name)))
		}
	}
	widgets.ShowIf(len(installed) > 0, p.update, p.embeddings.view)
	widgets.ShowIf(lacksRecommended, p.recommended)
	widgets.EnableIf(!p.task.IsRunning(), p.task.Controls...)
	widgets.SetChildren(p.rows, append(installed, offered...)...)
}

// formatLibraryTitle drops the emoji that marks a library in search hits.
func formatLibraryTitle(library report.Library) string {
	return strings.TrimLeftFunc(library.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// nonNameCharacters matches what a library's name cannot hold.
var nonNameCharacters = regexp.MustCompile(`[^\pL\pN._-]+`)

// deriveLibraryName turns "Team Handbücher" into "team-handbücher". macOS stores a file name's ü decomposed.
func deriveLibraryName(title string) string {
	return strings.Trim(nonNameCharacters.ReplaceAllString(strings.ToLower(norm.NFC.String(title)), "-"), "-")
}

// addDirectory keeps its dialog open until the library is indexed, so that a refusal loses no input.
func (p *libraryPanel) addDirectory() {
	name := widgets.NewEntry(i18n.T("The folder's name"))
	directory := p.Window.NewDirectoryEntry(i18n.T("A folder with your documents"))
	submit := widgets.NewButton(i18n.T("Add"), nil, nil).Primary()
	task := p.Window.NewTask(submit)
	form := widgets.Column(widgets.Gap, widgets.Field(i18n.T("Folder"), directory.View),
		widgets.Field(i18n.T("Name"), name), task.View)
	popUp := p.Window.OpenDialog(i18n.T("Add your own documentation"), 560, form, i18n.T("Close"), submit)
	submit.OnTapped = func() {
		path := directory.GetPath()
		if path == "" {
			task.ShowNotice(widgets.Error, i18n.T("Choose a folder."))
			return
		}
		action := coreclient.AddLibrary(deriveLibraryName(cmp.Or(strings.TrimSpace(name.Text), filepath.Base(path))),
			path)
		task.Fetch(i18n.T("Indexing %s", path),
			func(ctx context.Context, onProgress interaction.ProgressFunc) ([]report.Library, error) {
				return p.Sources.RunLibraries(ctx, action, onProgress, p.show)
			}, func(libraries []report.Library) {
				popUp.Hide()
				p.showChanges(libraries)
			})
	}
	name.OnSubmitted = func(string) { submit.Tapped(nil) }
	directory.OnSubmitted = name.OnSubmitted
	p.Window.Focus(directory.Entry)
}
