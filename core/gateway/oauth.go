package gateway

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"syrup/core/meter"
	"syrup/core/problem"
	"syrup/core/secrets"
	"syrup/core/settings"
)

const tokenTimeout = 20 * time.Second

type tokenRequest func(context.Context) (*oauth2.Token, error)

// tokenSource supplies OAuth access tokens. A client's own stay in memory; a person's are shared through the keychain.
type tokenSource struct {
	system  *System
	config  oauth2.Config
	address *url.URL
	client  *http.Client

	lock  semaphore
	token *oauth2.Token
}

func (s *System) newTokenSource(secret string) (*tokenSource, error) {
	address, err := url.Parse(s.config.TokenURL)
	if err != nil {
		return nil, err
	}
	options, err := s.buildClientOptions(s.isOwnHost(address))
	if err != nil {
		return nil, err
	}
	client, err := newClient(options)
	if err != nil {
		return nil, err
	}
	// The library would find the style by trial, at the price of a failed logon.
	style := oauth2.AuthStyleInParams
	if secret != "" && !strings.ContainsAny(s.config.User+secret, "+%") && !strings.Contains(s.config.User, ":") {
		style = oauth2.AuthStyleInHeader
		client.Transport = unescapedBasic{client.Transport, s.config.User, secret}
	}
	return &tokenSource{system: s, address: address, client: client, lock: make(semaphore, 1), config: oauth2.Config{
		ClientID:     s.config.User,
		ClientSecret: secret,
		Scopes:       strings.Fields(s.config.Scope),
		Endpoint:     oauth2.Endpoint{AuthURL: s.config.AuthorizeURL, TokenURL: s.config.TokenURL, AuthStyle: style},
	}}, nil
}

// unescapedBasic sends client credentials as they are. Some servers do not undo the library's
// escaping of ! | $ and =, which fill BTP's keys; those that do are indifferent unless there is a + or %.
type unescapedBasic struct {
	base       http.RoundTripper
	id, secret string
}

func (t unescapedBasic) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.SetBasicAuth(t.id, t.secret)
	return t.base.RoundTrip(request)
}

// getToken returns a valid token other than the rejected one, and whether it was issued just now.
func (t *tokenSource) getToken(ctx context.Context, rejected string) (token string, fresh bool, err error) {
	if err := t.lock.acquire(ctx); err != nil {
		return "", false, err
	}
	defer t.lock.release()
	if t.token.Valid() && t.token.AccessToken != rejected {
		return t.token.AccessToken, false, nil
	}
	if t.system.config.Logon == settings.LogonAuthorizationCode {
		t.token, fresh, err = t.getSharedToken(ctx, rejected)
	} else {
		own := clientcredentials.Config{
			ClientID:     t.config.ClientID,
			ClientSecret: t.config.ClientSecret,
			TokenURL:     t.config.Endpoint.TokenURL,
			Scopes:       t.config.Scopes,
			AuthStyle:    t.config.Endpoint.AuthStyle,
		}
		t.token, err = t.requestToken(ctx, own.Token)
		fresh = true
	}
	if err != nil {
		return "", false, err
	}
	return t.token.AccessToken, fresh, nil
}

// getSharedToken refreshes under a lock, and only if no other core has: a refresh token may be single-use.
func (t *tokenSource) getSharedToken(
	ctx context.Context,
	rejected string,
) (token *oauth2.Token, fresh bool, err error) {
	unlock, err := t.system.lockSignIn(ctx)
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	saved, err := t.system.secrets.Get(secrets.TokenKey(t.system.config))
	if err != nil && !errors.Is(err, secrets.ErrNotFound) && !errors.Is(err, secrets.ErrUnreadable) {
		return nil, false, err
	}
	token = &oauth2.Token{}
	if json.Unmarshal([]byte(saved), token) == nil && token.Valid() && token.AccessToken != rejected {
		return token, false, nil
	}
	if token.AccessToken == "" {
		return nil, false, errNotSignedIn
	}
	if token.RefreshToken == "" {
		// As a refusal it is remembered, and so shows in the status.
		return nil, false, newLogonError(problem.LogonRefused, "The sign-in has expired.", "")
	}
	// Once asked for, the new tokens must be saved even if the call is cancelled.
	token, err = t.requestToken(context.WithoutCancel(ctx), func(ctx context.Context) (*oauth2.Token, error) {
		return t.config.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
	})
	if err != nil {
		return nil, false, err
	}
	return token, true, t.saveToken(token)
}

