package connection

import (
	"cmp"
	"context"
	"strings"

	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

func (f *Form) useSandbox() {
	f.fill(settings.Draft{System: settings.Sandbox()})
	f.Task.ShowNotice(widgets.Info, i18n.T("Paste the API key of your account at api.sap.com."))
	f.dependencies.Window.Focus(f.secret)
}

func (f *Form) askForImport() {
	window := f.dependencies.Window
	file := window.NewFileEntry(i18n.T("A .env file or a BTP service key"))
	submit := widgets.NewButton(i18n.T("Import"), nil, nil).Primary()
	task := window.NewTask(submit)
	form := widgets.Column(widgets.Gap,
		widgets.Field(i18n.T("File"),
			widgets.Column(widgets.SmallGap, file.View, widgets.Caption(i18n.T("Or drop the file here.")))), task.View)
	popUp := window.OpenDialog(i18n.T("Import a system"), 560, form, i18n.T("Cancel"), submit)
	submit.OnTapped = func() {
		path := file.GetPath()
		var draft settings.Draft
		task.RunShort(i18n.T("Reading the file"), func() (err error) {
			draft, err = settings.Import(path)
			return err
		}, func() {
			popUp.Hide()
			f.fill(draft)
			f.Task.ShowNotice(widgets.Success, i18n.T("The form is filled from the file. Check it, then save."))
		})
	}
	file.OnSubmitted = func(string) { submit.Tapped(nil) }
	window.Focus(file.Entry)
}

func (f *Form) discover(label string, onDone func([]report.SAPLogonEntry), entryName ...string) {
	f.Task.Fetch(label, func(ctx context.Context, _ interaction.ProgressFunc) ([]report.SAPLogonEntry, error) {
		return f.dependencies.Systems.Discover(ctx, entryName...)
	}, func(entries []report.SAPLogonEntry) {
		if len(entries) == 0 {
			f.Task.ShowNotice(widgets.Info,
				i18n.T("SAP Logon lists no system on this computer. Paste a link into your system instead."))
			return
		}
		onDone(entries)
	})
}

func (f *Form) pickFromSAPLogon() {
	f.discover(i18n.T("Reading the list of SAP Logon"), func(entries []report.SAPLogonEntry) {
		options := make([]interaction.Option, len(entries))
		for i, entry := range entries {
			options[i] = interaction.Option{Title: entry.Name, Detail: entry.SystemID}
		}
		f.dependencies.Window.Pick(i18n.T("Systems in SAP Logon"), options, func(index int) {
			name := entries[index].Name
			f.discover(i18n.T("Looking for the web address of %s", name), func(tried []report.SAPLogonEntry) {
				f.fillFromSAPLogon(tried[0])
			}, name)
		})
	})
}

// fillFromSAPLogon leaves the address for the user to confirm, since SAP Logon stores none for HTTP.
func (f *Form) fillFromSAPLogon(entry report.SAPLogonEntry) {
	var best report.AddressGuess
	if len(entry.Addresses) > 0 {
		best = entry.Addresses[0]
	}
	draft := settings.Draft{Name: cmp.Or(entry.SystemID, entry.Name), URL: best.URL}
	if entry.SingleSignOn {
		draft.Logon = settings.LogonBrowser
	}
	f.fill(draft)
	severity := widgets.Warning
	text := i18n.T("SAP Logon stores no web address, so this one is a guess. Correct it, or paste a Fiori link.")
	if best.Outcome == report.Passed {
		severity = widgets.Success
		text = i18n.T("A server answers at this address. Check that it is your system, then save.")
	}
	f.Task.ShowNotice(severity, strings.TrimSpace(strings.Join([]string{text, best.Detail, entry.Remark}, " ")))
}
