package connection

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

// Tester runs the connection test, and shows each stage with its outcome and its fix.
type Tester struct {
	Task *interaction.Task
	// OnPassed, unless nil, is called when no stage has failed.
	OnPassed func()
	// ShowsFailure is true while a failed test is displayed.
	ShowsFailure state.Value[bool]

	dependencies Dependencies
	// shown describes the test whose result is displayed. Its time is zero if there is none.
	shown struct {
		system    string
		time      time.Time
		hasPassed bool
	}
}

// NewTester disables startButton during a test, since a double click would cost two failed logons.
func NewTester(dependencies Dependencies, startButton *widgets.Button) *Tester {
	t := &Tester{dependencies: dependencies, Task: dependencies.Window.NewTask(startButton)}
	dependencies.State.Contacts.Subscribe(t.dropOutdatedResult)
	return t
}

func (t *Tester) forgetResult() {
	t.shown.time = time.Time{}
	t.ShowsFailure.Set(false)
}

// dropOutdatedResult removes a result that a later call contradicts.
func (t *Tester) dropOutdatedResult() {
	contact := t.dependencies.State.Contacts.Get().FindSystem(t.shown.system)
	if !t.shown.time.IsZero() && contact.Time.After(t.shown.time) &&
		t.shown.hasPassed != (contact.Fault == problem.None) {
		t.forgetResult()
		t.Task.Clear()
	}
}

// Run tests system.
func (t *Tester) Run(system settings.System) {
	t.forgetResult()
	t.Task.Fetch(i18n.T("Testing %s", system.Name),
		func(ctx context.Context, onProgress interaction.ProgressFunc) (report.Diagnosis, error) {
			return t.dependencies.Systems.Test(ctx, system.Name, onProgress)
		}, func(diagnosis report.Diagnosis) { t.show(system, diagnosis) })
}

// RunAfterSave tests a system that was just saved, after a sign-in if it needs one.
func (t *Tester) RunAfterSave(system settings.System) {
	if !system.Logon.NeedsSignIn() {
		t.Run(system)
		return
	}
	t.forgetResult()
	t.Task.Fetch(i18n.T("Testing %s", system.Name),
		func(ctx context.Context, _ interaction.ProgressFunc) (bool, error) {
			return t.dependencies.Systems.NeedsSignIn(ctx, system.Name)
		}, func(needsSignIn bool) {
			if needsSignIn {
				t.SignIn(system)
			} else {
				t.Run(system)
			}
		})
}

// SignIn signs in with the browser, and then tests system.
func (t *Tester) SignIn(system settings.System) {
	t.forgetResult()
	t.Task.Run(i18n.T("Waiting for you to sign in, in your browser"),
		func(ctx context.Context, onProgress interaction.ProgressFunc) error {
			return t.dependencies.Systems.SignIn(ctx, system.Name, onProgress)
		}, func() { t.Run(system) })
}

