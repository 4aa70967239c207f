// Package modeltest is an OpenAI-compatible server for tests, which sends a fixed sequence of replies.
package modeltest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// ModelName is the name of the server's only model.
const ModelName = "scripted-model"

// Reply is the response to one chat request.
type Reply struct {
	// Status is the HTTP status, or 0 for 200. Body is a stream of server-sent events, or an error object.
	Status int
	Body   string
	// Blocks keeps the response open after Body, until the client cancels the request.
	Blocks bool
}

// TextReply streams text word by word.
func TextReply(text string) Reply {
	var body strings.Builder
	for word := range strings.SplitAfterSeq(text, " ") {
		body.WriteString(formatChunk(`{"content":`+quote(word)+`}`, "null"))
	}
	return Reply{Body: body.String() + formatChunk("{}", `"stop"`) + "data: [DONE]\n\n"}
}

// CallReply requests one tool call. arguments is sent as given, and may be invalid JSON.
func CallReply(tool, arguments string) Reply {
	delta := fmt.Sprintf(`{"tool_calls":[{"index":0,"type":"function","function":{"name":%s,"arguments":%s}}]}`,
		quote(tool), quote(arguments))
	return Reply{Body: formatChunk(delta, `"tool_calls"`) + "data: [DONE]\n\n"}
}

// BlockingReply streams text and never ends.
func BlockingReply(text string) Reply {
	return Reply{Body: formatChunk(`{"content":`+quote(text)+`}`, "null"), Blocks: true}
}

func formatChunk(delta, finishReason string) string {
	return fmt.Sprintf(`data: {"choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finishReason)
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced.
	return string(quoted)
}

// Request is a chat request that the server received.
type Request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Messages  []Message `json:"messages"`
	Tools     []struct {
		Function Function `json:"function"`
	} `json:"tools"`
}

// Message is an entry of a Request's conversation.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string   `json:"id"`
		Function Function `json:"function"`
	} `json:"tool_calls"`
}

// Function is a tool's definition, or a call of it.
type Function struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Arguments   string         `json:"arguments"`
}

// Server listens on loopback until its test ends.
type Server struct {
	// URL is the base URL.
	URL string

	mutex     sync.Mutex
	replies   []Reply
	requests  []Request
	documents map[string]string
}

// Start starts a server that answers the nth chat request with the nth reply, and further ones with status 500.
func Start(t testing.TB, replies ...Reply) *Server {
	t.Helper()
	s := &Server{replies: replies, documents: map[string]string{"/v1/models": `{"data":[{"id":"` + ModelName + `"}]}`}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.serveChat)
	mux.HandleFunc("GET /", s.serveDocument)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// SetDocument sets the body of a GET request for path, such as /v1/models.
func (s *Server) SetDocument(path, body string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.documents[path] = body
}

// GetRequests returns the chat requests so far.
func (s *Server) GetRequests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serveDocument(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	body, found := s.documents[r.URL.Path]
	s.mutex.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, body)
}

func (s *Server) serveChat(w http.ResponseWriter, r *http.Request) {
	var request Request
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := s.takeReply(request)
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
	}
	_, _ = io.WriteString(w, reply.Body)
	if reply.Blocks {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (s *Server) takeReply(request Request) Reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, request)
	if len(s.requests) > len(s.replies) {
		return Reply{Status: http.StatusInternalServerError, Body: `{"error":{"message":"no scripted reply is left"}}`}
	}
	return s.replies[len(s.requests)-1]
}
