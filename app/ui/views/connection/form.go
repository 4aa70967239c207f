// Package connection holds the form and the connection test of a system, for Systems and the first steps.
package connection

import (
	"cmp"
	"errors"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/problem"
	"syrup/core/settings"
)

// Dependencies are what the form and the test need.
type Dependencies struct {
	State   *state.State
	Window  *interaction.Window
	Systems *controller.Systems
}

// FormatLogon names a way to log on.
func FormatLogon(logon settings.Logon) string {
	return map[settings.Logon]string{
		settings.LogonBasic:             i18n.T("User and password"),
		settings.LogonBrowser:           i18n.T("Browser sign-in (single sign-on)"),
		settings.LogonKerberos:          i18n.T("Windows sign-in (Kerberos)"),
		settings.LogonCertificate:       i18n.T("Client certificate"),
		settings.LogonClientCredentials: i18n.T("OAuth with client credentials"),
		settings.LogonAuthorizationCode: i18n.T("OAuth with your own sign-in"),
		settings.LogonAPIKey:            i18n.T("API key"),
	}[logon]
}

// Form edits one system. Its owner places View, SaveButton and Task.View.
type Form struct {
	View       *fyne.Container
	SaveButton *widgets.Button
	Task       *interaction.Task

	dependencies Dependencies
	// original has no name while the system is new.
	original settings.System

	address, client, language, currency, name, user, secret *widgets.Entry
	tokenURL, authorizeURL, redirectURL, scope              *widgets.Entry
	pin, proxy, proxyPassword, allowed, extra               *widgets.Entry
	certificate, authority                                  interaction.PathEntry
	logon                                                   *widgets.Select
	production, allowHTTP, allowRSA                         *widgets.Check
	advancedToggle                                          *widgets.Button
	parsedAddress                                           *widgets.Text
	credentials, advanced                                   *fyne.Container
}

// NewForm edits system, or a new one if that has no name.
func NewForm(dependencies Dependencies, system settings.System, onSaved func(settings.System)) *Form {
	window := dependencies.Window
	f := &Form{dependencies: dependencies, credentials: widgets.Column(widgets.Gap), parsedAddress: widgets.Caption("")}
	f.SaveButton = widgets.NewButton(i18n.T("Save and test"), nil, func() { f.submit(onSaved) }).Primary()
	f.Task = window.NewTask(f.SaveButton)
	f.Task.OnError = f.showError
	newEntry := func(placeholder string) *widgets.Entry {
		entry := widgets.NewEntry(placeholder)
		entry.OnSubmitted = func(string) { f.SaveButton.Tapped(nil) }
		return entry
	}
	f.address = newEntry(i18n.T("Host and port, or any link into the system"))
	f.client = newEntry(i18n.T("Default"))
	f.language = newEntry(i18n.T("Default"))
	f.currency = newEntry(i18n.T("None"))
	f.name, f.user, f.secret = newEntry(i18n.T("Optional")), newEntry(""), newEntry("")
	f.tokenURL, f.authorizeURL = newEntry("https://…/oauth/token"), newEntry("https://…/oauth/authorize")
	f.redirectURL = newEntry(i18n.T("Only if the OAuth client has a fixed one, such as http://localhost:8765/callback"))
	f.scope, f.pin = newEntry(i18n.T("Optional")), newEntry(i18n.T("The connection test offers it when needed"))
	f.proxy, f.proxyPassword = newEntry(i18n.T("The computer's; or direct, or http://user@proxy:8080")), newEntry("")
	f.allowed = newEntry(i18n.T("All; or only these, such as API_SALES_ORDER_SRV, API_PRODUCT_SRV"))
	f.extra = newEntry(i18n.T("Paths of services that no catalog lists"))
	f.certificate = window.NewFileEntry(i18n.T("A .pfx or .pem file"))
	f.authority = window.NewFileEntry(i18n.T("Your company's root certificate"))
	f.production = widgets.NewCheck(i18n.T("Production system"), nil)
	f.allowHTTP = widgets.NewCheck(i18n.T("Allow plain HTTP, which others on the network can read"), nil)
	f.allowRSA = widgets.NewCheck(i18n.T("Allow RSA key exchange, for old servers"), nil)
	f.secret.Password, f.proxyPassword.Password = true, true
	f.address.OnChanged = f.showParsedAddress
	var logonTitles []string
	for _, logon := range settings.AllLogons {
		logonTitles = append(logonTitles, FormatLogon(logon))
	}
	f.logon = widgets.NewSelect(logonTitles, func(int) { f.showCredentials() })
	f.buildView(system.Name == "")
	f.SetSystem(system)
	return f
}

