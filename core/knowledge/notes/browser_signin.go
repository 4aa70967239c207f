package notes

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"syrup/core/meter"
)

const (
	// hiddenLimit is how long a browser that nobody sees gets to find its way in.
	hiddenLimit = time.Minute
	// questionLimit is how long it may show an input field; some pages move on from one by themselves.
	questionLimit = 3 * time.Second

	pagePoll  = 200 * time.Millisecond
	probePoll = 3 * time.Second
)

// pageState is what the browser shows.
type pageState struct {
	Origin string `json:"origin"`
	// Loaded tells one page from the next.
	Loaded float64 `json:"loaded"`
	Asks   bool    `json:"asks"`
}

const pageStateScript = `({origin: location.origin, loaded: performance.timeOrigin,
	asks: [...document.querySelectorAll("input")].some(i => /^(text|email|password|tel|number)$/.test(i.type) && i.offsetParent !== null)})`

// signInWithBrowser returns a browser that has read a note, with its cookies copied to fresh.
func (a *Account) signInWithBrowser(
	ctx context.Context, fresh *session, passport http.RoundTripper, visible bool,
) (*browser, error) {
	window, err := a.startBrowser(ctx, fresh.jar, visible)
	if err != nil {
		return nil, err
	}
	limit := hiddenLimit
	if visible {
		limit = signInLimit
		meter.From(ctx).Progress("Finish signing in to SAP in the browser window", 0, 0)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err = a.enter(ctx, window, fresh, passport, visible); err == nil {
		return window, nil
	}
	closedByUser := window.tab.Err() != nil && a.life.Err() == nil
	window.close()
	switch _, explained := errors.AsType[signInError](err); {
	case explained:
	case closedByUser:
		err = signInError{reason: "the browser was closed before it was finished"}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = signInError{reason: "the browser did not get through in time"}
	}
	return nil, err
}

func (a *Account) enter(
	ctx context.Context, window *browser, fresh *session, passport http.RoundTripper, visible bool,
) error {
	tab, done := window.deriveContext(ctx)
	defer done()
	if passport != nil {
		if err := window.relay(ctx, tab, a.site.Identity, a.client(nil, passport)); err != nil {
			return err
		}
	}
	closed, err := chromedp.Detached(tab)
	if err != nil {
		return err
	}
	navigation, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: a.site.Portal + startPath})
	if err != nil {
		return err
	}
	// In a window the user sees the fault, and may mend it.
	if navigation.ErrorText != "" && !visible {
		return signInError{reason: "the browser could not open SAP for Me (" + navigation.ErrorText + ")"}
	}

	client := a.client(nil, window)
	var last pageState
	var shown, probed time.Time
	for poll := time.Tick(pagePoll); ; {
		select {
		case <-poll:
		case <-closed:
			return signInError{reason: "the browser was closed before it was finished"}
		case <-tab.Done():
			return tab.Err()
		}
		state, err := chromedp.Run(tab, chromedp.Evaluate[pageState](pageStateScript))
		if err != nil {
			continue // It is between two pages.
		}
		if state != last {
			last, shown, probed = state, time.Now(), time.Time{}
		}
		if state.Origin == a.site.Portal && time.Since(probed) > probePoll {
			probed = time.Now()
			if _, err := a.readJSON(ctx, client, detailRequest(probeNote, english), nil); err == nil {
				return window.copyCookies(tab, a.site, fresh.jar)
			}
		}
		if state.Origin != a.site.Portal && state.Asks && !visible && time.Since(shown) > questionLimit {
			return signInError{state.Origin + " asks for a password or a code", true}
		}
	}
}
