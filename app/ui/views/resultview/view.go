// Package resultview shows the result of a tool call: its rows, a chart, and the texts behind them.
package resultview

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/questions"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// maxShownRunes bounds SAP's response in its tab. The copy button takes all that the core has kept.
const maxShownRunes = 4000

// Dependencies are what a result needs to page, export and be saved.
type Dependencies struct {
	State     *state.State
	Window    *interaction.Window
	Queries   *controller.Queries
	Questions *controller.Questions
}

type tabIndex int

const (
	tabRows tabIndex = iota
	tabModelText
	tabResponse
)

type view struct {
	Dependencies
	// result stays on its own system, whichever one is in use by now.
	result state.Result
	name   string
	order  sortOrder
	// previousSkips holds the offsets of the pages before this one.
	previousSkips []int

	tabs widgets.Tabs
	tab  tabIndex
	body *fyne.Container
	task *interaction.Task
}

// New shows result, which is no error. name is suggested when the user saves it, and may be empty.
func New(dependencies Dependencies, result state.Result, name string) fyne.CanvasObject {
	title := result.Call.FormatTitle(i18n.Translate)
	v := &view{
		Dependencies: dependencies, result: result, name: cmp.Or(name, title),
		body: widgets.Grow(), task: dependencies.Window.NewTask(),
	}
	for index, tabTitle := range []string{i18n.T("Result"), i18n.T("Model's text"), i18n.T("SAP's response")} {
		v.tabs.Add(tabTitle, nil, func() { v.showTab(tabIndex(index)) })
	}
	widgets.ShowIf(result.Table != nil, v.tabs.Views[tabRows])
	widgets.ShowIf(result.Plain != "", v.tabs.Views[tabResponse])
	export := widgets.NewButton("Excel…", theme.DownloadIcon(), func() {
		Export(dependencies, v.task, v.result.System, v.getSortedCall(), v.name)
	}).Flat()
	tool, _ := v.State.FindTool(result.Call.Tool)
	widgets.ShowIf(tool.Exportable, export)
	header := widgets.Row(indicators.NewSystemBadge(v.State, result.System),
		widgets.Grow(widgets.Body(title).Bold().Truncate()),
		widgets.NewButton(i18n.T("Save question…"), theme.DocumentSaveIcon(), v.askToSave).Flat())
	toolbar := widgets.Panes(widgets.SmallGap, append(slices.Clone(v.tabs.Views),
		widgets.Grow(), v.Window.NewCopyButton(i18n.T("Copy"), v.formatShownTab).Flat(), export)...)
	if result.Table != nil {
		v.showTab(tabRows)
	} else {
		v.showTab(tabModelText)
	}
	return widgets.Framed(
		widgets.Pad(widgets.Gap, widgets.LargeGap, widgets.Column(6, header, toolbar, v.task.View, v.body)))
}

func (v *view) showTab(tab tabIndex) {
	v.tab = tab
	v.tabs.Highlight(int(tab))
	switch tab {
	case tabRows:
		widgets.SetChildren(v.body, v.buildRowsTab())
	case tabModelText:
		widgets.SetChildren(v.body, v.buildModelTextTab())
	case tabResponse:
		response := container.NewVScroll(widgets.Code(i18n.Truncate(v.result.Plain, maxShownRunes)))
		caption := i18n.T("The start of what SAP sent, in %s.",
			i18n.N(len(v.result.Requests), "%s request", "%s requests"))
		widgets.SetChildren(v.body,
			widgets.Column(6, widgets.Caption(caption), widgets.Grow(widgets.MinSize(0, 170, widgets.Inset(response)))))
	}
}

func (v *view) buildModelTextTab() fyne.CanvasObject {
	code := widgets.Code(v.result.Text)
	code.Wrapping = fyne.TextWrapWord
	text := container.NewVScroll(code)
	if v.result.Table != nil { // Rows are read best with a line each.
		text = widgets.Scrolled(code)
	}
	var summary fyne.CanvasObject = widgets.Caption(i18n.FormatTokens(v.result.After))
	if v.result.Saved() > 0 {
		factor := widgets.Column(0,
			widgets.Title(i18n.FormatFactor(v.result.Factor())).WithColor(theme.ColorNamePrimary).NoWrap(),
			widgets.Caption(i18n.T("smaller")).NoWrap())
		comparison := indicators.NewTokenComparison(v.result.Savings, v.State.GetContextWindow())
		summary = widgets.Row(widgets.MinSize(110, 0, factor), widgets.Grow(comparison))
	}
	return widgets.Column(6, summary, widgets.Grow(widgets.MinSize(0, 140, widgets.Inset(text))))
}

func (v *view) formatShownTab() string {
	switch v.tab {
	case tabRows:
		return formatForClipboard(*v.result.Table, i18n.GetDesktopDecimalSeparator())
	case tabResponse:
		return v.result.Plain
	}
	return v.result.Text
}

// Export asks for a path, and saves there all rows of call on system.
func Export(dependencies Dependencies, task *interaction.Task, system string, call report.Call, name string) {
	fileName := name + " " + time.Now().Format(time.DateOnly)
	dependencies.Window.AskSavePath(i18n.T("Save all rows"), fileName, []string{".xlsx", ".csv"}, func(path string) {
		task.Fetch(i18n.T("Reading the rows"),
			func(ctx context.Context, onProgress interaction.ProgressFunc) (report.Export, error) {
				return dependencies.Queries.Export(ctx, system, call, path, onProgress)
			}, func(saved report.Export) {
				summary := i18n.T("Saved %s as %s", i18n.N(saved.Rows, "%s row", "%s rows"), saved.File)
				task.ShowSaved(strings.Join(append([]string{summary}, saved.Notes...), "\n"), saved.File)
			})
		widgets.ScrollIntoView(task.View)
	})
}

func (v *view) askToSave() {
	name, save := widgets.NewEntry(""), widgets.NewButton(i18n.T("Save"), nil, nil).Primary()
	task := v.Window.NewTask(save)
	replacement := widgets.Caption(i18n.T("This replaces the saved question of that name."))
	name.OnChanged = func(text string) {
		text = strings.TrimSpace(text)
		widgets.EnableIf(text != "", save)
		widgets.ShowIf(questions.Find(v.State.Questions.Get().List, text) >= 0, replacement)
	}
	name.OnSubmitted = func(string) { save.Tapped(nil) }
	name.SetText(v.name)
	explanation := widgets.Muted(
		i18n.T("Syrup keeps the call, not its result. It runs again under Saved and from the tray, without a model."))
	form := widgets.Column(widgets.Gap, explanation,
		widgets.Field(i18n.T("Name"), widgets.Column(widgets.SmallGap, name, replacement)), task.View)
	popUp := v.Window.OpenDialog(i18n.T("Save this question"), 560, form, i18n.T("Cancel"), save)
	save.OnTapped = func() {
		question := questions.Question{Name: strings.TrimSpace(name.Text), Call: v.result.Call.WithArgument("skip", "")}
		task.RunShort(i18n.T("Saving"), func() error { return v.Questions.Save(question) }, func() {
			popUp.Hide()
			v.name = question.Name
			v.task.ShowNotice(widgets.Success, i18n.T("The question is under Saved, and in the tray menu."),
				widgets.NewButton("", theme.CancelIcon(), v.task.Clear).Flat())
		})
	}
	v.Window.Focus(name)
}