func (f *Form) buildView(isNew bool) {
	newInlineLabel := func(text string) fyne.CanvasObject { return widgets.Pad(0, 4, widgets.Muted(text).NoWrap()) }
	f.advanced = widgets.Column(widgets.Gap,
		widgets.Field(i18n.T("CA certificate"), f.authority.View), widgets.Field(i18n.T("Pinned SHA-256"), f.pin),
		widgets.Field(i18n.T("Proxy"), f.proxy), widgets.Field(i18n.T("Proxy password"), f.proxyPassword),
		widgets.Field(i18n.T("Allowed services"), f.allowed), widgets.Field(i18n.T("Extra services"), f.extra),
		widgets.Field("", widgets.Column(0, f.allowHTTP, f.allowRSA)))
	f.advancedToggle = widgets.NewButton(i18n.T("Certificates, proxy and services"), nil, func() {
		f.showAdvanced(!f.advanced.Visible())
	}).Flat()
	presets := widgets.Field(i18n.T("Fill in from"), widgets.Row(
		widgets.NewButton("SAP Logon…", nil, f.pickFromSAPLogon),
		widgets.NewButton(i18n.T("A file…"), nil, f.askForImport),
		widgets.NewButton(i18n.T("SAP's sandbox"), nil, f.useSandbox)))
	widgets.ShowIf(isNew, presets)
	f.View = widgets.Column(widgets.Gap, presets,
		widgets.Field(i18n.T("Address"), widgets.Column(widgets.SmallGap, f.address, f.parsedAddress)),
		widgets.Field(i18n.T("SAP client"), widgets.Row(widgets.Grow(f.client),
			newInlineLabel(i18n.T("Language")), widgets.Grow(f.language),
			newInlineLabel(i18n.T("Currency")), widgets.Grow(f.currency))),
		widgets.Field(i18n.T("Name"), widgets.Row(widgets.Grow(f.name), f.production)),
		widgets.Field(i18n.T("Log on with"), f.logon), f.credentials, widgets.Row(f.advancedToggle), f.advanced)
}

// SetSystem makes the form edit system.
func (f *Form) SetSystem(system settings.System) {
	f.original = system
	f.fill(settings.Draft{System: system})
}

// FocusAddress gives the first input the keyboard focus.
func (f *Form) FocusAddress() { f.dependencies.Window.Focus(f.address) }

// bindEntries pairs each plain entry with its field in draft.
func (f *Form) bindEntries(draft *settings.Draft) map[*widgets.Entry]*string {
	return map[*widgets.Entry]*string{
		f.address: &draft.URL, f.client: &draft.Client, f.language: &draft.Language, f.currency: &draft.Currency,
		f.name: &draft.Name, f.user: &draft.User, f.secret: &draft.Secret,
		f.tokenURL: &draft.TokenURL, f.authorizeURL: &draft.AuthorizeURL, f.redirectURL: &draft.RedirectURL,
		f.scope: &draft.Scope, f.certificate.Entry: &draft.CertificateFile, f.authority.Entry: &draft.CAFile,
		f.pin: &draft.PinnedSHA256, f.proxy: &draft.Proxy, f.proxyPassword: &draft.ProxyPassword,
	}
}

func (f *Form) bindChecks(draft *settings.Draft) map[*widgets.Check]*bool {
	return map[*widgets.Check]*bool{
		f.production: &draft.Production, f.allowHTTP: &draft.AllowHTTP, f.allowRSA: &draft.AllowRSAKeyExchange,
	}
}

func (f *Form) fill(draft settings.Draft) {
	for entry, text := range f.bindEntries(&draft) {
		entry.SetText(*text)
	}
	for check, isChecked := range f.bindChecks(&draft) {
		check.Sync(*isChecked)
	}
	f.allowed.SetText(strings.Join(draft.AllowedServices, ", "))
	f.extra.SetText(strings.Join(draft.ExtraServices, ", "))
	f.logon.Sync(f.logon.Options, FormatLogon(draft.Method()))
	f.showParsedAddress(draft.URL)
	f.showCredentials()
	advancedText := cmp.Or(draft.CAFile, draft.PinnedSHA256, draft.Proxy, f.allowed.Text, f.extra.Text)
	f.showAdvanced(draft.AllowHTTP || draft.AllowRSAKeyExchange || advancedText != "")
}

