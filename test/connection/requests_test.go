package connection

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"syrup/core/gateway"
	"syrup/core/odata"
	"syrup/test/internal/harness"
)

func TestRequestsShareASessionAndAConnection(t *testing.T) {
	seen := make(chan *http.Request, 2)
	sap := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r
		http.SetCookie(w, &http.Cookie{Name: "SAP_SESSIONID_DEV_100", Value: "abc", Path: "/"})
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Type", "application/json")
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, noRows)
		packed.Close()
	})
	system := install(t).add(password, sap.url+"/prefix/sap/bc/ui2/flp?sap-language=de#Shell-home")
	request := gateway.Request{
		Path:  partners + "('a%2Fb')",
		Query: "$filter=A%20eq%20'%2B'&SAP-CLIENT=999&sap%2Dclient=998",
	}
	for range 2 {
		body, err := fetch(t.Context(), system, request)
		must(t, err)
		assertContains(t, body, noRows)
	}
	first, second := <-seen, <-seen
	if expected := "/prefix" + request.Path + "?$filter=A%20eq%20'%2B'&sap-client=100&sap-language=DE"; first.RequestURI != expected {
		t.Errorf("sent %s, expected %s", first.RequestURI, expected)
	}
	assertContains(t, second.Header.Get("Cookie"), "SAP_SESSIONID_DEV_100=abc")
	if first.RemoteAddr != second.RemoteAddr {
		t.Error("the connection was not used again")
	}
}

func TestFourRequestsAtATime(t *testing.T) {
	system := install(t).add(password, newAccount(t, answerNoRows).url)
	var open []io.Closer
	for range 4 {
		response, err := system.Get(t.Context(), gateway.Request{Path: partners}) //nolint:bodyclose // Closed below.
		must(t, err)
		open = append(open, response.Body)
	}
	fifth := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := fetch(ctx, system, gateway.Request{Path: partners})
		return err
	}
	if err := fifth(); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a fifth request gave %v", err)
	}
	for _, body := range append(open, open...) {
		body.Close()
	}
	assertCount(t, "reads afterwards", readConcurrently(12, system), 12)
}

func TestOnlySafeFailuresOfProvenCredentialsAreRetried(t *testing.T) {
	status := func(code int, retryAfter string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(code)
		}
	}
	for name, c := range map[string]struct {
		fail         http.HandlerFunc
		times, tries int32
		expected     string
	}{
		"429":                    {status(429, ""), 1, 2, ""},
		"503 with Retry-After":   {status(503, "0"), 2, 3, ""},
		"503 with a date":        {status(503, time.Now().UTC().Format(http.TimeFormat)), 1, 2, ""},
		"dropped connection":     {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 1, 2, ""},
		"429 for ever":           {status(429, "0"), 9, 3, "Try again later."},
		"503 for an hour":        {status(503, "3600"), 9, 1, "Try again in 1h0m0s."},
		"503 without a promise":  {status(503, ""), 9, 1, "Try again later."},
		"500":                    {status(500, "0"), 9, 1, "/IWFND/ERROR_LOG."},
		"401 with a Retry-After": {status(401, "0"), 9, 1, "doctor`)."},
	} {
		t.Run(name, func(t *testing.T) {
			var tries atomic.Int32
			tries.Store(-1)
			syrup := install(t)
			must(t, readPartners(syrup.add(password, startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
				if try := tries.Add(1); try >= 1 && try <= c.times {
					c.fail(w, r)
				} else {
					answerNoRows(w, r)
				}
			}))))
			err := readPartners(syrup.open())
			if c.expected == "" {
				must(t, err)
			} else if _, answered := errors.AsType[*odata.Failure](err); !answered || !strings.HasSuffix(err.Error(), c.expected) {
				t.Errorf("got %v, expected a Failure that ends in %q", err, c.expected)
			}
			assertCount(t, "requests", &tries, c.tries)
		})
	}
}

