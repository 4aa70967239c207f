package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"syrup/core/files"
	"syrup/core/problem"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// session is one set of credentials with the connections and cookies that came of them.
type session struct {
	stamp   stamp
	client  *http.Client
	cookies *cookieJar
	secret  string
	// tokens is nil without OAuth.
	tokens *tokenSource
	// signIn is the browser sign-in that the session was opened from.
	signIn browserSession
}

// stamp changes when anything that a session was made from does. It is read without the keychain.
type stamp struct {
	// credentials identifies them to the lock guard, unless the password comes from the environment.
	credentials           string
	signIn, proxy, caFile string
}

func (s *System) readStamp() stamp {
	if s.InProcess() {
		return stamp{}
	}
	current := stamp{caFile: formatFileStamp(s.config.CAFile)}
	if s.password == "" {
		current.credentials = s.secrets.Revision(secrets.SystemKey(s.config)) + formatFileStamp(s.config.CertificateFile)
	}
	if s.config.Logon.NeedsSignIn() {
		current.signIn = s.secrets.Revision(secrets.TokenKey(s.config))
	}
	if strings.Contains(s.config.Proxy, "@") {
		current.proxy = s.secrets.Revision(secrets.ProxyKey(s.config.Proxy))
	}
	return current
}

func formatFileStamp(path string) string {
	if path == "" {
		return ""
	}
	return " " + files.ReadStamp(path).String()
}

func (s *System) identifyCredentials(current stamp) credentials {
	return credentials{revision: current.credentials, password: s.password}
}

// getSession reads the keychain only for the first request, and after a change.
func (s *System) getSession(ctx context.Context) (*session, error) {
	now := s.readStamp()
	if current := s.session.Load(); current != nil && current.stamp == now {
		return current, nil
	}
	if err := s.opening.acquire(ctx); err != nil {
		return nil, err
	}
	defer s.opening.release()
	if current := s.session.Load(); current != nil && current.stamp == now {
		return current, nil
	}
	opened, err := s.openSession(now)
	if err == nil && s.config.Logon == settings.LogonBrowser {
		err = s.loadCookies(opened)
	}
	if err != nil {
		return nil, problem.Wrap(problem.Configuration, err)
	}
	s.session.Store(opened)
	return opened, nil
}

func (s *System) openSession(now stamp) (*session, error) {
	opened := &session{stamp: now, cookies: newCookieJar()}
	var err error
	if s.InProcess() {
		opened.client, err = newClient(web.Options{Transport: s.transport})
		return opened, err
	}
	options, err := s.buildClientOptions(true)
	if err != nil {
		return nil, err
	}
	if opened.secret, err = s.readSecret(); err != nil {
		return nil, err
	}
	switch s.config.Logon {
	case settings.LogonCertificate:
		identity, err := web.LoadIdentity(s.config.CertificateFile, opened.secret)
		if err != nil {
			return nil, err
		}
		// Offered whichever authorities the server names: its list is often incomplete.
		options.TLS.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &identity, nil
		}
	case settings.LogonClientCredentials, settings.LogonAuthorizationCode:
		if opened.tokens, err = s.newTokenSource(opened.secret); err != nil {
			return nil, err
		}
	}
	options.Jar = opened.cookies
	opened.client, err = newClient(options)
	return opened, err
}

// newClient follows no redirect, since each would carry credentials unchecked.
func newClient(options web.Options) (*http.Client, error) {
	client, err := web.NewClient(options)
	if err == nil {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client, err
}

func (s *System) readSecret() (string, error) {
	key, logon := secrets.SystemKey(s.config), s.config.Method()
	if s.password != "" || !logon.HasSecret() {
		return s.password, nil
	}
	read := s.secrets.Optional
	if logon.NeedsSecret() {
		read = s.secrets.Get
	}
	secret, err := read(key)
	switch {
	case err != nil && s.config.Name == settings.EnvironmentName:
		return "", &problem.Error{
			Kind:   problem.CredentialsMissing,
			Cause:  "SAP_HOST is set without SAP_PASS, and no password is saved for this host, client and user.",
			Action: "set SAP_PASS",
		}
	case errors.Is(err, secrets.ErrNotFound):
		return "", &problem.Error{
			Kind:   problem.CredentialsMissing,
			Cause:  fmt.Sprintf("No %s is saved for this host, client and user.", logon.SecretName()),
			Action: "enter it in the Syrup app, or run `syrup-mcp system add`",
		}
	}
	return secret, err
}

// buildClientOptions returns the proxy and the trust that reach a server.
// The pin and the RSA ciphers hold for the system's own host only.
func (s *System) buildClientOptions(isOwnHost bool) (options web.Options, err error) {
	options.TLS = &tls.Config{}
	if options.Proxy, err = s.secrets.ProxyURL(s.config.Proxy); err != nil {
		return web.Options{}, err
	}
	if s.config.CAFile != "" {
		if options.TLS.RootCAs, err = web.LoadAuthorities(s.config.CAFile); err != nil {
			return web.Options{}, err
		}
	}
	if s.config.AllowRSAKeyExchange && isOwnHost {
		options.TLS.CipherSuites = web.ListCipherSuitesWithRSA()
	}
	if pin := s.config.PinnedSHA256; pin != "" && isOwnHost {
		// The check is replaced, not skipped: exactly one certificate passes.
		options.TLS.InsecureSkipVerify = true
		options.TLS.VerifyConnection = func(state tls.ConnectionState) error {
			if web.Describe(state.PeerCertificates[0]).SHA256 != pin {
				return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: errNotPinned}
			}
			return nil
		}
	}
	return options, nil
}