func (t *tokenSource) saveToken(token *oauth2.Token) error {
	data, err := json.Marshal(token)
	if err != nil {
		return err
	}
	return t.system.secrets.Set(secrets.TokenKey(t.system.config), string(data))
}

// requestToken asks the token server. Its errors leave out the server's body, which may repeat a secret.
func (t *tokenSource) requestToken(ctx context.Context, ask tokenRequest) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(meter.Aside(ctx), tokenTimeout)
	defer cancel()
	token, err := ask(context.WithValue(ctx, oauth2.HTTPClient, t.client))
	if err == nil {
		return token, nil
	}
	if _, unsent := errors.AsType[*url.Error](err); unsent {
		err = t.system.explainNetworkError(ctx, t.address, err)
		if problem.KindOf(err) == problem.CertificateUntrusted && !t.system.isOwnHost(t.address) {
			// A pin holds for the system's own host only.
			untrusted, _ := errors.AsType[*problem.Error](err)
			untrusted.Action = "add the CA file of the token server"
		}
		return nil, err
	}
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return nil, &problem.Error{
			Kind:   problem.Configuration,
			Cause:  "The token server's answer holds no token.",
			Action: "check the token URL",
		}
	}
	status := answer.Response.StatusCode
	if status == http.StatusUnauthorized || status < http.StatusTooManyRequests && answer.ErrorCode != "" {
		cause := fmt.Sprintf("The token server refused the logon (%.40q).", cmp.Or(answer.ErrorCode, http.StatusText(status)))
		return nil, newLogonError(problem.LogonRefused, cause, "")
	}
	return nil, &problem.Error{
		Kind:   problem.Unreachable,
		Cause:  fmt.Sprintf("The token server answered %d %s.", status, http.StatusText(status)),
		Action: "check the token URL, or try again later",
	}
}

// signInWithOAuth runs the authorization code flow with PKCE.
func (s *System) signInWithOAuth(ctx context.Context, show func(address string)) error {
	secret, err := s.readSecret()
	if err != nil {
		return err
	}
	source, err := s.newTokenSource(secret)
	if err != nil {
		return err
	}
	listener, err := listenForRedirect(s.config.RedirectURL, "/callback")
	if err != nil {
		return err
	}
	source.config.RedirectURL = listener.redirectURL
	verifier := oauth2.GenerateVerifier()
	openBrowser := func() { show(source.config.AuthCodeURL(listener.state, oauth2.S256ChallengeOption(verifier))) }
	err = listener.awaitRedirect(ctx, openBrowser, func(parameters url.Values) error {
		return source.redeemCode(ctx, parameters, verifier)
	})
	if errors.Is(err, errSignInUnfinished) {
		const message = "%w If the browser showed an error, ask whether the OAuth client allows the redirect URL %s."
		return fmt.Errorf(message, err, listener.redirectURL)
	}
	return err
}

// redeemCode exchanges the code that the browser brought back.
func (t *tokenSource) redeemCode(ctx context.Context, parameters url.Values, verifier string) error {
	code := parameters.Get("code")
	if code == "" {
		reason := strings.TrimSpace(parameters.Get("error") + " " + parameters.Get("error_description"))
		return fmt.Errorf("The sign-in was refused (%.200q). Try again, or ask an administrator for access.", reason)
	}
	token, err := t.requestToken(ctx, func(ctx context.Context) (*oauth2.Token, error) {
		return t.config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	})
	if err != nil {
		return err
	}
	unlock, err := t.system.lockSignIn(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := t.saveToken(token); err != nil {
		return err
	}
	return t.system.guard.allowOneAttempt(t.system.identifyCredentials(t.system.readStamp()))
}
