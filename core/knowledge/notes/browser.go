package notes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"syrup/core/settings"
	"syrup/core/tokens"
)

// browserFailure is a browser that is missing or will not start.
type browserFailure struct{ error }

// browser is a Chrome or Edge that Syrup started. It is driven through a pipe, so no other program can reach it,
// and it ends when the pipe does. Its profile is temporary and its window private, so its cookies stay off the disk.
type browser struct {
	// tab ends when the browser does.
	tab context.Context
	// close returns once the process is gone.
	close func()
}

func findBrowser() (string, error) {
	candidates := []string{"google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser"}
	switch runtime.GOOS {
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			// Clients strip the environment, so the usual directories are named too.
			for _, directory := range []string{
				os.Getenv("ProgramFiles"), os.Getenv("LocalAppData"), `C:\Program Files`, `C:\Program Files (x86)`,
			} {
				candidates = append(candidates, filepath.Join(directory, program))
			}
		}
	case "darwin":
		for _, name := range []string{"Google Chrome", "Microsoft Edge", "Chromium"} {
			program := filepath.Join("/Applications", name+".app", "Contents/MacOS", name)
			candidates = append(candidates, program, filepath.Join(os.Getenv("HOME"), program))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", browserFailure{
		errors.New("SAP Notes needs a browser for this, and neither Chrome nor Edge was found. The user must install one."),
	}
}

// browserOptions leave the sandbox on; chromedp turns it off for root, who cannot start a browser otherwise.
func (a *Account) browserOptions(program string, visible bool) []chromedp.ExecAllocatorOption {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SAP_") || strings.HasPrefix(variable, "PFX_") ||
			strings.HasPrefix(variable, "SYRUP_")
	})
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.NoInheritEnv, chromedp.Env(environment...),
		chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck, chromedp.Flag("password-store", "basic"),
	}
	for _, flag := range []string{
		"incognito", "use-mock-keychain", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-quic", "disable-breakpad",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if visible {
		options = append(options, chromedp.VisibleWindow, chromedp.Flag("start-maximized", false),
			chromedp.WindowSize(900, 800))
	} else {
		options = append(options, chromedp.Headless, chromedp.Flag("disable-gpu", true))
	}
	// A proxy's password must not be on a command line. A visible browser asks for it.
	if a.config.Proxy == settings.ProxyDirect {
		options = append(options, chromedp.Flag("no-proxy-server", true))
	} else if proxy, err := settings.ParseProxy(a.config.Proxy); err == nil {
		options = append(options, chromedp.ProxyServer(strings.TrimSuffix(proxy.Scheme, "h")+"://"+proxy.Host))
	}
	for name, value := range a.site.BrowserFlags {
		options = append(options, chromedp.Flag(name, value))
	}
	return options
}

// startBrowser returns a browser on a blank page, holding the cookies. It outlives ctx, but not the Account.
func (a *Account) startBrowser(ctx context.Context, cookies *jar, visible bool) (*browser, error) {
	program, err := findBrowser()
	if err != nil {
		return nil, err
	}
	allocator, stop := chromedp.NewExecAllocator(a.life, a.browserOptions(program, visible)...)
	// chromedp's messages may quote the protocol's, cookies and all.
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	b := &browser{tab, func() { closeTab(); stop() }}

	starting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	defer context.AfterFunc(starting, stop)()
	if err := chromedp.Do(tab); err != nil {
		b.close()
		if errors.Is(err, chromedp.ErrNoDisplay) {
			return nil, browserFailure{
				errors.New("The sign-in to SAP Notes needs a browser window, and there is no display. " +
					"The user must sign in from a desktop, or set up an SAP Passport."),
			}
		}
		return nil, browserFailure{
			fmt.Errorf("%s did not start under Syrup's control; a company policy may forbid remote debugging (%s).",
				filepath.Base(program), tokens.Clip(err.Error(), 60)),
		}
	}
	b.setCookies(cookies)
	return b, nil
}