func (t *Tester) show(system settings.System, diagnosis report.Diagnosis) {
	failure, hasFailed := diagnosis.Failed()
	t.shown.system, t.shown.time, t.shown.hasPassed = system.Name, time.Now(), !hasFailed
	severities := map[report.Outcome]widgets.Severity{
		report.Passed: widgets.Success, report.Warning: widgets.Warning, report.Failed: widgets.Error,
	}
	stages := widgets.Column(6)
	var transcript []string
	for _, stage := range diagnosis.Stages {
		details := widgets.Column(widgets.SmallGap, widgets.Muted(stage.Detail))
		if stage.Fix != "" {
			details.Add(widgets.Body(stage.Fix))
		}
		name := widgets.MinSize(124, 0, widgets.Body(i18n.Translate(stage.Name)).Bold())
		stages.Add(widgets.WithIcon(severities[stage.Outcome], widgets.Panes(widgets.Gap, name, widgets.Grow(details))))
		transcript = append(transcript, i18n.Join(stage.Name, string(stage.Outcome), stage.Detail, stage.Fix))
	}
	window := t.dependencies.Window
	copyReport := window.NewCopyButton(i18n.T("Copy report"), func() string {
		return strings.Join(transcript, "\n")
	}).Flat()
	testedAt := i18n.T("Tested %s.", i18n.FormatDay(t.shown.time)+t.shown.time.Format(", 15:04"))
	var verdict fyne.CanvasObject
	switch {
	case diagnosis.Untrusted != nil:
		verdict = t.offerPin(system, *diagnosis.Untrusted)
	case failure.Kind == problem.RSAKeyExchange:
		allowed := system
		allowed.AllowRSAKeyExchange = true
		verdict = widgets.Notice(widgets.Warning,
			i18n.T("This server offers only RSA key exchange, which is weaker than today's standard."),
			t.newFixButton(i18n.T("Allow it for this system"), allowed))
	case failure.Kind == problem.SingleSignOnRequired:
		verdict = t.offerSingleSignOn(system)
	case hasFailed:
		verdict = widgets.Notice(widgets.Error,
			i18n.T("The test failed at %s.", i18n.Translate(failure.Name))+" "+testedAt, copyReport)
	default:
		verdict = widgets.Notice(widgets.Success, i18n.T("The connection works.")+" "+testedAt, copyReport)
	}
	parts := []fyne.CanvasObject{verdict}
	if coverage := diagnosis.Coverage; coverage != nil && coverage.AdministratorRequest != "" {
		copyRequest := window.NewCopyButton(i18n.T("Copy request"), func() string {
			return coverage.AdministratorRequest
		})
		parts = append(parts, widgets.Notice(widgets.Warning,
			i18n.T("Some services are missing or forbidden. Your SAP administrator can open them."), copyRequest))
	}
	widgets.SetChildren(t.Task.View, append(parts, stages)...)
	t.ShowsFailure.Set(hasFailed)
	if !hasFailed && t.OnPassed != nil {
		t.OnPassed()
	}
}

// newFixButton returns a button that saves changed and tests it.
func (t *Tester) newFixButton(label string, changed settings.System) *widgets.Button {
	return widgets.NewButton(label, nil, func() {
		var saved settings.System
		t.forgetResult()
		t.Task.RunShort(i18n.T("Saving"), func() (err error) {
			saved, err = t.dependencies.Systems.Save(settings.Draft{System: changed})
			return err
		}, func() { t.RunAfterSave(saved) })
	})
}

func (t *Tester) offerSingleSignOn(system settings.System) fyne.CanvasObject {
	buttons := widgets.Row()
	for _, logon := range settings.AllLogons {
		if !logon.HasSecret() && logon != system.Logon {
			changed := system
			changed.Logon, changed.User = logon, ""
			buttons.Add(t.newFixButton(FormatLogon(logon), changed))
		}
	}
	return widgets.Column(widgets.Gap,
		widgets.Notice(widgets.Warning, i18n.T("This system takes no password. Choose another way to log on.")),
		buttons)
}

func (t *Tester) offerPin(system settings.System, certificate report.Certificate) fyne.CanvasObject {
	system.PinnedSHA256 = certificate.SHA256
	sum, _ := hex.DecodeString(certificate.SHA256)
	description := fmt.Sprintf("Subject  %s\nIssuer   %s\nExpires  %s\nSHA-256  % X\n         % X",
		certificate.Subject, certificate.Issuer, i18n.FormatDate(certificate.Expires.Local()),
		sum[:len(sum)/2], sum[len(sum)/2:])
	advice := i18n.T("Compare the fingerprint with the one from your SAP administrator. " +
		"Syrup then accepts this certificate and no other.")
	return widgets.Column(widgets.Gap, widgets.Inset(widgets.Code(description)),
		widgets.Notice(widgets.Warning, advice, t.newFixButton(i18n.T("Trust this certificate"), system)))
}
