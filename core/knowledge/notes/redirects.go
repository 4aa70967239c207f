package notes

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"

	"syrup/core/settings"
)

// maxHops is about twice what SAP's sign-in takes.
const maxHops = 25

// redirectChain does what a browser would on the way through SAP's sign-in, as far as that needs no scripts and no
// person.
type redirectChain struct {
	site   *Site
	client *http.Client

	// at is the address of the latest hop.
	at *url.URL
	// trace has a line for each hop, with no query, field value or cookie value in it.
	trace []string
}

// redirectStep is a request to make. One with a form is a POST.
type redirectStep struct {
	to   *url.URL
	form url.Values
	// how says what led to it.
	how string
}

// follow goes from start to a page of the portal that leads no further or, if there is save, to a file.
func (w *redirectChain) follow(ctx context.Context, start string, save func(io.Reader) error) error {
	address, err := url.Parse(start)
	if err != nil {
		return err
	}
	next := &redirectStep{to: address}
	for range maxHops {
		if next.to.Scheme != "https" || !w.site.owns(next.to.Hostname()) {
			return signInError{
				reason: fmt.Sprintf("it leads to %s, which is not one of SAP's secure hosts", settings.Origin(next.to)),
			}
		}
		if next, err = w.step(ctx, *next, save); err != nil || next == nil {
			return err
		}
	}
	return signInError{reason: fmt.Sprintf("it was not over after %d pages", maxHops)}
}

func (w *redirectChain) step(
	ctx context.Context, current redirectStep, save func(io.Reader) error,
) (next *redirectStep, err error) {
	method := http.MethodGet
	if current.form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, current.to.String(), strings.NewReader(current.form.Encode()))
	if err != nil {
		return nil, signInError{reason: "a page names an address that is not valid"}
	}
	request.Header.Set("Accept", "text/html,*/*;q=0.8")
	if current.form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Origin", settings.Origin(w.at))
	}
	w.at = current.to

	outcome := "failed"
	defer func() {
		if next != nil {
			outcome += ", " + next.how
		}
		line := fmt.Sprintf("%s %s%s: %s", method, current.to.Host, redactPath(current.to.EscapedPath()), outcome)
		w.trace = append(w.trace, line)
		slog.Debug("SAP Notes sign-in", "hop", line)
	}()
	response, err := send(w.client, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	outcome = fmt.Sprint(response.StatusCode)
	for _, cookie := range response.Cookies() {
		outcome += ", sets " + cookie.Name
	}

	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		if response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
			current.form = nil
		}
		return &redirectStep{to, current.form, "redirect"}, nil
	}
	body := bufio.NewReader(response.Body)
	if save != nil && response.StatusCode == http.StatusOK && isFile(response.Header, body) {
		return nil, save(body)
	}
	source, err := readPage(request, body)
	if err != nil {
		return nil, err
	}
	page, err := goquery.NewDocumentFromReader(bytes.NewReader(source))
	if err != nil {
		return nil, signInError{reason: current.to.Host + " shows a page that Syrup cannot read"}
	}
	atPortal := settings.Origin(current.to) == w.site.Portal
	if next := w.findNextStep(page, atPortal); next != nil {
		return next, nil
	}
	if asked := question(page); asked != "" && !atPortal {
		return nil, signInError{current.to.Host + " asks for " + asked, true}
	}
	if atPortal && save == nil && response.StatusCode == http.StatusOK {
		return nil, nil
	}
	return nil, signInError{
		reason: fmt.Sprintf("%s shows a page that Syrup does not know (HTTP %d)", current.to.Host, response.StatusCode),
	}
}

