package gateway

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/secrets"
	"syrup/core/settings"
)

const (
	virtualHostPath   = "/sap/public/bc/icf/virtualhost"
	cloudTicketPath   = "/sap/bc/sec/reentrance"
	adtTicketPath     = "/sap/bc/adt/core/http/reentranceticket"
	cloudScenario     = "FTO1"
	cookieFileVersion = 1
	// cloudSessionPath and adtSessionPath redeem a ticket, and later tell an ended session from one service's refusal.
	cloudSessionPath = "/sap/opu/odata/IWFND/CATALOGSERVICE;v=2/"
	adtSessionPath   = "/sap/bc/adt/compatibility/graph"
)

var errSessionEnded error = newLogonError(problem.SignInNeeded, "The session with SAP has ended.", signInAction)

// browserSession is the secret that all cores share after a browser sign-in.
type browserSession struct {
	Version int `json:"version"`
	// SessionPath is the resource that redeemed the ticket.
	SessionPath string        `json:"sessionPath"`
	Cookies     []savedCookie `json:"cookies"`
}

type savedCookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// signInWithTicket has the browser fetch a reentrance ticket, and exchanges it for session cookies.
func (s *System) signInWithTicket(ctx context.Context, show func(address string)) error {
	current, err := s.openSession(stamp{})
	if err != nil {
		return err
	}
	uiOrigin, err := s.findUIOrigin(ctx, current)
	if err != nil {
		return err
	}
	endpoint, redirectPath, sessionPath := uiOrigin+cloudTicketPath, "/redirect", cloudSessionPath
	query := url.Values{"scenario": {cloudScenario}}
	if uiOrigin == "" {
		endpoint, redirectPath, sessionPath = s.config.URL+adtTicketPath, "/adt/redirect", adtSessionPath
		query = url.Values{"_": {strconv.FormatInt(time.Now().UnixMilli(), 10)}}
	}
	listener, err := listenForRedirect("", redirectPath)
	if err != nil {
		return err
	}
	query.Set("redirect-url", listener.redirectURL+"?state="+listener.state)
	openBrowser := func() { show(endpoint + "?" + s.completeQuery(query.Encode())) }
	err = listener.awaitRedirect(ctx, openBrowser, func(parameters url.Values) error {
		return s.redeemTicket(ctx, current, parameters.Get("reentrance-ticket"), sessionPath)
	})
	if errors.Is(err, errSignInUnfinished) {
		return fmt.Errorf("%w If the browser showed an error, ask whether the user may call %s.", err, endpoint)
	}
	return err
}

// findUIOrigin asks S/4HANA Cloud for the host at which users sign in. It is empty for a system that names none.
func (s *System) findUIOrigin(ctx context.Context, current *session) (string, error) {
	ctx, cancel := context.WithTimeout(meter.Aside(ctx), probeTimeout)
	defer cancel()
	request, err := s.newExchange(virtualHostPath)
	if err != nil {
		return "", err
	}
	result := s.send(ctx, current, request, "")
	if _, isAnswer := errors.AsType[*odata.Failure](result.err); isAnswer || result.verdict == verdictForeignLogonPage {
		return "", nil
	} else if result.err != nil {
		return "", result.err
	}
	defer result.response.Body.Close()
	var document struct {
		RelatedURLs struct{ API, UI string } `json:"relatedUrls"`
	}
	// Any other body leaves the URLs empty.
	_ = json.UnmarshalRead(io.LimitReader(result.response.Body, maxErrorBytes), &document)
	if document.RelatedURLs.UI == "" {
		return "", nil
	}
	api, apiErr := url.Parse(document.RelatedURLs.API)
	ui, uiErr := url.Parse(document.RelatedURLs.UI)
	if apiErr != nil || uiErr != nil || !s.isSafeForSignIn(api) || !s.isSafeForSignIn(ui) {
		return "", errors.New("SAP names a host for the sign-in that does not use HTTPS. Ask an administrator to check it.")
	}
	if !s.isOwnHost(api) {
		const message = "SAP serves its APIs at %.100q, and Syrup sends a ticket only to the saved address. " +
			"If that is your system, save it as the address (`syrup-mcp system add %q --host …`) and sign in again."
		return "", fmt.Errorf(message, settings.Origin(api), s.config.Name)
	}
	return settings.Origin(ui), nil
}

// isSafeForSignIn allows plain HTTP only where the saved address already uses it: on that host, or on loopback.
func (s *System) isSafeForSignIn(address *url.URL) bool {
	isLocalTest := address.Scheme == "http" && settings.IsLoopback(address) && strings.HasPrefix(s.config.URL, "http:")
	return address.Scheme == "https" && address.Host != "" || s.isOwnHost(address) || isLocalTest
}

func (s *System) newExchange(path string) (exchange, error) {
	address, err := s.buildURL(path, "")
	return exchange{address: address, header: http.Header{"Accept": {"application/json, */*;q=0.5"}}}, err
}

