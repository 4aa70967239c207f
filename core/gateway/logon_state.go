package gateway

import (
	"slices"
	"time"

	"syrup/core/problem"
)

// Five failed logons in a row lock an SAP user, and a successful one resets SAP's counter.
const (
	// maxUnprovenFailures bounds the attempts with credentials that no service has accepted.
	maxUnprovenFailures = 2
	// maxProvenFailures bounds the failures after a password change. That many requests may be in flight.
	maxProvenFailures = maxRequests
	// maxRefusedServices bounds the failures if the accepting services do not check the logon at all.
	maxRefusedServices  = 4
	maxAcceptedServices = 64
)

// verdict is what one exchange says about the credentials that it carried.
type verdict int

const (
	// verdictUnknown is a reset, a cancellation or a front end's error. SAP may have counted a failure.
	verdictUnknown verdict = iota
	// verdictNotChecked means that the credentials were not sent, or that SAP answered without failing a logon.
	verdictNotChecked
	// verdictAccepted is data, or an error of Gateway itself, which only a successful logon reaches.
	verdictAccepted
	// verdictForeignLogonPage is a logon page that is not SAP's: a captive portal, or a front end's refusal.
	verdictForeignLogonPage
	// verdictRefused is a refusal by one service.
	verdictRefused
	// verdictRefusedForAll is a refusal that holds for every service, such as a token server's.
	verdictRefusedForAll
)

// phase is derived from a logonState.
type phase int

const (
	// phaseUnproven: no service has accepted the credentials. Attempts go one at a time.
	phaseUnproven phase = iota
	// phaseProven: the last verdict was an acceptance. Requests go in parallel, and outages count for nothing.
	phaseProven
	// phaseSuspect: proven credentials were refused somewhere. A probe of an accepting service decides.
	phaseSuspect
	// phaseBlocked: nothing is sent until the user changes the credentials or runs the connection test.
	phaseBlocked
)

// logonState is the lock guard's state machine for one set of credentials. Its methods do no I/O.
type logonState struct {
	// Mark identifies the credentials.
	Mark string `json:"mark"`
	// Failures counts refusals, and attempts without a verdict, since the last acceptance.
	Failures         int      `json:"failures,omitzero"`
	AcceptedServices []string `json:"acceptedServices,omitempty"`
	RefusedServices  []string `json:"refusedServices,omitempty"`
	// Refusal is the latest one since the last acceptance.
	Refusal *refusal `json:"refusal,omitempty"`
	// LastAttempt is when the latest exclusive attempt was sent.
	LastAttempt time.Time `json:"lastAttempt,omitzero"`
}

type refusal struct {
	Time   time.Time    `json:"time"`
	Reason string       `json:"reason"`
	Kind   problem.Kind `json:"kind,omitempty"`
}

// outcome is the end of one exchange.
type outcome struct {
	service string
	verdict verdict
	// exclusive is set if no other attempt of any core was in flight.
	exclusive bool
	// counted is set if countAttempt preceded the exchange.
	counted bool
	refusal *refusal
}

// action is what a request does next.
type action int

const (
	// actionSendShared sends the request beside others.
	actionSendShared action = iota
	// actionSendExclusive sends the request as a counted attempt.
	actionSendExclusive
	// actionProbe reads a service document as a counted attempt, and decides again.
	actionProbe
	// actionFailLogon fails the request, since the credentials are refused or unconfirmed.
	actionFailLogon
	// actionFailService fails the request, since its service refuses credentials that work elsewhere.
	actionFailService
)

func (s logonState) getFailureLimit() int {
	if len(s.AcceptedServices) == 0 {
		return maxUnprovenFailures
	}
	return maxProvenFailures
}

func (s logonState) getPhase() phase {
	switch {
	case s.Failures >= s.getFailureLimit():
		return phaseBlocked
	case len(s.AcceptedServices) == 0:
		return phaseUnproven
	case s.Failures > 0:
		return phaseSuspect
	}
	return phaseProven
}

// selectAction decides for a request to service. An attempt that is not the first is a probe of probedService,
// so that the last one is not spent on a slow request. preferredProbe is that service while none has accepted.
func (s logonState) selectAction(service, preferredProbe string) (next action, probedService string) {
	isRefused := slices.Contains(s.RefusedServices, service)
	switch s.getPhase() {
	case phaseProven:
		isUntried := !slices.Contains(s.AcceptedServices, service)
		if isRefused || isUntried && len(s.RefusedServices) >= maxRefusedServices {
			return actionFailService, ""
		}
		return actionSendShared, ""
	case phaseSuspect:
		return actionProbe, s.AcceptedServices[0]
	case phaseUnproven:
		if s.Failures == 0 {
			return actionSendExclusive, ""
		}
		if !slices.Contains(s.RefusedServices, preferredProbe) {
			return actionProbe, preferredProbe
		}
	}
	return actionFailLogon, ""
}

// countAttempt counts an attempt as failed before it is sent, so that neither a kill nor a lost reply hides it.
func (s *logonState) countAttempt(now time.Time) {
	s.Failures++
	s.LastAttempt = now
}

func (s *logonState) applyOutcome(result outcome) {
	if result.counted {
		s.Failures = max(s.Failures-1, 0)
	}
	switch result.verdict {
	case verdictNotChecked:
	case verdictUnknown:
		if result.counted {
			s.Failures++
		}
	case verdictAccepted:
		s.applyAcceptance(result)
	case verdictForeignLogonPage:
		s.Failures++
	case verdictRefused:
		s.applyRefusal(result)
	case verdictRefusedForAll:
		s.Failures, s.Refusal = max(s.Failures+1, maxProvenFailures), result.refusal
	}
}

func (s *logonState) applyAcceptance(result outcome) {
	if result.exclusive {
		s.Failures, s.Refusal = 0, nil
		s.RefusedServices = removeService(s.RefusedServices, result.service)
	}
	// A shared request that ends after a refusal may have passed the logon before the password changed.
	if s.Failures > 0 || slices.Contains(s.AcceptedServices, result.service) {
		return
	}
	if len(s.AcceptedServices) < maxAcceptedServices {
		s.AcceptedServices = append(slices.Clip(s.AcceptedServices), result.service)
	}
}

func (s *logonState) applyRefusal(result outcome) {
	isConfirmation := result.exclusive && len(s.AcceptedServices) > 0
	s.Failures++
	if isConfirmation {
		s.Failures = max(s.Failures, maxProvenFailures)
	}
	s.Refusal = result.refusal
	s.AcceptedServices = removeService(s.AcceptedServices, result.service)
	if !slices.Contains(s.RefusedServices, result.service) {
		s.RefusedServices = append(slices.Clip(s.RefusedServices), result.service)
	}
}

func removeService(services []string, removed string) []string {
	return slices.DeleteFunc(slices.Clone(services), func(service string) bool { return service == removed })
}

// allowOneAttempt is the user's action: it unblocks every service, and blocked credentials for one attempt.
func (s *logonState) allowOneAttempt() {
	s.Failures = min(s.Failures, s.getFailureLimit()-1)
	s.RefusedServices, s.Refusal = nil, nil
}
