// Package activity is the screen that lists all clients' calls and their savings.
package activity

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/activity"
)

// pageSize is how many calls are read at first, and how many more whenever the list nears its end.
const pageSize = 200

// Dependencies are what the screen needs.
type Dependencies struct {
	State    *state.State
	Window   *interaction.Window
	Activity *controller.Activity
}

type screen struct {
	Dependencies
	filter activity.Filter
	page   controller.CallPage
	// selected is the call in the detail pane. While it is the newest, the pane follows new calls.
	selected activity.Entry
	// isLoading and isStale let one read run at a time, and the last one see the last filter.
	isLoading, isStale bool

	list                 *widget.List
	client, tool, system *widgets.Select
	search               *widgets.Entry
	errorsOnly           *widgets.Check
	exportButton         *widgets.Button
	clearButton          *widgets.Button
	matchCount           *widgets.Text
	task                 *interaction.Task

	tiles, filters, table, detail, placeholder *fyne.Container
}

// New builds the screen, and returns it with its search entry.
func New(dependencies Dependencies) (fyne.CanvasObject, fyne.Focusable) {
	s := &screen{
		Dependencies: dependencies, filter: activity.Filter{Limit: pageSize}, task: dependencies.Window.NewTask(),
		matchCount: widgets.Caption("").Truncate(), tiles: widgets.Column(2),
		detail: widgets.Column(widgets.LargeGap), placeholder: widgets.Grow(),
	}
	s.list = widget.NewList(func() int { return len(s.page.Entries) }, newCallRow, s.updateRow)
	s.list.OnSelected = func(index int) { s.showDetail(s.page.Entries[index]) }
	newHeader := func(title string) *widgets.Text {
		return widgets.Caption(title).NoWrap().Align(fyne.TextAlignTrailing)
	}
	headers := arrangeColumns(s.matchCount, newHeader(i18n.T("Before")),
		newHeader(i18n.T("After")), newHeader(i18n.T("Factor")))
	s.table = widgets.Panes(widgets.Gap,
		widgets.Grow(widgets.Framed(widgets.Pad(4, 4,
			widgets.Column(0, widgets.Pad(4, 0, headers), widget.NewSeparator(), widgets.Grow(s.list))))),
		widgets.MinSize(270, 0,
			widgets.Framed(container.NewVScroll(widgets.Pad(widgets.LargeGap, widgets.LargeGap, s.detail)))))
	s.filters = s.buildFilters()
	s.exportButton = widgets.NewButton(i18n.T("Export…"), theme.DownloadIcon(), s.export)
	s.clearButton = widgets.NewButton(i18n.T("Clear…"), theme.DeleteIcon(), s.clear)
	widgets.ShowIf(false, s.table, s.filters)

	running := widgets.Column(widgets.SmallGap)
	state.Watch(func() { widgets.SetChildren(running, s.buildRunningRows()...) }, &s.State.RunningCalls)
	state.Watch(func() {
		if s.State.IsShown(state.ScreenActivity) {
			s.load()
		}
	}, &s.State.Log, &s.State.Screen, &s.State.IsVisible, &s.State.Settings)
	state.Watch(func() { s.showDetail(s.selected) }, &s.State.Settings, &s.State.Server)
	header := widgets.Header(i18n.T("Activity"),
		i18n.T("What your clients asked, and how many tokens Syrup saved them."), s.exportButton, s.clearButton)
	column := widgets.Column(widgets.Gap, header, s.task.View, s.tiles,
		s.filters, running, widgets.Grow(s.table, s.placeholder))
	return widgets.Pad(widgets.Margin, widgets.Margin, column), s.search
}

func (s *screen) buildFilters() *fyne.Container {
	applyFilter := func() {
		s.filter.Limit = pageSize
		s.list.ScrollToTop()
		s.load()
	}
	newSelect := func(field *string) (list *widgets.Select) {
		list = widgets.NewSelect(nil, func(index int) {
			*field = ""
			if index > 0 {
				*field = list.Selected
			}
			applyFilter()
		})
		return list
	}
	s.client, s.tool, s.system = newSelect(&s.filter.Client), newSelect(&s.filter.Tool), newSelect(&s.filter.System)
	s.search = widgets.NewEntry(i18n.T("Search calls"))
	s.search.OnChanged = func(typed string) {
		s.filter.Text = strings.TrimSpace(typed)
		applyFilter()
	}
	s.errorsOnly = widgets.NewCheck(i18n.T("Errors"), func(isChecked bool) {
		s.filter.ErrorsOnly = isChecked
		applyFilter()
	})
	return widgets.Row(widgets.Grow(s.search), widgets.Grow(s.client),
		widgets.Grow(s.tool), widgets.Grow(s.system), s.errorsOnly)
}

