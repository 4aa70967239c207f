package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/settings"
	"syrup/core/web"
)

var errNotPinned = errors.New("not the pinned certificate")

// Classify returns what an error of a call says about the connection to its system.
// It is problem.None for nil, for a cancellation, and for an answer of SAP's that concerns one request only.
func Classify(err error) problem.Kind {
	if kind := problem.KindOf(err); kind != problem.None {
		return kind
	}
	if failure, found := errors.AsType[*odata.Failure](err); found {
		switch failure.Status {
		case http.StatusUnauthorized:
			return problem.LogonRefused
		case http.StatusProxyAuthRequired:
			return problem.Proxy
		case http.StatusBadGateway, http.StatusServiceUnavailable:
			return problem.Unreachable
		}
	}
	return problem.None
}

// explainNetworkError turns an error of the HTTP client into a cause and a fix.
func (s *System) explainNetworkError(ctx context.Context, address *url.URL, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%s did not answer in time (%w).", address.Host, context.Cause(ctx))
	}
	if typed, found := errors.AsType[*problem.Error](err); found {
		return typed
	}
	host, failure := address.Host, web.ClassifyError(err)
	if failure.Kind == web.HandshakeRefused && s.config.Logon == settings.LogonCertificate {
		// TLS 1.2 servers refuse a client certificate with a plain handshake_failure.
		failure.Kind = web.ClientCertificateRefused
	}
	result := &problem.Error{Kind: problem.Unreachable, Err: failure}
	switch failure.Kind {
	case web.ProxyAuthRequired:
		result.Kind = problem.Proxy
		result.Cause = "The proxy demands a logon."
		result.Action = "save its user and password with the system"
		result.Advice = "Syrup speaks Basic and Kerberos to proxies, not NTLM."
	case web.ProxyRefused:
		result.Kind = problem.Proxy
		result.Cause = fmt.Sprintf("Asked for %s, %v.", host, failure)
		result.Action = "check the address, and whether the proxy allows it"
	case web.ProxyUnreachable:
		result.Kind = problem.Proxy
		result.Cause = fmt.Sprintf("The proxy cannot be used (%.100v).", failure)
		result.Action = "check the proxy saved with the system, or else the computer's proxy settings"
		result.Advice = "The proxy `direct` bypasses those."
	case web.CertificateUntrusted:
		verification, _ := errors.AsType[*tls.CertificateVerificationError](failure)
		return explainCertificate(host, verification)
	case web.HostNotFound:
		result.Cause = fmt.Sprintf("The host %s is not known.", address.Hostname())
		result.Action = "check its spelling, and the VPN or proxy"
	case web.DialFailed:
		result.Cause = fmt.Sprintf("%s cannot be reached (%v).", host, failure)
		result.Action = "check the port (often 443 or 44300), and the VPN or proxy"
	case web.NotTLS:
		result.Kind = problem.TLS
		result.Cause = host + " does not speak HTTPS."
		result.Action = "give the system's HTTPS port (often 443 or 44300; transaction SMICM lists it)"
	case web.ClientCertificateRefused:
		result.Kind = problem.LogonRefused
		result.Cause = fmt.Sprintf("%s demands a client certificate that it trusts (%v).", host, failure)
		result.Action = "log on with one whose CA an administrator has added in STRUST"
	case web.HandshakeRefused:
		result.Kind = problem.TLS
		result.Cause = fmt.Sprintf("TLS with %s failed (%v).", host, failure)
		result.Advice = "The server must offer TLS 1.2 or later with ECDHE ciphers, or may need a client certificate. " +
			"`syrup-mcp doctor` tests for older ciphers."
	case web.Timeout:
		result.Cause, result.Advice = host+" stopped answering.", "Try again, or ask for less."
	default:
		result.Cause = fmt.Sprintf("The connection to %s broke (%.100v).", host, failure)
		result.Advice = "Try again. If it recurs, check the port, and the VPN or proxy."
	}
	if failure.Kind == web.ConnectionLost {
		return &web.TransientError{Err: result}
	}
	return result
}

func explainCertificate(host string, failure *tls.CertificateVerificationError) *problem.Error {
	const pin = "compare its fingerprint in the connection test and pin it"
	leaf := failure.UnverifiedCertificates[0]
	result := &problem.Error{Kind: problem.CertificateUntrusted, Err: failure}
	var defect string
	_, isOtherHost := errors.AsType[x509.HostnameError](failure.Err)
	switch now := time.Now(); {
	case errors.Is(failure.Err, errNotPinned):
		defect = "is not the pinned one"
		result.Kind = problem.CertificateChanged
		result.Action = "ask an administrator whether it was renewed, and if so " + pin
	case now.After(leaf.NotAfter) || now.Before(leaf.NotBefore):
		defect = fmt.Sprintf("is valid from %s to %s only",
			leaf.NotBefore.Format(time.DateOnly), leaf.NotAfter.Format(time.DateOnly))
		result.Advice = "An administrator must renew it in STRUST, unless this computer's clock is wrong."
	case len(leaf.DNSNames)+len(leaf.IPAddresses) == 0:
		defect = "names no host (it has no subject alternative name), so no CA file helps"
		result.Action = pin
	case isOtherHost:
		defect = fmt.Sprintf("is for another host (%.80q)", strings.Join(leaf.DNSNames, ", "))
		result.Action = "use that name as the address, or " + pin
	default:
		defect = "comes from an authority that this computer does not trust"
		result.Action = "add that authority's CA file, or " + pin
	}
	result.Cause = fmt.Sprintf("The certificate of %s %s.", host, defect)
	return result
}