// redeemTicket sends the ticket once, and saves the cookies that SAP sets.
func (s *System) redeemTicket(ctx context.Context, current *session, ticket, sessionPath string) error {
	if ticket == "" {
		return errors.New("The browser returned without a ticket. Try again, or ask an administrator for access.")
	}
	request, err := s.newExchange(sessionPath)
	if err != nil {
		return err
	}
	// A ticket is base64, in which an unescaped plus sign has become a space.
	request.header.Set(ticketHeader, strings.ReplaceAll(ticket, " ", "+"))
	request.header.Set("x-sap-security-session", "create")
	request.isAttempt = true
	result := discardResponse(s.send(meter.Aside(ctx), current, request, ""))
	cookies := s.listCookies(current)
	switch {
	case result.verdict == verdictRefused:
		return errors.New("SAP refused the ticket that it issued. Check the client, and sign in again.")
	case len(filterSessionCookies(cookies)) == 0 && result.err != nil:
		return result.err
	case len(filterSessionCookies(cookies)) == 0:
		return errors.New("SAP set no session cookie. An administrator activates security sessions in SICF_SESSIONS.")
	}
	unlock, err := s.lockSignIn(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.saveBrowserSession(browserSession{SessionPath: sessionPath, Cookies: cookies})
}

// listCookies returns the cookies that hold for every service.
func (s *System) listCookies(current *session) (cookies []savedCookie) {
	address, _ := url.Parse(s.config.URL + "/sap/opu/") // Checked has parsed it.
	for _, cookie := range current.cookies.Cookies(address) {
		if !strings.EqualFold(cookie.Name, contextCookie) {
			cookies = append(cookies, savedCookie{cookie.Name, cookie.Value})
		}
	}
	return cookies
}

func filterSessionCookies(cookies []savedCookie) []savedCookie {
	return slices.DeleteFunc(slices.Clone(cookies), func(cookie savedCookie) bool {
		return !isSessionCookie(&http.Cookie{Name: cookie.Name})
	})
}

func (s *System) saveBrowserSession(saved browserSession) error {
	saved.Version = cookieFileVersion
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return s.secrets.Set(secrets.TokenKey(s.config), string(data))
}

// loadCookies fills a new session's jar from the keychain.
func (s *System) loadCookies(opened *session) error {
	data, err := s.secrets.Optional(secrets.TokenKey(s.config))
	if err != nil && !errors.Is(err, secrets.ErrNotFound) && !errors.Is(err, secrets.ErrUnreadable) {
		return err
	}
	if json.Unmarshal([]byte(data), &opened.signIn) != nil || opened.signIn.Version != cookieFileVersion {
		return errNotSignedIn
	}
	address, _ := url.Parse(s.config.URL) // Checked has parsed it.
	for _, cookie := range opened.signIn.Cookies {
		opened.cookies.SetCookies(address, []*http.Cookie{{Name: cookie.Name, Value: cookie.Value, Path: "/"}})
	}
	return nil
}

// sendWithCookies sends no secret but the session's cookies, so a refusal costs no failed logon.
func (s *System) sendWithCookies(ctx context.Context, current *session, request exchange) reply {
	result := s.send(ctx, current, request, "")
	if result.verdict != verdictRefused {
		s.shareRenewedCookies(ctx, current)
		return result
	}
	probe, err := s.newExchange(current.signIn.SessionPath)
	if err != nil {
		return reply{err: err}
	}
	result = discardResponse(s.send(meter.Aside(ctx), current, probe, ""))
	failure, isAnswer := errors.AsType[*odata.Failure](result.err)
	switch {
	case result.verdict == verdictRefused:
		s.updateBrowserSession(ctx, current, func() error { return s.secrets.Delete(secrets.TokenKey(s.config)) })
		return reply{err: errSessionEnded}
	case result.err == nil, isAnswer && failure.Status < http.StatusTooManyRequests:
		return reply{err: newServiceError("This service refuses the signed-in user (401), although the session is valid.",
			"On S/4HANA Cloud an API may take only the communication user of its arrangement.")}
	}
	return result
}

// shareRenewedCookies saves a session cookie that SAP has replaced. The other cores then open a new session.
func (s *System) shareRenewedCookies(ctx context.Context, current *session) {
	renewed := current.signIn
	renewed.Cookies = s.listCookies(current)
	isNew := func(cookie savedCookie) bool { return !slices.Contains(current.signIn.Cookies, cookie) }
	if slices.ContainsFunc(filterSessionCookies(renewed.Cookies), isNew) {
		s.updateBrowserSession(ctx, current, func() error { return s.saveBrowserSession(renewed) })
	}
}

// updateBrowserSession runs change unless another core has replaced the saved session since current was opened.
func (s *System) updateBrowserSession(ctx context.Context, current *session, change func() error) {
	unlock, err := s.lockSignIn(ctx)
	if err == nil {
		defer unlock()
		if s.readStamp().signIn == current.stamp.signIn {
			err = change()
		}
	}
	if err != nil {
		slog.Warn("The saved browser session was not updated.", "error", err)
	}
}