// load reads the list first and then the savings, which take longer in a large log.
func (s *screen) load() {
	s.isStale = s.isLoading
	if s.isLoading {
		return
	}
	s.isLoading = true
	filter := s.filter
	summarize := func() func() {
		summary, _ := s.Activity.Summarize(filter) // The list reports an unusable log.
		return func() {
			s.isLoading = false
			widgets.SetChildren(s.tiles, s.buildTiles(summary)...)
			if s.isStale {
				s.load()
			}
		}
	}
	s.Window.RunInBackground(func() func() {
		page, err := s.Activity.ListCalls(filter)
		return func() {
			s.showPage(page, err)
			s.Window.RunInBackground(summarize)
		}
	})
}

func (s *screen) showPage(page controller.CallPage, err error) {
	wasNewestSelected := len(s.page.Entries) == 0 || s.page.Entries[0].ID == s.selected.ID
	s.page = page
	offer := func(list *widgets.Select, allTitle, selected string, names []string) {
		list.Sync(append([]string{allTitle}, names...), cmp.Or(selected, allTitle))
	}
	offer(s.client, i18n.T("All clients"), s.filter.Client, page.Choices.Clients)
	offer(s.tool, i18n.T("All tools"), s.filter.Tool, page.Choices.Tools)
	offer(s.system, i18n.T("All systems"), s.filter.System, page.Choices.Systems)
	s.matchCount.SetText(i18n.N(page.MatchCount, "%s call", "%s calls"))
	hasCalls := len(page.Choices.Tools) > 0
	widgets.EnableIf(hasCalls, s.exportButton, s.clearButton)
	widgets.ShowIf(hasCalls, s.filters)
	widgets.ShowIf(len(page.Entries) > 0, s.table)
	switch {
	case err != nil:
		widgets.SetChildren(s.placeholder, widgets.EmptyState(theme.ErrorIcon(), i18n.T("The log cannot be read"),
			err.Error()+" "+i18n.T("Clients still get their answers.")))
	case len(page.Entries) > 0:
		widgets.SetChildren(s.placeholder)
		s.restoreSelection(wasNewestSelected)
	case hasCalls:
		widgets.SetChildren(s.placeholder, widgets.EmptyState(theme.SearchIcon(),
			i18n.T("No call matches"), i18n.T("Change the search words or the filters.")))
	default:
		widgets.SetChildren(s.placeholder, widgets.EmptyState(theme.HistoryIcon(), i18n.T("No calls yet"),
			i18n.T("Ask a registered client about your SAP data. Each call appears here as it is answered."),
			widgets.NewButton(i18n.T("Ask a question"), nil, func() { s.State.Screen.Set(state.ScreenAsk) }).Primary(),
			widgets.NewButton(i18n.T("Register a client"), nil, func() { s.State.Screen.Set(state.ScreenClients) })))
	}
}

func (s *screen) restoreSelection(selectNewest bool) {
	index := slices.IndexFunc(s.page.Entries, func(entry activity.Entry) bool { return entry.ID == s.selected.ID })
	if selectNewest || index < 0 {
		index = 0
	}
	// Selecting scrolls to the row, which must not happen under a user who reads further down.
	offset := s.list.GetScrollOffset()
	s.list.Refresh()
	s.list.Select(index)
	s.list.ScrollToOffset(offset)
	// Drawing the same call again would drop the user's selection of text.
	if s.page.Entries[index].ID != s.selected.ID {
		s.showDetail(s.page.Entries[index])
	}
}

func (s *screen) updateRow(index int, row fyne.CanvasObject) {
	if index >= len(s.page.Entries) {
		return
	}
	row.(*callRow).update(s.State, s.page.Entries[index])
	if index == s.filter.Limit-1 {
		s.filter.Limit += pageSize
		s.load()
	}
}

func (s *screen) export() {
	filter := s.filter
	title := i18n.T("Export %s", i18n.N(s.page.MatchCount, "%s call", "%s calls"))
	s.Window.AskSavePath(title, "syrup-activity-"+time.Now().Format(time.DateOnly),
		[]string{".csv"}, func(path string) {
			s.task.Run(i18n.T("Exporting the calls"), func(ctx context.Context, _ interaction.ProgressFunc) error {
				return s.Activity.Export(ctx, path, filter)
			}, func() { s.task.ShowSaved(i18n.T("Saved as %s", path), path) })
		})
}

func (s *screen) clear() {
	s.Window.Confirm(i18n.T("Clear the activity log?"),
		i18n.T("All calls and the totals are removed for good."), i18n.T("Clear"), func() {
			s.task.RunShort(i18n.T("Clearing the log"), s.Activity.Clear, func() {
				// No call is left for the filters to choose, and they would hide the next ones.
				s.filter = activity.Filter{Limit: pageSize}
				s.errorsOnly.Sync(false)
				s.search.SetText("")
				s.load()
			})
		})
}
