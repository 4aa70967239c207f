package meter

import (
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"syrup/core/report"
)

// Transport reports each request of Base to the Meter in the request's context.
type Transport struct {
	Base http.RoundTripper
}

// RoundTrip implements http.RoundTripper. A request is reported when its body is closed.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	m := From(request.Context())
	if m == nil {
		return t.Base.RoundTrip(request)
	}
	aside := request.Context().Value(asideKey{}) != nil
	logged := url.URL{
		Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path, RawPath: request.URL.RawPath,
	}
	if !aside {
		// The queries of sign-ins carry codes and tokens.
		logged.RawQuery = request.URL.RawQuery
	}
	body := &meteredBody{
		meter: m, started: time.Now(), request: report.Request{Method: request.Method, URL: logged.String()},
	}
	response, err := t.Base.RoundTrip(request)
	if err != nil {
		body.report()
		return nil, err
	}
	body.ReadCloser, body.request.Status = response.Body, response.StatusCode
	// An error body belongs to an attempt that the engine repeats in another form, so no model would have read it.
	body.counted = !aside && request.Context().Value(uncountedKey{}) == nil &&
		response.StatusCode < http.StatusBadRequest
	response.Body = body
	return response, nil
}

type meteredBody struct {
	io.ReadCloser
	meter   *Meter
	counted bool
	started time.Time
	request report.Request
	start   []byte
	once    sync.Once
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.request.Bytes += int64(n)
	if b.counted {
		b.start = append(b.start, p[:min(n, sampleBytes-len(b.start))]...)
	}
	return n, err
}

func (b *meteredBody) Close() error {
	b.once.Do(b.report)
	return b.ReadCloser.Close()
}

func (b *meteredBody) report() {
	if b.counted {
		b.meter.add(b.start, b.request.Bytes)
	}
	b.request.Duration = time.Since(b.started)
	b.meter.mu.Lock()
	defer b.meter.mu.Unlock()
	b.meter.requests = append(b.meter.requests, b.request)
	b.meter.progress.lastAdvance = time.Now()
}
