package notes

import (
	"context"
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

// browserIdleTimeout is longer than requestTimeout, so no request is under way when it runs out.
const browserIdleTimeout = 2 * time.Minute

// pageFetch is a request made by the page, and its result.
type pageFetch struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Status  int               `json:"status"`
	Body    string            `json:"body"`
}

// A page that has left the portal was sent to sign in, and a redirect has no status that a script may see.
const fetchScript = `(async ({url, headers}) => {
	if (new URL(url).origin !== location.origin) return {status: 302};
	const response = await fetch(url, {headers, redirect: "manual", cache: "no-store"});
	return {status: response.status || 302, body: await response.text()};
})`

// RoundTrip makes a GET from inside the page, with the browser's cookies.
func (b *browser) RoundTrip(request *http.Request) (*http.Response, error) {
	call := pageFetch{URL: request.URL.String(), Headers: map[string]string{}}
	for name := range request.Header {
		call.Headers[name] = request.Header.Get(name)
	}
	argument, err := json.Marshal(call)
	if err != nil {
		return nil, err
	}
	tab, done := b.deriveContext(request.Context())
	defer done()
	result, err := chromedp.Run(tab,
		chromedp.Evaluate[pageFetch](fetchScript+"("+string(argument)+")", chromedp.EvalAwaitPromise))
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: result.Status,
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(result.Body)),
		Request:    request,
	}, nil
}

// browserTransport serves a session that SAP answers only inside a browser.
type browserTransport struct {
	account *Account
	session *session
}

func (t browserTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	window, err := t.account.browsers.use(t.session, func() (*browser, error) { return t.open(ctx) })
	if err != nil {
		return nil, err
	}
	response, err := window.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	tab, done := window.deriveContext(ctx)
	defer done()
	return response, window.copyCookies(tab, t.account.site, t.session.jar)
}

func (t browserTransport) open(ctx context.Context) (*browser, error) {
	window, err := t.account.startBrowser(ctx, t.session.jar, false)
	if err != nil {
		return nil, err
	}
	tab, done := window.deriveContext(ctx)
	defer done()
	// The probe's address gives a page of the portal's origin at a fraction of the start page's weight.
	if err := chromedp.Do(tab, chromedp.Navigate(t.account.site.Portal+detailRequest(probeNote, english))); err != nil {
		window.close()
		return nil, err
	}
	return window, nil
}

// browserCache holds the one hidden browser that data calls share, and closes it when idle.
type browserCache struct {
	idle time.Duration

	mu     sync.Mutex
	window *browser
	// renewed is that of the session whose cookies the browser has.
	renewed time.Time
	timer   *time.Timer
}

func (k *browserCache) use(s *session, open func() (*browser, error)) (*browser, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.window == nil || k.window.tab.Err() != nil || k.renewed.Before(s.Renewed) {
		k.replace(nil)
		window, err := open()
		if err != nil {
			return nil, err
		}
		k.replace(window)
		k.renewed = s.Renewed
	}
	k.timer.Reset(k.idle)
	return k.window, nil
}

func (k *browserCache) keep(window *browser, s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.replace(window)
	k.renewed = s.Renewed
}

func (k *browserCache) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.replace(nil)
}

func (k *browserCache) replace(window *browser) {
	if k.window != nil {
		k.timer.Stop()
		k.window.close()
	}
	if k.window = window; window != nil {
		k.timer = time.AfterFunc(k.idle, k.close)
	}
}
