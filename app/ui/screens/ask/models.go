package ask

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/settings"
)

// The codes of report.AskFailure that the screen acts on.
const (
	codeNoServer       = "noServer"
	codeHostNotAllowed = "hostNotAllowed"
)

func (s *screen) buildModelPicker() fyne.CanvasObject {
	picker := widgets.NewSelect(nil, nil)
	picker.PlaceHolder = i18n.T("No model")
	picker.OnChanged = func(name string) { s.Settings.Update(func(saved *settings.Settings) { saved.Model = name }) }
	state.Watch(func() {
		models := s.State.Models.Get()
		var names []string
		for _, model := range models.Models {
			names = append(names, model.Name)
		}
		picker.Sync(names, models.Selected)
		widgets.EnableIf(len(names) > 0, picker)
	}, &s.State.Models)
	return widgets.Row(widgets.MinSize(230, 0, picker),
		widgets.NewButton(i18n.T("Server…"), theme.SettingsIcon(), s.editServer).Flat())
}

// showModelNotice gives the full advice before the first question. Later the results need the space.
func (s *screen) showModelNotice() {
	models := s.State.Models.Get()
	switch {
	case models.IsKnown && !models.IsUsable() && len(s.State.Turns.Get()) == 0:
		widgets.SetChildren(s.modelNotice, s.buildModelAdvice(models))
	case s.modelNotice.Visible():
		widgets.SetChildren(s.modelNotice)
	}
}

func (s *screen) buildModelAdvice(models state.Models) fyne.CanvasObject {
	savedURL := s.State.Settings.Get().ModelURL
	switch {
	case models.Failure.Code == codeNoServer && savedURL == "":
		return indicators.NewModelAdvice(s.Window,
			i18n.T("No model server was found. The sample questions run without one."))
	case models.Failure.Code == codeNoServer:
		return widgets.Notice(widgets.Warning,
			i18n.T("No model server answers at %s. Start it, or choose another under Server.", savedURL))
	case models.Failure.Error != "":
		return widgets.Notice(widgets.Warning, models.Failure.Error)
	}
	return widgets.Notice(widgets.Warning,
		i18n.T("The server no longer has the chosen model. Pick another from the list."))
}

func (s *screen) editServer() {
	address := widgets.NewEntry(i18n.T("Empty finds LM Studio or Ollama on this computer"))
	save := widgets.NewButton(i18n.T("Save"), nil, nil).Primary()
	address.SetText(s.State.Settings.Get().ModelURL)
	task := s.Window.NewTask(save)
	explanation := i18n.T("Any OpenAI-compatible server works, such as http://127.0.0.1:1234/v1. " +
		"It receives your questions and the answers from SAP.")
	form := widgets.Column(widgets.Gap, widgets.Muted(explanation),
		widgets.Field(i18n.T("Address"), address), task.View)
	popUp := s.Window.OpenDialog(i18n.T("Model server"), 600, form, i18n.T("Cancel"), save)
	submit := func(allowedHost string) {
		typed := strings.TrimSpace(address.Text)
		if typed == "" {
			s.Settings.Update(func(saved *settings.Settings) { saved.ModelURL, saved.Model = "", "" })
			popUp.Hide()
			return
		}
		task.Run(i18n.T("Asking the server for its models"),
			func(ctx context.Context, _ interaction.ProgressFunc) error {
				defer s.Settings.Reload()
				return s.Conversation.SaveServer(ctx, typed, allowedHost)
			}, popUp.Hide)
	}
	task.OnError = func(err error) {
		failure, _ := errors.AsType[coreclient.CommandError](err)
		if failure.Code != codeHostNotAllowed {
			task.ShowNotice(widgets.Error, err.Error())
			return
		}
		task.ShowNotice(widgets.Warning,
			i18n.T("%s is another computer. Business data would be sent to it.", failure.Host),
			widgets.NewButton(i18n.T("Allow this host"), nil, func() { submit(failure.Host) }))
	}
	save.OnTapped = func() { submit("") }
	address.OnSubmitted = func(string) { save.Tapped(nil) }
	s.Window.Focus(address)
}
