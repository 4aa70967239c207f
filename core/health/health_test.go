package health_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/health"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

func newReadyInput() health.Input {
	return health.Input{
		Settings: settings.Settings{Current: "PRD", Systems: []settings.System{{Name: "PRD"}, {Name: "QAS"}}},
		Logons:   []report.SystemStatus{{Name: "PRD"}, {Name: "QAS"}},
	}
}

func setFault(input *health.Input, system string, fault problem.Kind) {
	input.Contacts.Systems = append(input.Contacts.Systems, activity.Contact{
		System: system, Time: time.Now(), Fault: fault,
	})
}

func pinClient(input *health.Input, system string) {
	input.Clients = []clients.Status{{State: clients.Registered, Options: clients.Options{System: system}}}
}

func TestEvaluate(t *testing.T) {
	type kinds = []health.Kind
	for name, test := range map[string]struct {
		change   func(*health.Input)
		expected kinds
	}{
		"no problem": {func(*health.Input) {}, nil},
		"unreachable": {
			func(in *health.Input) { setFault(in, "prd", problem.Unreachable) }, kinds{health.Unreachable},
		},
		"certificate changed": {
			func(in *health.Input) { setFault(in, "PRD", problem.CertificateChanged) },
			kinds{health.CertificateChanged},
		},
		"fault of an unused system": {func(in *health.Input) { setFault(in, "QAS", problem.Unreachable) }, nil},
		"fault of a pinned system": {func(in *health.Input) {
			setFault(in, "QAS", problem.Unreachable)
			pinClient(in, "qas")
		}, kinds{health.Unreachable}},
		"client pinned to a removed system": {
			func(in *health.Input) { pinClient(in, "DEV") }, kinds{health.ClientSystemMissing},
		},
		"refused logon": {
			func(in *health.Input) { in.Logons[0].Refusal = &report.Refusal{} }, kinds{health.LogonRefused},
		},
		"refusal lifted by a new password": {func(in *health.Input) { setFault(in, "PRD", problem.LogonRefused) }, nil},
		"system in use removed while a source is on": {func(in *health.Input) {
			in.Settings.Current, in.Settings.Sources = "", []settings.Source{settings.SourceDocs}
		}, kinds{health.NoSystem}},
		"only knowledge sources": {func(in *health.Input) {
			in.Settings = settings.Settings{Sources: []settings.Source{settings.SourceDocs}}
		}, nil},
		"only knowledge sources, and a data call": {func(in *health.Input) {
			in.Settings = settings.Settings{Sources: []settings.Source{settings.SourceDocs}}
			setFault(in, "", problem.Configuration)
		}, kinds{health.NoSystem}},
		"ordered by severity": {func(in *health.Input) {
			in.HTTPErr, in.ServerErr, in.Settings.Paused = errors.New("port in use"), errors.New("killed"), true
			in.Clients = []clients.Status{{State: clients.NeedsRepair}}
		}, kinds{health.ServerStopped, health.Paused, health.ClientNeedsRepair, health.HTTPStopped}},
	} {
		t.Run(name, func(t *testing.T) {
			input := newReadyInput()
			test.change(&input)
			result := health.Evaluate(input)
			var actual kinds
			for _, problem := range result.Problems {
				actual = append(actual, problem.Kind)
			}
			if !slices.Equal(actual, test.expected) || result.Ready != (test.expected == nil) {
				t.Errorf("ready = %v with problems %v, expected %v", result.Ready, actual, test.expected)
			}
		})
	}
}

func TestCertificateBlocksReadinessOnlyOnceExpired(t *testing.T) {
	for days, expectedReady := range map[int]bool{9: true, -1: false} {
		input := newReadyInput()
		input.Logons[0].Certificate = &report.Certificate{Expires: time.Now().AddDate(0, 0, days)}
		if result := health.Evaluate(input); result.Ready != expectedReady || len(result.Problems) != 1 {
			t.Errorf("%d days before expiry: %+v", days, result)
		}
	}
}
