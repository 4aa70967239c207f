// Package health decides whether Syrup can answer. The tray, the window and `syrup-mcp status` all call Evaluate.
package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

// PassportSubject is the Subject of a problem with the SAP Passport.
const PassportSubject = "SAP Notes"

// Input is all that health depends on. Collecting it needs no logon and no request.
type Input struct {
	Settings    settings.Settings
	SettingsErr error
	// Logons has the status of each system's credentials.
	Logons   []report.SystemStatus
	Contacts activity.Contacts
	Clients  []clients.Status
	// Passport is the certificate of the Notes source, if that is switched on.
	Passport *report.Certificate
	// ServerErr and HTTPErr say why the servers that the app runs have stopped.
	ServerErr, HTTPErr error
}

// Report is the result of `status`.
type Report struct {
	Ready bool `json:"ready"`
	// Problems are ordered by severity, the most severe first.
	Problems []Problem `json:"problems"`
	// System is the system in use, or empty.
	System       string    `json:"system,omitempty"`
	Production   bool      `json:"production,omitzero"`
	LastAnswered time.Time `json:"lastAnswered,omitzero"`
	// Clients says when each client last called.
	Clients []activity.ClientContact `json:"clients"`
}

// Evaluate finds the problems of the system in use, of the systems that clients are pinned to, and of the clients.
func Evaluate(input Input) Report {
	result := Report{Clients: input.Contacts.Clients}
	for kind, err := range map[Kind]error{
		SettingsUnreadable: input.SettingsErr, ServerStopped: input.ServerErr, HTTPStopped: input.HTTPErr,
	} {
		if err != nil {
			result.Problems = append(result.Problems, Problem{Kind: kind, Detail: err.Error()})
		}
	}
	if input.Settings.Paused {
		result.Problems = append(result.Problems, Problem{Kind: Paused})
	}
	var systemsInUse []string
	if current, err := input.Settings.System(""); err == nil {
		result.System, result.Production = current.Name, current.Production
		result.LastAnswered = input.Contacts.FindSystem(current.Name).LastAnswered
		systemsInUse = append(systemsInUse, current.Name)
	} else if failedAt := input.findCallWithoutSystem(); input.SettingsErr == nil && input.expectsSystem(failedAt) {
		result.Problems = append(result.Problems, Problem{Kind: NoSystem, Time: failedAt})
	}
	for _, status := range input.Clients {
		pinned, finding := input.checkClient(status)
		if finding.Kind != "" {
			result.Problems = append(result.Problems, finding)
		}
		if pinned != "" && !slices.Contains(systemsInUse, pinned) {
			systemsInUse = append(systemsInUse, pinned)
		}
	}
	for _, name := range systemsInUse {
		result.Problems = append(result.Problems, input.CheckSystem(name)...)
	}
	result.Problems = append(result.Problems, checkExpiry(PassportSubject, input.Passport)...)
	slices.SortStableFunc(result.Problems, func(a, b Problem) int { return cmp.Compare(a.Kind.rank(), b.Kind.rank()) })
	// A certificate that is still valid keeps no call from being answered.
	result.Ready = !slices.ContainsFunc(result.Problems, func(finding Problem) bool {
		return finding.Kind != CertificateExpiring || finding.Time.Before(time.Now())
	})
	return result
}

// findCallWithoutSystem returns the time of the latest contact if it had no system to go to, or else the zero time.
func (input Input) findCallWithoutSystem() time.Time {
	if contacts := input.Contacts.Systems; len(contacts) > 0 && contacts[0].System == "" {
		return contacts[0].Time
	}
	return time.Time{}
}

// expectsSystem is false for a user who only uses the knowledge sources, until a client asks for SAP data at failedAt.
func (input Input) expectsSystem(failedAt time.Time) bool {
	saved := input.Settings
	return len(saved.Sources) == 0 || len(saved.Systems) > 0 || saved.Current != "" || !failedAt.IsZero()
}

// checkClient returns the system that a registered client is pinned to, if any, and its problem, if any.
func (input Input) checkClient(status clients.Status) (pinned string, finding Problem) {
	if status.State == clients.NeedsRepair {
		return "", Problem{Kind: ClientNeedsRepair, Subject: status.Client.Name, Detail: status.Problem}
	}
	if status.State != clients.Registered || status.Options.System == "" || input.SettingsErr != nil {
		return "", Problem{}
	}
	system, err := input.Settings.System(status.Options.System)
	if err != nil {
		return "", Problem{Kind: ClientSystemMissing, Subject: status.Client.Name, Detail: err.Error()}
	}
	return system.Name, Problem{}
}

var faultKinds = map[problem.Kind]Kind{
	problem.Unreachable: Unreachable, problem.Proxy: Unreachable,
	problem.CertificateChanged: CertificateChanged, problem.CertificateUntrusted: CertificateUntrusted,
	problem.TLS: TLSFailed, problem.RSAKeyExchange: TLSFailed,
	problem.LogonRefused: LogonRefused, problem.SignInNeeded: SignInRequired,
	problem.Configuration: CannotLogOn, problem.Keychain: CannotLogOn, problem.CredentialsMissing: CannotLogOn,
	problem.SingleSignOnRequired: CannotLogOn,
}

// CheckSystem returns the problems of one system, whether or not it is in use.
func (input Input) CheckSystem(name string) (problems []Problem) {
	var logon report.SystemStatus
	for _, status := range input.Logons {
		if strings.EqualFold(status.Name, name) {
			logon = status
		}
	}
	contact := input.Contacts.FindSystem(name)
	// The logon's status says whether these faults still hold for the saved credentials; the last call does not.
	isRefusalLifted := (contact.Fault == problem.LogonRefused || contact.Fault == problem.SignInNeeded) &&
		logon.Name != ""
	switch {
	case logon.NeedsSignIn:
		problems = []Problem{{Kind: SignInRequired, Subject: name}}
	case logon.Refusal != nil:
		problems = []Problem{
			{Kind: LogonRefused, Subject: name, Detail: logon.Refusal.Reason, Time: logon.Refusal.Time},
		}
	case logon.Problem != "":
		problems = []Problem{{Kind: CannotLogOn, Subject: name, Detail: logon.Problem}}
	case faultKinds[contact.Fault] != "" && !isRefusalLifted:
		problems = []Problem{
			{Kind: faultKinds[contact.Fault], Subject: name, Detail: contact.Detail, Time: contact.Time},
		}
	}
	return append(problems, checkExpiry(name, logon.Certificate)...)
}

func checkExpiry(subject string, certificate *report.Certificate) []Problem {
	if certificate == nil || !certificate.ExpiresSoon() {
		return nil
	}
	return []Problem{{Kind: CertificateExpiring, Subject: subject, Time: certificate.Expires}}
}
