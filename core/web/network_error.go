package web

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ErrorKind says at which layer a request failed without a response.
type ErrorKind int

// The kinds of NetworkError.
const (
	// Unclassified is any error that has no other kind.
	Unclassified ErrorKind = iota
	// ProxyAuthRequired is a proxy's 407.
	ProxyAuthRequired
	// ProxyRefused is any other refusal of a proxy to open a tunnel.
	ProxyRefused
	// ProxyUnreachable is a failed connection to the proxy.
	ProxyUnreachable
	// HostNotFound is a failed DNS lookup.
	HostNotFound
	// DialFailed is a connection that was refused, or that timed out.
	DialFailed
	// NotTLS is a server that answered the handshake in another protocol.
	NotTLS
	// CertificateUntrusted holds a *tls.CertificateVerificationError.
	CertificateUntrusted
	// ClientCertificateRefused is a TLS alert about the client's certificate.
	ClientCertificateRefused
	// HandshakeRefused is any other TLS alert of the server.
	HandshakeRefused
	// Timeout is a server that stopped answering.
	Timeout
	// ConnectionLost is a connection that was reset or closed early. A GET may be repeated.
	ConnectionLost
)

// NetworkError is a classified error of an HTTP client or of a response body.
type NetworkError struct {
	Kind ErrorKind
	// Err is the cause without the request's URL, whose query may hold a code or a ticket.
	Err error
}

func (e *NetworkError) Error() string { return e.Err.Error() }

func (e *NetworkError) Unwrap() error { return e.Err }

// clientCertificateAlerts are bad_certificate to certificate_unknown, unknown_ca and certificate_required (RFC 8446).
var clientCertificateAlerts = []tls.AlertError{42, 43, 44, 45, 46, 48, 116}

// ClassifyError classifies a non-nil error of http.Client.Do, of Probe, or of reading a response body.
// Callers check their context first: a cancellation is not a network error.
func ClassifyError(err error) *NetworkError {
	if wrapper, found := errors.AsType[*url.Error](err); found {
		err = wrapper.Err
	}
	operation, found := errors.AsType[*net.OpError](err)
	if !found {
		operation = &net.OpError{}
	}
	proxy, isProxyError := errors.AsType[*ProxyError](err)
	timeout, isNetError := errors.AsType[net.Error](err)
	switch {
	case isProxyError && proxy.Status == http.StatusProxyAuthRequired:
		return &NetworkError{ProxyAuthRequired, err}
	case isProxyError:
		return &NetworkError{ProxyRefused, err}
	case operation.Op == "proxyconnect" || strings.HasPrefix(operation.Op, "socks"):
		return &NetworkError{ProxyUnreachable, operation.Err}
	case hasType[*tls.CertificateVerificationError](err):
		return &NetworkError{CertificateUntrusted, err}
	case hasType[*net.DNSError](err):
		return &NetworkError{HostNotFound, err}
	case operation.Op == "dial":
		return &NetworkError{DialFailed, operation.Err}
	case hasType[tls.RecordHeaderError](err) || errors.Is(err, http.ErrSchemeMismatch):
		return &NetworkError{NotTLS, err}
	case operation.Op == "remote error" && isClientCertificateAlert(operation.Err):
		return &NetworkError{ClientCertificateRefused, operation.Err}
	case operation.Op == "remote error":
		return &NetworkError{HandshakeRefused, operation.Err}
	case isNetError && timeout.Timeout(), errors.Is(err, errStalled):
		return &NetworkError{Timeout, err}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), operation.Op == "read", operation.Op == "write":
		return &NetworkError{ConnectionLost, err}
	}
	return &NetworkError{Unclassified, err}
}

// isClientCertificateAlert compares descriptions, since crypto/tls does not export the type of a received alert.
func isClientCertificateAlert(received error) bool {
	return slices.ContainsFunc(clientCertificateAlerts, func(alert tls.AlertError) bool {
		return alert.Error() == received.Error()
	})
}

func hasType[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
