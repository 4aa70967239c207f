// Package clientcard shows one MCP client, on the Clients screen and in the first steps.
package clientcard

import (
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/clients"
)

// Dependencies are what a card needs.
type Dependencies struct {
	State   *state.State
	Window  *interaction.Window
	Clients *controller.Clients
}

// Card is one client's status and actions.
type Card struct {
	View *fyne.Container

	dependencies Dependencies
	status       clients.Status
	task         *interaction.Task
	body         *fyne.Container
	// The buttons outlast changes of status, and so keep the keyboard focus.
	register, unregister, undo, options *widgets.Button
	registerWidth                       float32
}

// New returns an empty card, which Update fills.
func New(dependencies Dependencies, client clients.Client) *Card {
	c := &Card{dependencies: dependencies, task: dependencies.Window.NewTask(), body: widgets.Column(widgets.Gap)}
	c.register = widgets.NewButton(i18n.T("Register with %s", client.Name), nil, func() {
		c.registerWith(c.status.Options)
	})
	const commonWidth = 210
	c.registerWidth = max(c.register.MinSize().Width, commonWidth)
	c.unregister = widgets.NewButton(i18n.T("Unregister"), nil, func() {
		c.edit(i18n.T("Unregistered."), dependencies.Clients.Unregister)
	}).Flat()
	c.undo = widgets.NewButton(i18n.T("Undo"), theme.ContentUndoIcon(), func() {
		c.edit(i18n.T("Undone."), dependencies.Clients.Undo)
	}).Flat()
	c.options = widgets.NewButton(i18n.T("Options…"), nil, func() {
		EditOptions(dependencies, c.status, c.registerWith)
	}).Flat()
	c.View = widgets.Framed(
		widgets.Pad(widgets.Gap, widgets.LargeGap, widgets.Column(widgets.Gap, c.body, c.task.View)))
	return c
}

// Update shows status. No button ever takes the position of one that undoes it, so a double click does no harm.
func (c *Card) Update(status clients.Status) {
	if !c.task.IsRunning() && status.State != c.status.State {
		c.task.Clear() // Another program changed the config, so the last advice no longer holds.
	}
	c.status = status
	title := widgets.Row(widgets.Heading(status.Client.Name).NoWrap())
	c.register.Text, c.register.Importance = i18n.T("Register with %s", status.Client.Name), widget.HighImportance
	switch status.State {
	case clients.NotInstalled:
		c.register.Text, c.register.Importance = i18n.T("Register anyway"), widget.MediumImportance
	case clients.Installed:
		title.Add(widgets.Badge(widgets.Info, i18n.T("Installed")))
	case clients.Registered:
		title.Add(widgets.Badge(widgets.Success, i18n.T("Registered")))
		c.register.Text = i18n.T("Registered")
	case clients.NeedsRepair:
		title.Add(widgets.Badge(widgets.Warning, i18n.T("Needs repair")))
		c.register.Text = i18n.T("Repair")
	case clients.Unreadable:
		title.Add(widgets.Badge(widgets.Error, i18n.T("Config unreadable")))
	}
	widgets.EnableIf(status.State != clients.Unreadable && status.State != clients.Registered, c.register)
	widgets.ShowIf(status.State == clients.Registered || status.State == clients.NeedsRepair, c.unregister)
	widgets.ShowIf(status.CanUndo, c.undo)
	header := widgets.Row(widgets.Grow(title), c.options, widgets.MinSize(c.registerWidth, 0, c.register))
	if status.State == clients.NotInstalled {
		widgets.SetChildren(c.body, header)
		return
	}
	parts := []fyne.CanvasObject{
		widgets.Column(widgets.SmallGap, header,
			widgets.Row(widgets.Grow(c.buildDetails()), c.unregister, c.buildUndoSlot())),
	}
	_, pinErr := c.dependencies.State.Settings.Get().System(status.Options.System)
	switch {
	case status.State == clients.Unreadable:
		showDirectory := c.dependencies.Window.NewOpenButton(i18n.T("Show folder"), filepath.Dir(status.Path))
		parts = append(parts, widgets.Notice(widgets.Warning, status.Problem, showDirectory))
	case status.State == clients.NeedsRepair:
		parts = append(parts, widgets.Notice(widgets.Warning, status.Problem))
	case status.State == clients.Registered && status.Options.System != "" && pinErr != nil:
		parts = append(parts, widgets.Notice(widgets.Warning,
			i18n.T("No system is named %s any more, so this client gets no answers. Choose another under Options.",
				status.Options.System)))
	}
	widgets.SetChildren(c.body, parts...)
}

// buildUndoSlot keeps the width of Undo while Unregister shows, so that Undo never appears in its position.
func (c *Card) buildUndoSlot() fyne.CanvasObject {
	slot := widgets.MinSize(c.undo.MinSize().Width, 0, c.undo)
	widgets.ShowIf(c.undo.Visible() || c.unregister.Visible(), slot)
	return slot
}

func (c *Card) buildDetails() fyne.CanvasObject {
	appState, options := c.dependencies.State, c.status.Options
	size, system := "", i18n.T("asks the system in use")
	if options.MaxTokens > 0 {
		size = i18n.T("Answers up to %s", i18n.FormatTokens(options.MaxTokens))
	}
	if options.System != "" {
		system = i18n.T("always asks %s", indicators.FormatSystem(appState, options.System))
	}
	details := widgets.Column(0,
		widgets.Caption(i18n.Join(size, system, i18n.FormatToolList(appState.ListTools(options.Sources)))))
	switch lastCall := appState.FindLastCall(c.status.Client); {
	case c.status.State == clients.Registered && !lastCall.IsZero():
		details.Add(widgets.Caption(i18n.T("Last call: %s", i18n.FormatTime(lastCall))))
	case c.status.State != clients.Registered && c.status.Client.Caution != "":
		details.Add(widgets.Caption(i18n.Translate(c.status.Client.Caution)))
	}
	return details
}

func (c *Card) registerWith(options clients.Options) {
	c.edit(i18n.T("Registered."), func(client clients.Client) (clients.Change, error) {
		return c.dependencies.Clients.Register(client, options)
	})
}

func (c *Card) edit(doneText string, write func(clients.Client) (clients.Change, error)) {
	if c.task.IsRunning() {
		return // Two edits at once could end in either order.
	}
	client := c.status.Client
	var change clients.Change
	c.task.RunShort(i18n.T("Saving"), func() (err error) {
		change, err = write(client)
		return err
	}, func() {
		c.task.ShowNotice(widgets.Success, strings.TrimSpace(doneText+" "+TranslateAdvice(client, change)))
		if change.Backup != "" {
			c.task.View.Add(widgets.Caption(i18n.T("The former config is kept as %s", change.Backup)))
		}
	})
}

// TranslateAdvice translates the client's own sentences in the advice of change.
func TranslateAdvice(client clients.Client, change clients.Change) string {
	return strings.NewReplacer(client.Restart, i18n.Translate(client.Restart), client.Tip, i18n.Translate(client.Tip)).
		Replace(change.Advice)
}
