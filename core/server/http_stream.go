package server

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	eventStreamType = "text/event-stream"
	// keepAliveInterval is well below the 60 s after which common proxies close an idle response.
	keepAliveInterval = 15 * time.Second

	endpointExplanation = "This is Syrup's MCP endpoint, not a web page. Give this address to an MCP client " +
		"that speaks Streamable HTTP."
)

// answerUnknownPath points clients of the older SSE transport, and users who left out the path, to /mcp.
func answerUnknownPath(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "Syrup serves MCP at /mcp, with the transport Streamable HTTP. The older SSE transport is not offered.",
		http.StatusNotFound)
}

// explainToBrowsers answers a GET that expects no event stream, which would otherwise wait in silence.
func explainToBrowsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		accept := strings.Join(r.Header.Values("Accept"), ",")
		if r.Method == http.MethodGet && accept != "" && !strings.Contains(accept, eventStreamType) {
			http.Error(w, endpointExplanation, http.StatusNotAcceptable)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// keepStreamsAlive writes a comment into each event stream at every interval.
// The library's own heartbeat is a ping request, which the latest protocol revision no longer has.
func keepStreamsAlive(interval time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stream := &streamWriter{ResponseWriter: w}
		stream.mu.Lock()
		stream.timer = time.AfterFunc(interval, func() { stream.writeKeepAlive(interval) })
		stream.mu.Unlock()
		defer stream.close()
		next.ServeHTTP(stream, r)
	})
}

// streamWriter serialises a handler's writes with the keep-alive comments.
type streamWriter struct {
	http.ResponseWriter

	mu    sync.Mutex
	timer *time.Timer
	// isStream is set once the header of an event stream is written, and isInEvent between the parts of one event.
	isStream, isInEvent, isClosed bool
}

func (s *streamWriter) WriteHeader(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isStream = strings.HasPrefix(s.Header().Get("Content-Type"), eventStreamType)
	s.ResponseWriter.WriteHeader(status)
}

func (s *streamWriter) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isInEvent = !bytes.HasSuffix(data, []byte("\n"))
	return s.ResponseWriter.Write(data)
}

// Flush implements http.Flusher.
func (s *streamWriter) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = http.NewResponseController(s.ResponseWriter).Flush() // The next write reports a closed connection.
}

// Unwrap lets http.ResponseController set deadlines.
func (s *streamWriter) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *streamWriter) writeKeepAlive(interval time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed {
		return
	}
	if s.isStream && !s.isInEvent {
		// A comment line is ignored between the lines of an event too.
		_, _ = io.WriteString(s.ResponseWriter, ": keep-alive\n")
		_ = http.NewResponseController(s.ResponseWriter).Flush()
	}
	s.timer.Reset(interval)
}

func (s *streamWriter) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isClosed = true
	s.timer.Stop()
}
