package sources

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

type notesPanel struct {
	screen
	status  report.NotesStatus
	summary *fyne.Container
	session *widgets.Button
	task    *interaction.Task
}

func (s screen) buildNotesPanel() fyne.CanvasObject {
	p := &notesPanel{screen: s, summary: widgets.Column(widgets.SmallGap)}
	passport := widgets.NewButton(i18n.T("Choose Passport…"), nil, p.choosePassport)
	p.session = widgets.NewButton(i18n.T("Sign in"), theme.LoginIcon(), func() {
		if p.status.SignedIn {
			p.run(i18n.T("Signing out"), coreclient.NotesSignOut)
		} else {
			p.run(i18n.T("Signing in"), coreclient.NotesSignIn)
		}
	})
	p.task = s.Window.NewTask(passport, p.session)
	s.onPanelShown(settings.SourceNotes, p.task, func() {
		p.run(i18n.T("Reading the Passport"), coreclient.NotesStatus)
	})
	return widgets.Column(widgets.Gap, widget.NewSeparator(), p.summary, widgets.Row(p.session, passport), p.task.View)
}

func (p *notesPanel) run(label string, action coreclient.NotesAction) {
	p.task.Fetch(label, func(ctx context.Context, onProgress interaction.ProgressFunc) (report.NotesStatus, error) {
		return p.Sources.RunNotes(ctx, action, onProgress)
	}, p.show)
}

func (p *notesPanel) show(status report.NotesStatus) {
	p.status = status
	identity := widgets.WithIcon(widgets.Info,
		widgets.Body(i18n.T("No Passport is chosen, so signing in opens Chrome or Edge.")))
	if status.Problem != "" {
		identity = widgets.WithIcon(widgets.Error, widgets.Body(status.Problem))
	} else if status.Passport != nil {
		text := i18n.T("Passport of %s", i18n.FormatCertificate(*status.Passport))
		identity = widgets.WithIcon(indicators.GetCertificateSeverity(*status.Passport), widgets.Body(text))
	}
	session := widgets.WithIcon(widgets.Info, widgets.Body(i18n.T("Not signed in.")))
	p.session.Text, p.session.Icon, p.session.Importance = i18n.T("Sign in"), theme.LoginIcon(), widget.HighImportance
	if status.SignedIn {
		session = widgets.WithIcon(widgets.Success,
			widgets.Body(i18n.T("Signed in until %s at the latest.", i18n.FormatTime(status.Until))))
		p.session.Text = i18n.T("Sign out")
		p.session.Icon = theme.LogoutIcon()
		p.session.Importance = widget.MediumImportance
	}
	p.session.Refresh()
	widgets.SetChildren(p.summary, identity, session)
}

func (p *notesPanel) choosePassport() {
	file := p.Window.NewFileEntry(i18n.T("A .pfx or .pem file; empty for none"))
	passphrase := widgets.NewSecretEntry(i18n.T("Passphrase of the file"))
	file.SetText(p.status.PassportFile)
	save := widgets.NewButton(i18n.T("Save"), nil, nil).Primary()
	task := p.Window.NewTask(save)
	form := widgets.Column(widgets.Gap,
		widgets.Muted(i18n.T("The certificate that SAP for Me issues for your S-user. "+
			"Its passphrase is kept in this computer's keychain.")),
		widgets.Field(i18n.T("File"), file.View), widgets.Field(i18n.T("Passphrase"), passphrase), task.View)
	popUp := p.Window.OpenDialog("SAP Passport", 560, form, i18n.T("Close"), save)
	save.OnTapped = func() {
		path, secret := file.GetPath(), passphrase.Text
		task.Fetch(i18n.T("Checking the Passport"),
			func(ctx context.Context, _ interaction.ProgressFunc) (report.NotesStatus, error) {
				return p.Sources.SavePassport(ctx, path, secret)
			}, func(status report.NotesStatus) {
				popUp.Hide()
				p.show(status)
			})
	}
	passphrase.OnSubmitted = func(string) { save.Tapped(nil) }
	file.OnSubmitted = passphrase.OnSubmitted
	p.Window.Focus(file.Entry)
}
