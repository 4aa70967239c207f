package settings

import (
	"cmp"
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/settings"
)

const defaultHTTPAddress = "127.0.0.1:3122"

const httpConfigFormat = `{
  "mcpServers": {
    "syrup": {
      "url": %q,
      "headers": { "Authorization": %q }
    }
  }
}
`

func (s screen) buildHTTPCard() fyne.CanvasObject {
	getAddress := func() string { return s.State.Settings.Get().HTTPAddress }
	setAddress := func(address string) {
		s.Settings.Update(func(saved *settings.Settings) { saved.HTTPAddress = address })
	}
	toggle := widgets.NewCheck(i18n.T("Serve over HTTP"), func(isOn bool) {
		if isOn {
			setAddress(defaultHTTPAddress)
		} else {
			setAddress("")
		}
	})
	_, address := s.buildEntry(defaultHTTPAddress, getAddress, func(text string) {
		setAddress(cmp.Or(text, defaultHTTPAddress))
	})
	task, status := s.Window.NewTask(), widgets.Column(0)
	buttons, copyConfig := s.buildTokenButtons(task)
	details := widgets.Column(widgets.Gap, widgets.Field(i18n.T("Address"), address),
		widgets.Field(i18n.T("Token"), buttons), status, task.View)
	state.Watch(func() {
		server := s.State.HTTP.Get()
		toggle.Sync(getAddress() != "")
		widgets.ShowIf(toggle.Checked, details)
		widgets.EnableIf(server.URL != "", copyConfig)
		switch {
		case server.Err != nil:
			widgets.SetChildren(status, widgets.Notice(widgets.Error, server.Err.Error()))
		case server.URL != "":
			copyURL := s.Window.NewCopyButton(i18n.T("Copy URL"), func() string { return server.URL })
			widgets.SetChildren(status, widgets.Notice(widgets.Success, i18n.T("Listening at %s", server.URL), copyURL))
		default:
			widgets.SetChildren(status, widgets.Notice(widgets.Info, i18n.T("Starting")))
		}
	}, &s.State.Settings, &s.State.HTTP)
	purpose := widgets.Muted(
		i18n.T("For clients that connect to an address instead of starting Syrup. It runs while this app does."))
	return widgets.Card(widgets.Column(0, widgets.Row(widgets.Grow(widgets.Heading("HTTP")), toggle), purpose), details)
}

func (s screen) buildTokenButtons(task *interaction.Task) (row fyne.CanvasObject, copyConfig *widgets.Button) {
	withToken := func(renew bool, use func(secret string)) {
		task.Fetch(i18n.T("Asking the keychain"),
			func(ctx context.Context, _ interaction.ProgressFunc) (string, error) {
				return s.HTTP.GetToken(ctx, renew)
			}, use)
	}
	copyToken := func(secret, doneText string) {
		s.Window.Copy(secret)
		task.ShowNotice(widgets.Success,
			doneText+" "+i18n.T("A client sends it as the header Authorization: Bearer TOKEN."))
	}
	copyConfig = widgets.NewButton(i18n.T("Copy config"), nil, func() {
		withToken(false, func(secret string) {
			s.Window.Copy(fmt.Sprintf(httpConfigFormat, s.State.HTTP.Get().URL, "Bearer "+secret))
			task.ShowNotice(widgets.Success,
				i18n.T("The config is copied, with the token in it. Paste it into the client's list of MCP servers."))
		})
	})
	copyButton := widgets.NewButton(i18n.T("Copy token"), nil, func() {
		withToken(false, func(secret string) { copyToken(secret, i18n.T("The token is copied.")) })
	})
	renew := widgets.NewButton(i18n.T("New token…"), nil, func() {
		s.Window.Confirm(i18n.T("Make a new token?"), i18n.T("Clients that have the old one are refused from then on."),
			i18n.T("Replace the token"), func() {
				withToken(true, func(secret string) {
					s.HTTP.Restart()
					copyToken(secret, i18n.T("The new token is copied."))
				})
			})
	})
	return widgets.Row(copyButton, copyConfig, renew), copyConfig
}
