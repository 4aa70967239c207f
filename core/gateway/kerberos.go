package gateway

import (
	"context"
	"fmt"
	"slices"

	"syrup/core/kerberos"
	"syrup/core/problem"
)

// sendWithKerberos uses the session cookie while it works, and otherwise a new ticket. A refused ticket locks no one.
func (s *System) sendWithKerberos(ctx context.Context, current *session, request exchange) reply {
	request.header = request.header.Clone()
	request.header.Set(samlHeader, "disabled")
	if slices.ContainsFunc(current.cookies.Cookies(request.address), isSessionCookie) {
		if result := s.send(ctx, current, request, ""); result.verdict != verdictRefused {
			return result
		}
	}
	// It is sent unasked, since some systems offer Negotiate only to browsers that they recognise.
	authorization, err := kerberos.CreateAuthorization(ctx, request.address.Hostname())
	if err != nil {
		return reply{err: err}
	}
	result := s.send(ctx, current, request, authorization)
	if result.verdict != verdictRefused {
		if result.verdict == verdictAccepted {
			s.guard.hasAcceptance.Store(true)
		}
		return result
	}
	cause := fmt.Sprintf("SAP refused the Kerberos ticket for HTTP/%s.", request.address.Hostname())
	if s.guard.hasAcceptance.Load() {
		return reply{err: newServiceError(cause, "It accepted an earlier one, so an administrator must check "+
			"this service's logon settings in SICF, and whether the user is locked.")}
	}
	return reply{err: newLogonError(problem.LogonRefused, cause, s.describeRemedy())}
}
