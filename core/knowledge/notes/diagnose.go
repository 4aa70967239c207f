package notes

import (
	"context"
	"errors"
	"strings"
	"time"

	"syrup/core/meter"
	"syrup/core/report"
)

// Diagnose tests the Passport and the saved session, and traces a new sign-in with no browser, which it does not keep.
// What it returns holds no name, cookie value or query, so it can go in a public report.
func (a *Account) Diagnose(ctx context.Context) []report.Stage {
	ctx = meter.Aside(ctx)
	var stages []report.Stage
	if status := a.Status(); status.Problem != "" {
		return []report.Stage{{Name: "SAP Passport", Outcome: report.Failed, Detail: status.Problem}}
	} else if status.Passport != nil {
		stage := report.Stage{
			Name:    "SAP Passport",
			Outcome: report.Passed,
			Detail:  "Valid until " + status.Passport.Expires.Format(time.DateOnly) + ".",
		}
		if status.Passport.ExpiresSoon() {
			stage.Outcome, stage.Fix = report.Warning, "Get a new Passport in SAP for Me."
		}
		stages = append(stages, stage)
	}

	signedIn := false
	if current := a.sessions.load(); current != nil {
		stage := report.Stage{Name: "SAP Notes session", Outcome: report.Passed, Detail: "The saved session works."}
		err := a.verify(ctx, current)
		if _, ended := errors.AsType[signedOutError](err); ended {
			stage.Outcome, stage.Detail = report.Warning, "SAP has ended the saved session; the next call tries to renew it."
		} else if err != nil {
			stage.Outcome, stage.Detail = report.Failed, err.Error()
		} else if current.InBrowser {
			stage.Detail = "The saved session works, but only inside a browser."
		}
		stages, signedIn = append(stages, stage), err == nil
	}
	return append(stages, a.traceSignIn(ctx, signedIn))
}

func (a *Account) traceSignIn(ctx context.Context, signedIn bool) report.Stage {
	var trace []string
	passport, err := a.passportTransport()
	if err == nil {
		trace, err = a.signInWithoutBrowser(ctx, &session{jar: newJar(nil)}, passport)
	}
	stage, verdict := report.Stage{Name: "SAP Notes sign-in", Outcome: report.Passed}, "Works without a browser."
	if stopped, isObstacle := errors.AsType[signInError](err); isObstacle {
		verdict = "Needs a browser: " + stopped.reason + "."
		if _, err := findBrowser(); err != nil {
			stage.Outcome, stage.Fix = report.Failed, "Install Chrome or Edge."
		} else if !signedIn {
			stage.Outcome = report.Warning
			stage.Fix = "Choose Sign in on the app's Sources screen, or run `syrup-mcp notes sign-in`."
		}
	} else if err != nil {
		stage.Outcome, verdict = report.Failed, err.Error()
	}
	stage.Detail = strings.Join(append([]string{verdict}, trace...), "\n")
	return stage
}
