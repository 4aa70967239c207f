// Package kerberos creates SPNEGO tokens (RFC 4559) as the user who is signed in to the computer.
package kerberos

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"syrup/core/problem"
)

// CreateAuthorization returns the value of an Authorization or Proxy-Authorization header for one request to host.
// Its errors are of the kind problem.CredentialsMissing.
func CreateAuthorization(ctx context.Context, host string) (string, error) {
	type result struct {
		token []byte
		err   error
	}
	service := "HTTP/" + strings.ToLower(host)
	// Neither SSPI nor gokrb5 takes a context, and both may wait for a KDC.
	done := make(chan result, 1)
	go func() {
		token, err := createToken(service)
		done <- result{token, err}
	}()
	select {
	case <-ctx.Done():
		return "", fmt.Errorf("The Kerberos server did not answer in time (%w).", context.Cause(ctx))
	case created := <-done:
		if created.err != nil {
			return "", created.err
		}
		return "Negotiate " + base64.StdEncoding.EncodeToString(created.token), nil
	}
}

func newError(cause, action string) error {
	return &problem.Error{Kind: problem.CredentialsMissing, Cause: cause, Action: action}
}

func newNoServiceTicketError(service, detail string) error {
	return newError(fmt.Sprintf("Kerberos issued no ticket for %s (%.120s).", service, detail),
		"connect to the company's network or VPN, and use the host name for which that service is registered")
}
