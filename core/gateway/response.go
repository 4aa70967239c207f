package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/tokens"
	"syrup/core/web"
)

const (
	maxErrorBytes    = 64 << 10
	maxCodeTokens    = 24
	maxMessageTokens = 54
	// minSecretBytes keeps a very short password from redacting parts of SAP's words.
	minSecretBytes = 4
	// maxRetryWait leaves a call time to answer; a longer Retry-After is passed on to the user.
	maxRetryWait = 10 * time.Second

	samlHeader    = "X-SAP-SAML2"
	errorIDHeader = "sap-err-id"
)

// errContextEnded is SAP's answer to the sap-contextid cookie of a stateful session that has timed out.
var errContextEnded = errors.New("SAP's session has ended (ICMENOSESSION). Try again.")

// checkResponse returns the response if it holds data or a redirect, and otherwise an error that says what it holds.
func checkResponse(response *http.Response, address *url.URL, secrets ...string) reply {
	status := response.StatusCode
	if target := findRedirect(response); target != nil {
		return checkRedirect(response, target)
	}
	switch {
	case status == http.StatusUnauthorized:
		return checkChallenge(response.Header)
	case strings.EqualFold(response.Header.Get(errorIDHeader), "ICFLOGONREQUIRED"):
		return newLogonPageReply()
	case status == http.StatusNoContent, status == http.StatusNotModified:
		return reply{response: response, verdict: verdictAccepted}
	}
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	start, isData := peekBody(response, contentType)
	if isData {
		return reply{response: response, verdict: verdictAccepted}
	}
	page := strings.ToLower(string(start))
	mayBeLogonPage := (status == http.StatusOK || status == http.StatusForbidden) && isPage(start, contentType)
	switch {
	case mayBeLogonPage && containsAny(page, "samlrequest", "sap-system-login", "/bc/ur/login", "oauth/authorize"):
		return newLogonPageReply()
	case mayBeLogonPage && isLogonForm(page):
		return newForeignLogonPageReply()
	case status == http.StatusOK && strings.HasSuffix(address.Path, "/$value"):
		// An attachment may be a web page.
		return reply{response: response, verdict: verdictAccepted}
	case status == http.StatusBadRequest && isContextEnded(response.Header, page):
		return reply{err: &web.TransientError{Err: errContextEnded, RetryAfter: new(time.Duration(0))}}
	}

	failure := readFailure(status, start, contentType, secrets)
	result := reply{err: failure, verdict: classifyFailure(failure, response)}
	switch status {
	case http.StatusOK:
		failure.Fix = "That is a web page, not data. The user must check the system's address and proxy."
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		result.err = markTransient(failure, response.Header)
	}
	return result
}

// peekBody returns the start of a body that is not data, and leaves the whole body readable.
func peekBody(response *http.Response, contentType string) (start []byte, isData bool) {
	isOK := response.StatusCode == http.StatusOK
	body := bufio.NewReaderSize(response.Body, 16)
	if isOK && strings.Contains(contentType, "json") {
		if first, _ := body.Peek(1); string(first) != "<" {
			response.Body = peekedBody{body, response.Body}
			return nil, true
		}
	}
	// A body that fails here fails again for its reader.
	body = bufio.NewReaderSize(body, maxErrorBytes)
	response.Body = peekedBody{body, response.Body}
	if isOK {
		if start, _ := body.Peek(512); !isPage(start, contentType) {
			return nil, true
		}
	}
	start, _ = body.Peek(maxErrorBytes)
	return start, false
}

// classifyFailure tells Gateway's errors, which follow a successful logon, from those of ICF and of front ends.
func classifyFailure(failure *odata.Failure, response *http.Response) verdict {
	// Gateway's codes are a message class and a number, or a GUID.
	isGatewayCode := strings.Contains(failure.Code, "/") || len(failure.Code) == 32
	hasVersion := response.Header.Get("DataServiceVersion")+response.Header.Get("OData-Version") != ""
	switch {
	case isGatewayCode, hasVersion && failure.Code != "":
		return verdictAccepted
	case containsAny(failure.Message, "blocked by UCON", "Service cannot be reached"):
		return verdictNotChecked
	}
	return verdictUnknown
}

