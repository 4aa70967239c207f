// Package problem holds the typed error for whatever keeps Syrup from reading an SAP system.
package problem

import (
	"errors"
	"strings"
)

// Kind classifies a problem by what has to change. The values are stored and printed as JSON.
type Kind string

// The kinds. None is the kind of nil, and of an error that says nothing about the connection.
const (
	None Kind = ""
	// Configuration is a missing system, or an invalid value or file in its settings.
	Configuration Kind = "configuration"
	// Keychain is a keychain that is locked, missing or does not answer.
	Keychain Kind = "keychain"
	// CredentialsMissing is a password, key or Kerberos ticket that is not available.
	CredentialsMissing Kind = "credentials-missing"
	// Unreachable is a failure of DNS, the connection or a front end, or a timeout of the server.
	Unreachable Kind = "unreachable"
	// Proxy is a proxy that cannot be reached, or that refuses the request.
	Proxy Kind = "proxy"
	// CertificateUntrusted is a server certificate that failed verification.
	CertificateUntrusted Kind = "certificate-untrusted"
	// CertificateChanged is a server certificate other than the pinned one.
	CertificateChanged Kind = "certificate-changed"
	// RSAKeyExchange is a server that offers only RSA key exchange, which the system does not allow.
	RSAKeyExchange Kind = "rsa-key-exchange"
	// TLS is any other failed handshake.
	TLS Kind = "tls"
	// LogonRefused means that SAP refused the credentials, or that the lock guard will not send them again.
	LogonRefused Kind = "logon-refused"
	// SingleSignOnRequired is a system that takes no password.
	SingleSignOnRequired Kind = "single-sign-on-required"
	// SignInNeeded means that the user has to sign in with a browser.
	SignInNeeded Kind = "sign-in-needed"
	// ServiceRefused is one service that refuses a logon which others accept. The connection works.
	ServiceRefused Kind = "service-refused"
)

// Error is a problem with its cause and its fix.
type Error struct {
	Kind Kind
	// Cause is one or more sentences.
	Cause string
	// Action is what the user must do, as an imperative clause in lower case with no full stop. It may be empty.
	Action string
	// Advice is further sentences, which read the same for a model and for the user. It may be empty.
	Advice string
	Err    error
}

// Error addresses a model, which passes the action on to the user.
func (e *Error) Error() string { return joinSentences(e.Cause, e.FixForModel()) }

func (e *Error) Unwrap() error { return e.Err }

// FixForModel returns the action and the advice as a model reads them.
func (e *Error) FixForModel() string { return e.formatFix("The user must ") }

// FixForUser returns the action and the advice as the user reads them.
func (e *Error) FixForUser() string { return e.formatFix("Please ") }

func (e *Error) formatFix(prefix string) string {
	if e.Action == "" {
		return e.Advice
	}
	return joinSentences(prefix+e.Action+".", e.Advice)
}

func joinSentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// KindOf returns the kind of the first Error in err's chain, or None.
func KindOf(err error) Kind {
	if found, ok := errors.AsType[*Error](err); ok {
		return found.Kind
	}
	return None
}

// Wrap gives an untyped error a kind, and keeps its text. It returns nil and typed errors unchanged.
func Wrap(kind Kind, err error) error {
	if err == nil || KindOf(err) != None {
		return err
	}
	return &Error{Kind: kind, Cause: err.Error(), Err: err}
}
