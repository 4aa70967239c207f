// Package clients is the screen that registers Syrup with MCP clients.
package clients

import (
	"slices"

	"fyne.io/fyne/v2"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/clientcard"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/report"
)

// New builds the screen.
func New(dependencies clientcard.Dependencies) fyne.CanvasObject {
	appState := dependencies.State
	other := widgets.NewButton(i18n.T("Another client…"), nil, func() { pickManualClient(dependencies) })
	cards := map[string]*clientcard.Card{}
	for _, client := range clients.All {
		cards[client.ID] = clientcard.New(dependencies, client)
	}
	installedList, missingList, lastCalls := widgets.Column(widgets.Gap), widgets.Column(widgets.Gap), widgets.Column(0)
	state.Watch(func() {
		if appState.Screen.Get() != state.ScreenClients {
			return
		}
		var installed, missing []fyne.CanvasObject
		for _, status := range appState.Clients.Get() {
			card := cards[status.Client.ID]
			card.Update(status)
			if status.State == clients.NotInstalled {
				missing = append(missing, card.View)
			} else {
				installed = append(installed, card.View)
			}
		}
		if len(missing) > 0 {
			missing = slices.Insert(missing, 0,
				fyne.CanvasObject(widgets.Muted(i18n.T("Not found on this computer")).Bold()))
			if len(installed) == 0 {
				installed = append(installed,
					indicators.NewModelAdvice(dependencies.Window, i18n.T("No MCP client was found")))
			}
		}
		widgets.SetChildren(installedList, installed...)
		widgets.SetChildren(missingList, missing...)
		widgets.SetChildren(lastCalls, buildLastCalls(appState.Health.Get().Clients)...)
	}, &appState.Clients, &appState.Server, &appState.Settings, &appState.Contacts, &appState.Screen)
	header := widgets.Header(i18n.T("Clients"), i18n.T("The chat programs that may ask SAP through Syrup."), other)
	return widgets.Page(header, installedList, lastCalls, missingList)
}

// pickManualClient offers the clients that have no config file to edit.
func pickManualClient(dependencies clientcard.Dependencies) {
	options := make([]interaction.Option, len(clients.Manual))
	for i, client := range clients.Manual {
		options[i].Title = client.Name
		if client.ID == clients.Other.ID {
			options[i].Title = i18n.T("Any other MCP client")
		}
	}
	dependencies.Window.Pick(i18n.T("Copy a config for"), options, func(index int) {
		client := clients.Manual[index]
		status := clients.Status{Client: client, Options: clients.Options{MaxTokens: client.MaxTokens}}
		clientcard.EditOptions(dependencies, status, nil)
	})
}

// buildLastCalls lists clients by the names that they give themselves, which covers those that Syrup does not know.
func buildLastCalls(contacts []activity.ClientContact) []fyne.CanvasObject {
	var parts []string
	for _, contact := range contacts {
		if !slices.Contains([]string{activity.ClientApp, activity.ClientAsk, activity.ClientTerminal}, contact.Client) {
			parts = append(parts, report.EscapeInvisible(contact.Client)+" "+i18n.FormatTime(contact.Time))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []fyne.CanvasObject{widgets.Caption(i18n.T("Last calls: %s", i18n.Join(parts...)))}
}
