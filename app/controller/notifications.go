package controller

import (
	"time"

	"syrup/app/state"
	"syrup/core/health"
)

// NotifyOfProblems calls notify once for each health problem that a user who is not watching must learn of.
// A problem that ends and returns is notified again.
func NotifyOfProblems(appState *state.State, notify func(health.Problem)) {
	type problemKey struct {
		kind    health.Kind
		subject string
	}
	startedAt, notified := time.Now(), map[problemKey]bool{}
	state.Watch(func() {
		// The screens that run the connection test show its problems themselves.
		isTesting := appState.IsFocused.Get() &&
			(appState.IsShown(state.ScreenSystems) || appState.IsShown(state.ScreenWelcome))
		current := map[problemKey]bool{}
		for _, finding := range appState.Health.Get().Problems {
			key := problemKey{finding.Kind, finding.Subject}
			current[key] = notified[key] || isWorthNotifying(finding, startedAt)
			if current[key] && !notified[key] && !isTesting {
				notify(finding)
			}
		}
		notified = current
	}, &appState.Health)
}

func isWorthNotifying(finding health.Problem, startedAt time.Time) bool {
	switch finding.Kind {
	case health.LogonRefused, health.SignInRequired, health.CertificateExpiring, health.ClientSystemMissing:
		return true
	}
	// The other kinds have a time only if a call has failed. A failure before the start may be long over.
	return finding.Time.After(startedAt)
}