// deriveContext returns the tab's context for as long as ctx lasts.
func (b *browser) deriveContext(ctx context.Context) (context.Context, context.CancelFunc) {
	tab, cancel := context.WithCancel(b.tab)
	stop := context.AfterFunc(ctx, cancel)
	return tab, func() { stop(); cancel() }
}

func (b *browser) setCookies(cookies *jar) {
	for _, entry := range cookies.entries() {
		_, cookie, valid := entry.parse()
		if !valid {
			continue
		}
		params := network.SetCookieParams{
			URL: entry.From, Name: cookie.Name, Value: cookie.Value, Domain: cookie.Domain, Path: cookie.Path,
			Secure: new(true), HTTPOnly: new(cookie.HttpOnly), SameSite: network.CookieSameSiteNone,
		}
		if cookie.Quoted {
			params.Value = `"` + cookie.Value + `"`
		}
		if cookie.MaxAge < 0 {
			params.Expires = 1
		} else if !cookie.Expires.IsZero() {
			params.Expires = cdp.TimeSinceEpoch(max(cookie.Expires.Unix(), 1))
		}
		// The browser turns down what the jar did, such as a cookie for another's domain.
		if _, err := chromedp.Call(b.tab, network.SetCookie, params); err != nil {
			slog.Debug("The browser did not take a cookie", "name", cookie.Name)
		}
	}
}

// copyCookies replaces the jar's cookies by those that the browser has for the portal and the identity host.
func (b *browser) copyCookies(tab context.Context, site *Site, cookies *jar) error {
	// Storage.getCookies would list all, but not those of a private window.
	held, err := chromedp.Call(tab, network.GetCookies, network.GetCookiesParams{
		URLs: []string{site.Portal + detailPath, site.Portal + searchPath, site.Identity + identityPath},
	})
	if err != nil {
		return err
	}
	var record []setCookie
	for _, c := range held.Cookies {
		host, coversDomain := strings.CutPrefix(c.Domain, ".")
		cookie, err := http.ParseSetCookie(c.Name + "=" + c.Value)
		if err != nil {
			continue
		}
		cookie.Path, cookie.Secure, cookie.HttpOnly = c.Path, c.Secure, c.HTTPOnly
		if coversDomain {
			cookie.Domain = host
		}
		if !c.Session {
			cookie.Expires = time.Unix(int64(c.Expires), 0)
		}
		record = append(record, setCookie{"https://" + host, cookie.String()})
	}
	slices.SortFunc(record, func(a, b setCookie) int { return strings.Compare(a.From+a.Header, b.From+b.Header) })
	cookies.replace(record)
	return nil
}

// relay makes the browser's requests to the identity host for it, since a browser cannot be handed a certificate file.
func (b *browser) relay(ctx, tab context.Context, identity string, client *http.Client) error {
	paused := chromedp.Events(tab, fetch.RequestPaused)
	go func() {
		for event, err := range paused {
			if err != nil {
				return
			}
			go func() {
				if answer, err := forwardRequest(ctx, client, event); err != nil {
					_, _ = chromedp.Call(tab, fetch.FailRequest,
						fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonConnectionFailed})
				} else {
					_, _ = chromedp.Call(tab, fetch.FulfillRequest, answer) // The page may have moved on.
				}
			}()
		}
	}()
	_, err := chromedp.Call(tab, fetch.Enable,
		fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: identity + "/*"}}})
	return err
}

func forwardRequest(
	ctx context.Context, client *http.Client, event fetch.EventRequestPaused,
) (answer fetch.FulfillRequestParams, err error) {
	var body []byte
	for _, entry := range event.Request.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	request, err := http.NewRequestWithContext(ctx, event.Request.Method, event.Request.URL, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	for name, value := range event.Request.Headers {
		request.Header.Set(name, fmt.Sprint(value))
	}
	// Go unpacks only what it asked for itself.
	request.Header.Del("Accept-Encoding")
	response, err := client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	answer = fetch.FulfillRequestParams{RequestID: event.RequestID, ResponseCode: int64(response.StatusCode)}
	for name, values := range response.Header {
		for _, value := range values {
			answer.ResponseHeaders = append(answer.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	answer.Body, err = io.ReadAll(response.Body)
	return answer, err
}
