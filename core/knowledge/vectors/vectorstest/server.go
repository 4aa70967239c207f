// Package vectorstest is an OpenAI-compatible embedding server for tests.
package vectorstest

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
)

// dimensions is that of the recommended model.
const dimensions = 384

// Behavior is what the server does with the next request.
type Behavior struct {
	// Models are the listed names. As with llama.cpp, the name in an embedding request is ignored.
	Models []string
	// Weights stands for the model's weights: each value gives unrelated vectors.
	Weights string
	// Synonyms maps a word to another one with the same meaning.
	Synonyms map[string]string
	// IgnoresWords gives each text an unrelated vector, which is quicker to compute for a large corpus.
	IgnoresWords bool
	// MaxInputBytes makes a request with a longer input fail, unless it is 0.
	MaxInputBytes int
	// Intercept may answer an embedding request itself, and reports whether it did.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Server listens on loopback until its test ends. The vector of a text is the sum of a random vector for each word,
// and a component that all texts share.
type Server struct {
	// URL is the base URL.
	URL   string
	Close func()

	mu       sync.Mutex
	behavior Behavior
	inputs   []string
}

// Start starts a server with the model test-embed.
func Start(t testing.TB, synonyms map[string]string) *Server {
	s := &Server{behavior: Behavior{Models: []string{"test-embed"}, Synonyms: synonyms}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", s.serveModels)
	mux.HandleFunc("POST /v1/embeddings", s.serveEmbeddings)
	server := httptest.NewServer(mux)
	s.URL = server.URL + "/v1"
	s.Close = func() {
		server.CloseClientConnections()
		server.Close()
	}
	t.Cleanup(s.Close)
	return s
}

// Configure changes the behavior.
func (s *Server) Configure(change func(*Behavior)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.behavior)
}

func (s *Server) getBehavior() Behavior {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.behavior
}

// TakeInputs returns the texts embedded since the last call, without the fingerprint that ends each request.
func (s *Server) TakeInputs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	inputs := s.inputs
	s.inputs = nil
	return inputs
}

type list[T any] struct {
	Data []T `json:"data"`
}

func (s *Server) serveModels(w http.ResponseWriter, _ *http.Request) {
	var models list[map[string]string]
	for _, name := range s.getBehavior().Models {
		models.Data = append(models.Data, map[string]string{"id": name})
	}
	_ = json.MarshalWrite(w, models)
}

func (s *Server) serveEmbeddings(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input []string `json:"input"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	behavior := s.getBehavior()
	if behavior.Intercept != nil && behavior.Intercept(w, r) {
		return
	}
	isTooLong := func(text string) bool { return behavior.MaxInputBytes > 0 && len(text) > behavior.MaxInputBytes }
	if slices.ContainsFunc(request.Input, isTooLong) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprint(w, `{"error":{"code":500,"message":"input is too large to process","type":"server_error"}}`)
		return
	}
	type entry struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var response list[entry]
	for i, text := range request.Input {
		response.Data = append(response.Data, entry{i, behavior.computeVector(text)})
	}
	s.mu.Lock()
	s.inputs = append(s.inputs, request.Input[:len(request.Input)-1]...)
	s.mu.Unlock()
	_ = json.MarshalWrite(w, response)
}

func (b Behavior) computeVector(text string) []float32 {
	vector := make([]float32, dimensions)
	words := strings.FieldsFunc(strings.ToLower(text),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if b.IgnoresWords {
		words = []string{text}
	}
	for _, word := range append(words, "") {
		if synonym, found := b.Synonyms[word]; found {
			word = synonym
		}
		random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(b.Weights + " " + word))))
		for i := range vector {
			vector[i] += random.Float32() - 0.5
		}
	}
	return vector
}