// isFile tells a download from a page. A logon page may come under any content type, but never as an attachment.
func isFile(header http.Header, body *bufio.Reader) bool {
	if strings.HasPrefix(strings.ToLower(header.Get("Content-Disposition")), "attachment") {
		return true
	}
	start, _ := body.Peek(512) // A failed read fails again for whoever reads the body.
	sniffed := http.DetectContentType(bytes.TrimPrefix(start, []byte("\ufeff")))
	return !strings.Contains(header.Get("Content-Type"), "html") && !strings.HasPrefix(sniffed, "text/html")
}

// question names what a page wants from a person, if anything.
func question(page *goquery.Document) string {
	switch {
	case page.Find(`#secondFactorForm, [name=secondFactorForm], [name=j_otpcode], [data-page*=two_factor]`).Length() > 0:
		return "a second factor"
	case page.Find(`input[type=password], input[name=j_username]`).Length() > 0:
		return "a user name and password"
	}
	return ""
}

var (
	scriptCookie = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`document\.cookie\s*=\s*["'](signature=[^"']*)["']`) })
	scriptLocation = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`\blocation(?:\.href)?\s*=\s*["']([^"']+)["']`) })
	refreshTarget = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*\d\s*;\s*url\s*=\s*['"]?([^'"]+)`) })
)

// findNextStep finds where a page would send a browser by itself. The portal's own forms are never sent.
func (w *redirectChain) findNextStep(page *goquery.Document, atPortal bool) *redirectStep {
	to := func(reference string, form url.Values, how string) *redirectStep {
		address, err := w.at.Parse(strings.TrimSpace(reference))
		if err != nil {
			return nil
		}
		return &redirectStep{address, form, how}
	}
	scripts := page.Find("script").Text()
	if target := scriptLocation().FindStringSubmatch(scripts); target != nil &&
		strings.Contains(scripts, "locationAfterLogin") {
		w.setRouterCookies(scripts)
		return to(strings.NewReplacer(`\/`, "/", `\u0026`, "&").Replace(target[1]), nil, "script")
	}

	byItself := !atPortal && question(page) == ""
	submitted := byItself && strings.Contains(scripts+page.Find("body").AttrOr("onload", ""), ".submit()")
	for _, form := range page.Find("form").EachIter() {
		fields := url.Values{}
		for _, input := range form.Find("input[type=hidden i][name]").EachIter() {
			fields.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
		}
		asksNothing := form.Find("select, input:not([type=hidden i]):not([type=submit i])").Length() == 0
		if asksNothing && strings.EqualFold(form.AttrOr("method", ""), "post") &&
			(submitted || fields.Has("SAMLResponse") || fields.Has("SAMLRequest")) {
			return to(form.AttrOr("action", ""), fields, "form")
		}
	}
	if !byItself {
		return nil
	}
	if target := page.Find("meta[name=redirect]").AttrOr("content", ""); target != "" {
		return to(target, nil, "meta")
	}
	refresh := page.Find("meta[http-equiv=refresh i]").AttrOr("content", "")
	if target := refreshTarget().FindStringSubmatch(refresh); target != nil {
		return to(target[1], nil, "meta")
	}
	return nil
}

// setRouterCookies sets the three cookies that the script of SAP's application router would.
func (w *redirectChain) setRouterCookies(script string) {
	cookies := []*http.Cookie{
		{Name: "fragmentAfterLogin", Path: "/"},
		{Name: "locationAfterLogin", Path: "/", Value: strings.ReplaceAll(url.QueryEscape(w.at.RequestURI()), "+", "%20")},
	}
	if literal := scriptCookie().FindStringSubmatch(script); literal != nil {
		if signature, err := http.ParseSetCookie(literal[1]); err == nil {
			cookies = append(cookies, signature)
		}
	}
	w.client.Jar.SetCookies(w.at, cookies)
}

// redactPath hides the parts of a path that may be a key or a session's ID.
func redactPath(path string) string {
	const longestWord = 20
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segments[i], _, _ = strings.Cut(segment, ";"); len(segments[i]) > longestWord {
			segments[i] = "…"
		}
	}
	return strings.Join(segments, "/")
}
