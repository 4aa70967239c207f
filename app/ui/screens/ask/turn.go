package ask

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/views/resultview"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// turnView shows a question, the model's words and, under them, Syrup's own result.
type turnView struct {
	view *fyne.Container

	dependencies resultview.Dependencies
	turn         *state.Turn
	spinner      widgets.Spinner
	status       *widgets.Text
	words        *widget.Label

	statusRow, wordsBox, notices, selector, result *fyne.Container
	// shownResultCount is the length of turn.Results at the last update.
	shownResultCount int
	hasEnded         bool
}

func newTurnView(dependencies resultview.Dependencies, turn *state.Turn) *turnView {
	v := &turnView{
		dependencies: dependencies, turn: turn, spinner: widgets.StartSpinner(), status: widgets.Muted("").Truncate(),
		notices: widgets.Column(6), selector: widgets.Column(0), result: widgets.Grow(),
	}
	v.words, v.wordsBox = widgets.Paragraph()
	v.statusRow = widgets.Row(v.spinner.Container, widgets.Grow(v.status))
	widgets.ShowIf(false, v.notices, v.selector)
	v.view = widgets.Column(widgets.Gap, widgets.Heading(turn.Question),
		v.wordsBox, v.statusRow, v.notices, v.selector, v.result)
	return v
}

// emphasisMarks are dropped from the model's words. Markdown is not rendered, since an image in it would be fetched.
var emphasisMarks = strings.NewReplacer("**", "", "`", "")

func (v *turnView) update() {
	if v.hasEnded {
		return
	}
	turn := v.turn
	words := strings.TrimSpace(emphasisMarks.Replace(report.EscapeInvisible(turn.Text)))
	if words != v.words.Text {
		v.words.SetText(words)
	}
	widgets.ShowIf(words != "", v.wordsBox)
	v.status.SetText(formatStatus(turn))
	if len(turn.Results) != v.shownResultCount {
		v.shownResultCount = len(turn.Results)
		v.showResults()
	}
	if turn.HasEnded {
		v.hasEnded = true
		v.spinner.Stop()
		v.statusRow.Hide()
		widgets.SetChildren(v.notices, buildNotices(turn)...)
		v.view.Refresh()
	}
}

func formatStatus(turn *state.Turn) string {
	switch {
	case turn.Call != nil:
		title := turn.Call.FormatTitle(i18n.Translate)
		return i18n.Join(i18n.T("Asking SAP: %s", title), i18n.FormatProgress(turn.Progress))
	case turn.Model == "":
		return i18n.T("Waiting for the model")
	}
	return i18n.T("%s is working on it", turn.Model)
}

// showResults shows the last result that is no error, and offers the earlier ones.
func (v *turnView) showResults() {
	results := slices.DeleteFunc(slices.Clone(v.turn.Results), func(result state.Result) bool { return result.IsError })
	if len(results) == 0 {
		return
	}
	show := func(index int) {
		name := ""
		if v.turn.Model == "" { // A model's call may answer only a part of the question, or a follow-up.
			name = v.turn.Question
		}
		widgets.SetChildren(v.result, resultview.New(v.dependencies, results[index], name))
	}
	show(len(results) - 1)
	if len(results) > 1 {
		titles := make([]string, len(results))
		for i, result := range results {
			titles[i] = i18n.T("Call %d of %d: %s", i+1, len(results), result.Call.FormatTitle(i18n.Translate))
		}
		list := widgets.NewSelect(titles, show)
		list.Selected = titles[len(titles)-1]
		widgets.SetChildren(v.selector, list)
	}
}

func buildNotices(turn *state.Turn) (notices []fyne.CanvasObject) {
	if turn.IsCancelled {
		notices = append(notices, widgets.Notice(widgets.Info, i18n.T("Stopped.")))
	}
	if turn.Failure.Error != "" {
		notices = append(notices, widgets.Notice(widgets.Error, turn.Failure.Error))
	}
	// An error that the model went on to correct is of no interest.
	if count := len(turn.Results); count > 0 && turn.Results[count-1].IsError && !turn.IsCancelled {
		notices = append(notices, widgets.Notice(widgets.Error, turn.Results[count-1].Text))
	}
	if figures := turn.Answer.UnverifiedFigures; len(figures) > 0 {
		notices = append(notices, widgets.Notice(widgets.Warning,
			i18n.T("These figures in the model's words are in no result from SAP: %s.", strings.Join(figures, "; "))))
	}
	for _, warning := range turn.Answer.Warnings {
		notices = append(notices, widgets.Notice(widgets.Warning, i18n.Translate(warning)))
	}
	return notices
}
