package demo

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

// Transport returns the demo system as an in-process transport that answers for
// any host. Its data reaches up to today. Each document and each entity set is
// made when a request first needs it.
func Transport() http.RoundTripper { return &transport{} }

type transport struct {
	mu      sync.Mutex
	day     time.Time
	gateway *Gateway
}

// getTodaysGateway's gateway replaces yesterday's, since a server can run for weeks.
func (t *transport) getTodaysGateway() *Gateway {
	t.mu.Lock()
	defer t.mu.Unlock()
	if day := calendarDay(time.Now()); !day.Equal(t.day) {
		t.day, t.gateway = day, newGateway(Options{}, builtIn(day))
	}
	return t.gateway
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer func() { _ = request.Body.Close() }()
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	inner := request.Clone(request.Context())
	inner.Header.Del("Accept-Encoding") // there is no wire to spare
	reply := &bufferedReply{header: http.Header{}}
	t.getTodaysGateway().ServeHTTP(reply, inner)
	if request.Method == http.MethodHead {
		reply.Reset()
	}
	return &http.Response{
		Status: fmt.Sprintf("%d %s", reply.status, http.StatusText(reply.status)), StatusCode: reply.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: request,
		Header: reply.header, Body: io.NopCloser(&reply.Buffer), ContentLength: int64(reply.Len()),
	}, nil
}

type bufferedReply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *bufferedReply) Header() http.Header    { return r.header }
func (r *bufferedReply) WriteHeader(status int) { r.status = status }
