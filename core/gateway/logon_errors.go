package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/settings"
)

const (
	unconfirmedReason  = "Logons were sent that SAP did not confirm, and each may have failed."
	singleSignOnAction = "switch the system to single sign-on, in the Syrup app or with " +
		"`syrup-mcp system add NAME --logon browser` (or kerberos)"
)

// newLogonError returns a refused logon, which is also an *odata.Failure with status 401.
func newLogonError(kind problem.Kind, cause, action string) *problem.Error {
	result := &problem.Error{Kind: kind, Cause: cause, Action: action}
	result.Err = &odata.Failure{Status: http.StatusUnauthorized, Message: cause, Fix: result.FixForModel()}
	return result
}

// newServiceError returns one service's refusal of a working logon. Like a missing authorization,
// it is also an *odata.Failure with status 403, after which callers may turn to another service.
func newServiceError(cause, advice string) *problem.Error {
	failure := &odata.Failure{Status: http.StatusForbidden, Message: cause, Fix: advice}
	return &problem.Error{Kind: problem.ServiceRefused, Cause: cause, Advice: advice, Err: failure}
}

func newUncountedError(err error) error {
	return &problem.Error{
		Kind:   problem.Configuration,
		Cause:  "No password is sent while failed logons cannot be counted.",
		Advice: err.Error(),
		Err:    err,
	}
}

func newRefusal(err error) *refusal {
	if typed, found := errors.AsType[*problem.Error](err); found {
		return &refusal{Time: time.Now(), Reason: typed.Cause, Kind: typed.Kind}
	}
	return &refusal{Time: time.Now(), Reason: err.Error()}
}

// explainBlock tells why the guard does not send a request to service, and what unblocks it.
func (s *System) explainBlock(blocked *blockedError, service string) error {
	const retest = "run the connection test (`syrup-mcp doctor`)"
	if blocked.action == actionFailService {
		cause := "This service refuses the logon (401), although others accept it."
		if !slices.Contains(blocked.state.RefusedServices, service) {
			cause = "Several services have refused the logon (401), so Syrup tries no new one."
		}
		return newServiceError(cause, "An administrator must check its logon settings in SICF, or its "+
			"communication arrangement. Syrup tries again after the connection test (`syrup-mcp doctor`).")
	}
	const guarded = " So that no account gets locked, Syrup will not try again."
	refused := blocked.state.Refusal
	if refused == nil {
		return newLogonError(problem.LogonRefused, unconfirmedReason+guarded, "check the password, and "+retest)
	}
	kind := cmp.Or(refused.Kind, problem.LogonRefused)
	if kind == problem.SingleSignOnRequired {
		return newLogonError(kind, refused.Reason, singleSignOnAction)
	}
	if s.config.Logon.NeedsSignIn() {
		kind = problem.SignInNeeded
	}
	return newLogonError(kind, refused.Reason+guarded, s.describeRemedy()+", or "+retest)
}

// describeRemedy returns what the user does about a refused logon.
func (s *System) describeRemedy() string {
	switch s.config.Logon {
	case settings.LogonCertificate:
		return "have the certificate mapped to an SAP user (CERTRULE)"
	case settings.LogonClientCredentials:
		return "correct the client ID, secret or scope"
	case settings.LogonAuthorizationCode, settings.LogonBrowser:
		return "sign in again (`syrup-mcp system sign-in`)"
	case settings.LogonKerberos:
		return "ask an administrator to check transaction SPNEGO and the user's SNC name, or use browser sign-in"
	case settings.LogonAPIKey:
		return "correct the API key"
	default:
		return "correct the user, client or password"
	}
}

// isCatalog reports whether service is one of Gateway's catalogs, which are often closed to users who may read data.
func isCatalog(service string) bool { return strings.Contains(strings.ToLower(service), "/iwfnd/") }