func checkChallenge(header http.Header) reply {
	if web.OffersScheme(header, "WWW-Authenticate", "Negotiate") &&
		!web.OffersScheme(header, "WWW-Authenticate", "Basic") {
		const cause = "SAP offers only single sign-on with Kerberos (Negotiate)."
		return reply{err: newLogonError(problem.SingleSignOnRequired, cause, singleSignOnAction), verdict: verdictRefused}
	}
	return newRefusedReply("SAP refused the logon.")
}

func findRedirect(response *http.Response) *url.URL {
	if response.StatusCode/100 != 3 || response.StatusCode == http.StatusNotModified {
		return nil
	}
	target, _ := response.Location()
	return target
}

func checkRedirect(response *http.Response, target *url.URL) reply {
	query, path := target.Query(), strings.ToLower(target.Path)
	isLogonPath := !strings.Contains(path, "/sap/opu/") && containsAny(path, "login", "logon", "saml2", "authorize")
	switch {
	case query.Has("SAMLRequest"), query.Has("response_type"), isLogonPath && strings.Contains(path, "/sap/"):
		return newRefusedReply("SAP redirected to a logon page: it refused the logon, or demands single sign-on.")
	case isLogonPath:
		return newForeignLogonPageReply()
	}
	return reply{response: response}
}

func newRefusedReply(cause string) reply {
	return reply{err: newLogonError(problem.LogonRefused, cause, ""), verdict: verdictRefused}
}

func newLogonPageReply() reply {
	return newRefusedReply(
		"SAP answered with a logon page instead of data: it refused the logon, or demands single sign-on.",
	)
}

func newForeignLogonPageReply() reply {
	return reply{verdict: verdictForeignLogonPage, err: &problem.Error{
		Kind:   problem.Unreachable,
		Cause:  "A logon page that is not SAP's answered, as on a hotel's network or behind an access gateway.",
		Action: "open the system's address in a browser, sign in to the network, and try again",
	}}
}

// isPage goes by the content where it can, as proxies and mock servers label bodies carelessly.
func isPage(start []byte, contentType string) bool {
	start = bytes.ToLower(bytes.TrimLeft(start[:min(len(start), 512)], "\uFEFF \t\r\n"))
	if bytes.HasPrefix(start, []byte("<")) && containsAny(string(start), "<html", "<!doctype html") {
		return true
	}
	isData := bytes.HasPrefix(start, []byte("{")) || bytes.Contains(start, []byte("edmx"))
	return strings.Contains(contentType, "html") && !isData
}

func isLogonForm(page string) bool {
	return containsAny(page, `type="password"`, "type='password'", "type=password",
		"<title>logon", "<title>login", "<title>anmeldung")
}

func isContextEnded(header http.Header, page string) bool {
	return strings.EqualFold(header.Get(errorIDHeader), "ICMENOSESSION") ||
		containsAny(page, "icmenosession", "session timed out", "session not found")
}

// markTransient marks a 429, and a 503 with a Retry-After, unless the delay exceeds maxRetryWait.
func markTransient(failure *odata.Failure, header http.Header) error {
	delay := web.ParseRetryAfter(header)
	switch {
	case delay == nil && failure.Status != http.StatusTooManyRequests:
		return failure
	case delay != nil && *delay > maxRetryWait:
		failure.Fix = fmt.Sprintf("The system is busy or in maintenance. Try again in %s.", delay.Round(time.Second))
		return failure
	}
	return &web.TransientError{Err: failure, RetryAfter: delay}
}

// readFailure redacts the secrets, since API proxies echo what they were sent, and leaves room for the advice.
func readFailure(status int, body []byte, contentType string, secrets []string) *odata.Failure {
	if isPage(body, contentType) {
		encoding, _, _ := charset.DetermineEncoding(body, contentType)
		body, _ = encoding.NewDecoder().Bytes(body)
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) < minSecretBytes {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1], html.EscapeString(secret), url.QueryEscape(secret)} {
			pairs = append(pairs, form, "***")
		}
	}
	// Before decoding, as the message is then cut short; and after it, as there are more ways to escape.
	redactSecrets := strings.NewReplacer(pairs...).Replace
	failure := odata.ReadFailure(status, []byte(redactSecrets(strings.ToValidUTF8(string(body), "?"))))
	failure.Code = tokens.Clip(redactSecrets(failure.Code), maxCodeTokens)
	failure.Message = tokens.Clip(redactSecrets(failure.Message), maxMessageTokens)
	return failure
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

type peekedBody struct {
	io.Reader
	io.Closer
}
