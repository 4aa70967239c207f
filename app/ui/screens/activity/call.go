package activity

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/activity"
	"syrup/core/report"
)

// callRow is one call in the list.
type callRow struct {
	widget.BaseWidget
	title, origin, before, after, factor *widgets.Text
}

func newCallRow() fyne.CanvasObject {
	newNumber := func() *widgets.Text { return widgets.Body("").Truncate().Align(fyne.TextAlignTrailing) }
	row := &callRow{
		title: widgets.Body("").Truncate(), origin: widgets.Caption("").Truncate(),
		before: newNumber().WithColor(widgets.ColorMuted), after: newNumber(), factor: newNumber().Bold(),
	}
	row.ExtendBaseWidget(row)
	return row
}

// CreateRenderer implements fyne.Widget.
func (r *callRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(
		widgets.Pad(3, 0, arrangeColumns(widgets.Column(0, r.title, r.origin), r.before, r.after, r.factor)))
}

func arrangeColumns(call, before, after, factor fyne.CanvasObject) fyne.CanvasObject {
	numbers := widgets.Panes(2, widgets.MinSize(66, 0, before),
		widgets.MinSize(54, 0, after), widgets.MinSize(54, 0, factor))
	return widgets.Pad(0, 8, widgets.Row(widgets.Grow(call), numbers))
}

func formatTitle(tool, arguments string) string {
	call, _ := report.ParseCall(tool, arguments)
	return report.EscapeInvisible(i18n.Truncate(call.FormatTitle(i18n.Translate), 200))
}

func (r *callRow) update(appState *state.State, entry activity.Entry) {
	r.title.SetText(formatTitle(entry.Tool, entry.Arguments))
	r.origin.WithColor(indicators.GetSystemColor(appState, entry.System))
	r.origin.SetText(i18n.Join(i18n.FormatTime(entry.Time), entry.Client, entry.System))
	r.after.SetText(i18n.FormatInt(entry.After))
	if entry.Before > 0 {
		r.before.SetText(indicators.FormatBefore(entry.Savings))
	} else {
		r.before.SetText("–")
	}
	switch entry.Outcome {
	case activity.Answered:
		r.factor.WithColor(theme.ColorNamePrimary).SetText(i18n.FormatFactor(entry.Factor()))
	case activity.Cancelled:
		r.factor.WithColor(widgets.Info).SetText(i18n.T("Aborted"))
	case activity.Unfinished:
		r.factor.WithColor(widgets.Warning).SetText(i18n.T("Slow"))
	default:
		r.factor.WithColor(widgets.Error).SetText(i18n.T("Failed"))
	}
}

func (s *screen) buildRunningRows() (rows []fyne.CanvasObject) {
	const maxRows = 3
	calls := s.State.RunningCalls.Get()
	for _, call := range calls[:min(len(calls), maxRows)] {
		share := float32(call.Progress.Done) / float32(max(call.Progress.Total, 1))
		gauge := widgets.MinSize(120, 0, widgets.Gauge(theme.ColorNamePrimary, share))
		widgets.ShowIf(call.Progress.Total > 0, gauge)
		text := widgets.Column(0, widgets.Body(formatTitle(call.Tool, call.Arguments)).Truncate(),
			widgets.Caption(i18n.Join(call.Client, call.System, i18n.FormatProgress(call.Progress))).Truncate())
		rows = append(rows, widgets.Framed(widgets.Pad(4, 12,
			widgets.Row(widgets.Badge(theme.ColorNamePrimary, i18n.T("Running")), widgets.Grow(text), gauge))))
	}
	return rows
}

func (s *screen) showDetail(entry activity.Entry) {
	s.selected = entry
	newSection := func(title string, content fyne.CanvasObject) fyne.CanvasObject {
		return widgets.Column(widgets.SmallGap, widgets.Caption(title).Bold(), content)
	}
	origin := i18n.Join(i18n.FormatTime(entry.Time), entry.Client, indicators.FormatSystem(s.State, entry.System),
		i18n.FormatDuration(entry.Duration))
	parts := []fyne.CanvasObject{
		widgets.Column(0, widgets.Heading(formatTitle(entry.Tool, entry.Arguments)), widgets.Caption(origin)),
	}
	if entry.Error != "" {
		parts = append(parts, widgets.Notice(widgets.Error, entry.Error))
	}
	if entry.Before > 0 {
		parts = append(parts, indicators.NewTokenComparison(entry.Savings, s.State.GetContextWindow()))
	}
	call, isComplete := report.ParseCall(entry.Tool, entry.Arguments)
	arguments := widgets.Code(entry.Arguments) // Arguments that the log had to cut stay as they are.
	if isComplete {
		arguments.Text = cmp.Or(strings.Join(call.ListArguments(": "), "\n"), i18n.T("No arguments"))
		arguments.Wrapping = fyne.TextWrapWord
	}
	parts = append(parts, newSection(entry.Tool, widgets.Inset(arguments)))
	// The log keeps no answers, so Try is the way to see one.
	if _, isOffered := s.State.FindTool(entry.Tool); isOffered && isComplete {
		parts = append(parts, widgets.Row(
			widgets.NewButton(i18n.T("Open in Try"), theme.MediaPlayIcon(), func() { s.State.OpenInTry(call) })))
	}
	if entry.RequestCount == 0 {
		parts = append(parts, widgets.Caption(i18n.T("No request went to SAP.")))
	} else {
		parts = append(parts,
			newSection(i18n.N(entry.RequestCount, "%s request to SAP", "%s requests to SAP"), buildRequestList(entry)))
	}
	widgets.SetChildren(s.detail, parts...)
}

func buildRequestList(entry activity.Entry) fyne.CanvasObject {
	list := widgets.Column(6)
	for _, request := range entry.Requests {
		response := i18n.Join(strconv.Itoa(request.Status), i18n.N(int(request.Bytes), "%s byte", "%s bytes"))
		if request.Status == 0 {
			response = i18n.T("no response")
		}
		caption := widgets.Caption(i18n.Join(request.Method, response, i18n.FormatDuration(request.Duration)))
		list.Add(widgets.Column(1, caption, widgets.Inset(widgets.Code(formatURL(request.URL)))))
	}
	if omitted := entry.RequestCount - len(entry.Requests); omitted > 0 {
		list.Add(widgets.Caption(i18n.T("and %s more", i18n.FormatInt(omitted))))
	}
	return list
}

// formatURL decodes the query, and gives each of its options a line.
func formatURL(address string) string {
	if path, query, found := strings.Cut(address, "?"); found {
		if decoded, err := url.QueryUnescape(strings.ReplaceAll(query, "&", "\n&")); err == nil {
			return path + "\n?" + decoded
		}
	}
	return address
}