func TestRedirects(t *testing.T) {
	var strays atomic.Int32
	other := startServer(t, nil, func(http.ResponseWriter, *http.Request) { strays.Add(1) })
	sap := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		target, redirects := map[string]string{"/sap/near": partners, "/sap/far": other + partners, "/sap/round": "/sap/round", "/sap/sso": other + "/idp?SAMLRequest=x"}[r.URL.Path]
		if redirects {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		} else {
			_, _ = io.WriteString(w, r.URL.RawQuery)
		}
	})
	system := install(t).add(password, sap.url)
	body, err := fetch(t.Context(), system, gateway.Request{Path: "/sap/near"})
	must(t, err)
	assertContains(t, body, "sap-client=100")
	for _, c := range [][2]string{{"/sap/far", "sends no credentials"}, {"/sap/round", "circle"}, {"@" + strings.TrimPrefix(other, "http://") + "/", "starts with /sap/"}} {
		assertErrorContains(t, readPath(system, c[0]), c[1])
	}
	assertErrorContains(t, readPath(install(t).add(password, sap.url), "/sap/sso"), "logon page")
	assertCount(t, "requests to the other host", &strays, 0)
}

func TestRecordedErrorsBecomeOneShortLine(t *testing.T) {
	for file, c := range map[string]struct {
		status   int
		expected []string
	}{
		"error_401_logon_page.fragment.html":       {200, []string{"logon page"}},
		"saml_redirect_200.html":                   {200, []string{"logon page"}},
		"error_403_service_cannot_be_reached.html": {403, []string{`"Service cannot be reached".`, "SICF"}},
		"error_403_ucon_blocked.html":              {403, []string{"blocked by UCON; And the multiline error message\".", "communication arrangement"}},
		"error_v2_404_segment_de.json":             {404, []string{`/IWBEP/CM_MGW_RT/020: "Ressource für Segment 'WorkList' nicht gefunden".`}},
		"error_v2_business_nl.json":                {400, []string{"ZCU/100", " 0410; Fout bij wijzigen PE order\"."}},
		"error_v2_errordetails.json":               {400, []string{"system XXX; Reading SCs of Packages failed\"."}},
		"error_v2_inner_object_errordetails.json":  {400, []string{`/UI5/UI5_REP_LOAD/006: "Test run indicated an error".`}},
		"error_v2_no_service_found.xml":            {403, []string{"ZCUSTOM_SRV", "not activated", "/IWFND/MAINT_SERVICE"}},
		"error_v2_not_implemented.xml":             {501, []string{"not implemented in data provider class\".", "by key"}},
	} {
		t.Run(file, func(t *testing.T) {
			body, err := os.ReadFile(harness.Shared(t, "responses", "gateway", file))
			must(t, err)
			err = readPartners(install(t).add(password, startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = w.Write(body)
			})))
			assertErrorContains(t, err, c.expected...)
		})
	}
}

func TestPagesAreNeverData(t *testing.T) {
	const notice = "<!DOCTYPE html><html><title>Maintenance</title></html>"
	for name, c := range map[string]struct {
		path, contentType, errorID, body, expected string
		requests                                   int32
	}{
		"by SAP's header":     {partners, "text/plain", "ICFLOGONREQUIRED", "", "logon page", 1},
		"labelled as JSON":    {partners, "application/json", "", `<html><input type="password">`, "logon page", 2},
		"instead of a value":  {partners + "('1')/$value", "text/html", "", `<html><input name="SAMLRequest">`, "logon page", 1},
		"not about the logon": {partners, "text/html", "", notice, "web page, not data", 2},
		"an attachment":       {partners + "('1')/$value", "text/html", "", notice, "", 2},
		"mislabelled data":    {partners, "text/html", "", noRows, "", 2},
		"data about pages":    {partners, "application/json", "", `{"d":"<html> SAMLRequest"}`, "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			system := install(t).add(password, startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Content-Type", c.contentType)
				w.Header().Set("sap-err-id", c.errorID)
				_, _ = io.WriteString(w, c.body)
			}))
			for range 2 {
				if body, err := fetch(t.Context(), system, gateway.Request{Path: c.path}); c.expected != "" {
					assertErrorContains(t, err, c.expected)
				} else if err != nil || body != c.body {
					t.Errorf("got %q, %v", body, err)
				}
			}
			assertCount(t, "requests", &requests, c.requests)
		})
	}
}

func TestCutBodyIsAnError(t *testing.T) {
	err := readPartners(install(t).add(password, startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		answerNoRows(w, r)
	})))
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWarmRequest(b *testing.B) {
	sap := newAccount(b, answerNoRows)
	system := install(b).add(password, sap.url)
	b.Run("syrup", func(b *testing.B) {
		for b.Loop() {
			must(b, readPartners(system))
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			request, err := http.NewRequest(http.MethodGet, sap.url+partners, nil)
			must(b, err)
			request.SetBasicAuth(user, password)
			response, err := http.DefaultClient.Do(request)
			must(b, err)
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	})
}