func (f *Form) readDraft() settings.Draft {
	draft := settings.Draft{System: f.original, Replaces: f.original.Name}
	for entry, text := range f.bindEntries(&draft) {
		*text = entry.Text
	}
	for check, isChecked := range f.bindChecks(&draft) {
		*isChecked = check.Checked
	}
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	draft.AllowedServices = strings.FieldsFunc(f.allowed.Text, isSeparator)
	draft.ExtraServices = strings.FieldsFunc(f.extra.Text, isSeparator)
	draft.CertificateFile, draft.CAFile, draft.Logon = f.certificate.GetPath(), f.authority.GetPath(), f.getLogon()
	if !draft.Logon.HasSecret() {
		draft.User, draft.Secret = "", ""
	}
	return draft
}

func (f *Form) getLogon() settings.Logon { return settings.AllLogons[max(0, f.logon.SelectedIndex())] }

// showParsedAddress shows what a pasted link comes down to.
func (f *Form) showParsedAddress(typed string) {
	address, err := settings.ParseAddress(typed)
	widgets.ShowIf(err == nil && address.URL != typed, f.parsedAddress)
	f.parsedAddress.SetText(i18n.T("Syrup connects to %s", address.URL))
	if address.Client != "" {
		f.client.SetText(address.Client)
	}
	if address.Language != "" {
		f.language.SetText(address.Language)
	}
}

func (f *Form) showCredentials() {
	logon := f.getLogon()
	switch {
	case f.original.Name != "" && logon == f.original.Method():
		f.secret.SetPlaceHolder(i18n.T("Leave empty to keep the saved one"))
	case logon.NeedsSecret():
		f.secret.SetPlaceHolder("")
	default:
		f.secret.SetPlaceHolder(i18n.T("If it has one"))
	}
	var fields []fyne.CanvasObject
	add := func(label string, input fyne.CanvasObject) { fields = append(fields, widgets.Field(label, input)) }
	switch logon {
	case settings.LogonBasic:
		add(i18n.T("User"), f.user)
		add(i18n.T("Password"), f.secret)
	case settings.LogonBrowser:
		add("", widgets.Caption(i18n.T("Your browser opens SAP's sign-in page. Syrup never sees your password.")))
	case settings.LogonKerberos:
		add("", widgets.Caption(i18n.T("Syrup logs on as the user who is signed in to this computer.")))
	case settings.LogonCertificate:
		add(i18n.T("Certificate"), f.certificate.View)
		add(i18n.T("Passphrase"), f.secret)
	case settings.LogonAPIKey:
		add(i18n.T("API key"), f.secret)
	case settings.LogonClientCredentials, settings.LogonAuthorizationCode:
		add(i18n.T("Client ID"), f.user)
		add(i18n.T("Client secret"), f.secret)
		add(i18n.T("Token URL"), f.tokenURL)
		if logon == settings.LogonAuthorizationCode {
			add(i18n.T("Authorize URL"), f.authorizeURL)
			add(i18n.T("Redirect URL"), f.redirectURL)
		}
		add(i18n.T("Scope"), f.scope)
	}
	widgets.SetChildren(f.credentials, fields...)
}

func (f *Form) showAdvanced(isShown bool) {
	widgets.ShowIf(isShown, f.advanced)
	if isShown {
		f.advancedToggle.SetIcon(theme.MenuDropDownIcon())
	} else {
		f.advancedToggle.SetIcon(theme.MenuExpandIcon())
	}
}

func (f *Form) submit(onSaved func(settings.System)) {
	draft, save := f.readDraft(), f.dependencies.Systems.Save
	if draft.Replaces == "" {
		save = f.dependencies.Systems.Add
	}
	var system settings.System
	f.Task.RunShort(i18n.T("Saving; the keychain may ask you to unlock it"), func() (err error) {
		system, err = save(draft)
		return err
	}, func() {
		f.SetSystem(system)
		onSaved(system)
	})
}

func (f *Form) showError(err error) {
	text := err.Error()
	if taken, isTaken := errors.AsType[controller.NameTakenError](err); isTaken {
		text = i18n.T("Another system is named %q. Give this one another name.", taken.Name)
	} else if typed, isTyped := errors.AsType[*problem.Error](err); isTyped {
		text = typed.Cause + " " + typed.FixForUser()
	}
	f.Task.ShowNotice(widgets.Error, text)
}
