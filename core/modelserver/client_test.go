package modelserver_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"syrup/core/modelserver"
)

// startServer serves a fixed body for each path, and returns the base URL.
func startServer(t *testing.T, bodies map[string]string) string {
	t.Helper()
	return startHandler(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		body, found := bodies[r.URL.Path]
		if !found {
			body, found = bodies[r.URL.Path+" "+string(request)]
		}
		if !found {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, body)
	})
}

func startHandler(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func connectTo(t *testing.T, options modelserver.Options) *modelserver.Client {
	t.Helper()
	client, err := modelserver.Connect(t.Context(), options, modelserver.KindChat)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func assertCode(t *testing.T, err error, expected modelserver.Code) {
	t.Helper()
	if actual := modelserver.GetCode(err); actual != expected {
		t.Errorf("code = %q (%v); expected %q", actual, err, expected)
	}
}

func formatEvents(chunks ...string) string {
	return "data: " + strings.Join(chunks, "\n\ndata: ") + "\n\n"
}

func TestParseURLNormalisesTypedForms(t *testing.T) {
	for text, expected := range map[string]string{
		"localhost:1234":                             "http://localhost:1234/v1",
		`"http://LOCALHOST:1234/v1/"` + "\r\n":       "http://localhost:1234/v1",
		"http://127.0.0.1:11434/v1/chat/completions": "http://127.0.0.1:11434/v1",
		"https://llm.example/team/v1/models":         "https://llm.example/team/v1",
	} {
		if actual, err := modelserver.ParseURL(text); err != nil || actual.String() != expected {
			t.Errorf("ParseURL(%q) = %v, %v; expected %s", text, actual, err, expected)
		}
	}
	for _, text := range []string{"", "ftp://localhost", "http://user:s3cret@localhost", "http://localhost/v1?key=s3cret"} {
		_, err := modelserver.ParseURL(text)
		assertCode(t, err, modelserver.CodeInvalidURL)
		if err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the error for %q contains the secret", text)
		}
	}
}

// Connect sends no request when it is given a URL, so these hosts are never dialled.
func TestHostBeyondLoopbackMustBeAllowed(t *testing.T) {
	for address, expected := range map[string]modelserver.Code{
		"http://[::1]:1234":             "",
		"http://GPU.example:1234":       "",
		"http://gpu.example.invalid":    modelserver.CodeHostNotAllowed,
		"http://localhost.invalid:1234": modelserver.CodeHostNotAllowed,
	} {
		options := modelserver.Options{URL: address, AllowedHosts: []string{"gpu.example"}}
		_, err := modelserver.Connect(t.Context(), options, modelserver.KindChat)
		assertCode(t, err, expected)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	target := startHandler(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	address := startHandler(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	})
	_, err := connectTo(t, modelserver.Options{URL: address}).CreateEmbeddings(t.Context(), "m", []string{"a"})
	assertCode(t, err, modelserver.CodeRequestFailed)
}

func TestDiscoverySelectsFirstServerWithModelOfKind(t *testing.T) {
	unrelated := startServer(t, nil)
	embeddingOnly := startServer(t, map[string]string{"/v1/models": `{"data":[{"id":"nomic-embed-text"}]}`})
	chat := startHandler(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "s3cret") {
			t.Error("the API key was sent to a discovered server")
		}
		fmt.Fprint(w, `{"data":[{"id":"qwen"}]}`)
	})
	options := modelserver.Options{DiscoveryURLs: []string{unrelated, embeddingOnly, chat}, APIKey: "s3cret"}
	if actual := connectTo(t, options).URL(); actual != chat {
		t.Errorf("URL = %s; expected %s", actual, chat)
	}
	for count, expected := range map[int]modelserver.Code{1: modelserver.CodeNoServer, 2: modelserver.CodeNoModel} {
		_, err := modelserver.Connect(t.Context(), modelserver.Options{DiscoveryURLs: options.DiscoveryURLs[:count]}, "chat")
		assertCode(t, err, expected)
	}
}

func TestListModelsAddsNativeDetails(t *testing.T) {
	for name, test := range map[string]struct {
		bodies   map[string]string
		expected []modelserver.Model
	}{
		"LM Studio": {
			map[string]string{
				"/v1/models": `{"data":[{"id":"cold","owned_by":"organization_owner"},{"id":"vectors"},{"id":"warm"}]}`,
				"/api/v1/models": `{"models":[{"key":"cold","type":"llm"},{"key":"vectors","type":"embedding"},
					{"key":"warm","type":"llm","capabilities":{"trained_for_tool_use":true},
					"loaded_instances":[{"id":"warm","config":{"context_length":4096}}]}]}`,
			},
			[]modelserver.Model{
				{Name: "warm", Kind: "chat", Loaded: true, ContextWindow: 4096, ToolsTrained: true},
				{Name: "cold", Kind: "chat"},
				{Name: "vectors", Kind: "embedding"},
			},
		},
		"llama.cpp": {
			map[string]string{
				"/v1/models": `{"data":[{"id":"tiny.gguf","owned_by":"llamacpp"}]}`,
				"/props":     `{"default_generation_settings":{"n_ctx":8192},"chat_template_caps":{"supports_tools":false}}`,
			},
			[]modelserver.Model{{Name: "tiny.gguf", Kind: "chat", Loaded: true, ContextWindow: 8192, ToolsUnsupported: true}},
		},
		"Ollama": {
			ollamaBodies,
			[]modelserver.Model{
				{Name: "qwen:latest", Kind: "chat", Loaded: true, ContextWindow: 4096, ToolsTrained: true},
				{Name: "big:cloud", Kind: "chat", ToolsTrained: true, RemoteURL: "https://cloud.example:443"},
				{Name: "plain", Kind: "chat", ToolsUnsupported: true},
			},
		},
	} {
		actual, err := connectTo(t, modelserver.Options{URL: startServer(t, test.bodies)}).ListModels(t.Context())
		if err != nil || !reflect.DeepEqual(actual, test.expected) {
			t.Errorf("%s: models = %+v, %v; expected %+v", name, actual, err, test.expected)
		}
	}
}

var ollamaBodies = map[string]string{
	"/v1/models":                        `{"data":[{"id":"big:cloud"},{"id":"plain"},{"id":"qwen:latest"}]}`,
	"/api/ps":                           `{"models":[{"name":"qwen:latest","context_length":4096}]}`,
	`/api/show {"model":"big:cloud"}`:   `{"capabilities":["completion","tools"],"remote_host":"https://cloud.example:443"}`,
	`/api/show {"model":"plain"}`:       `{"capabilities":["completion"]}`,
	`/api/show {"model":"qwen:latest"}`: `{"capabilities":["completion","tools"]}`,
}

func TestSelectModel(t *testing.T) {
	client := connectTo(t, modelserver.Options{URL: startServer(t, ollamaBodies)})
	for _, name := range []string{"", "Qwen"} {
		if model, err := client.SelectModel(
			t.Context(),
			name,
			modelserver.KindChat,
		); err != nil ||
			model.Name != "qwen:latest" {
			t.Errorf("SelectModel(%q) = %+v, %v; expected qwen:latest", name, model, err)
		}
	}
	_, err := client.SelectModel(t.Context(), "big:cloud", modelserver.KindChat)
	assertCode(t, err, modelserver.CodeHostNotAllowed)
	_, err = client.SelectModel(t.Context(), "other", modelserver.KindChat)
	assertCode(t, err, modelserver.CodeUnknownModel)
	_, err = client.SelectModel(t.Context(), "", modelserver.KindEmbedding)
	assertCode(t, err, modelserver.CodeNoModel)
}

func TestStreamChatJoinsFragments(t *testing.T) {
	address := startServer(t, map[string]string{"/v1/chat/completions": formatEvents(
		`{"choices":[{"delta":{"content":"One "}}]}`,
		`{"choices":[{"delta":{"content":"moment."}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"first","arguments":"{\"x\""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"b","function":{"name":"second","arguments":"{}"}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`,
		`{"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
		"[DONE]",
	)})
	var fragments []string
	actual, err := connectTo(t, modelserver.Options{URL: address}).StreamChat(t.Context(), modelserver.ChatRequest{},
		func(delta modelserver.Delta) { fragments = append(fragments, delta.Text) })
	expected := modelserver.ChatResponse{PromptTokens: 7, CompletionTokens: 3, Message: modelserver.Message{
		Role:    modelserver.RoleAssistant,
		Content: "One moment.",
		ToolCalls: []modelserver.ToolCall{
			{ID: "a", Name: "first", Arguments: `{"x":1}`},
			{ID: "b", Name: "second", Arguments: "{}"},
		},
	}}
	if err != nil || !reflect.DeepEqual(actual, expected) || len(fragments) != 2 {
		t.Errorf("response = %+v, %v in %q; expected %+v", actual, err, fragments, expected)
	}
}

func TestStreamChatClassifiesFailures(t *testing.T) {
	for _, test := range []struct {
		status   int
		body     string
		expected modelserver.Code
	}{
		{http.StatusUnauthorized, `{"error":{"message":"bad key s3cret"}}`, modelserver.CodeUnauthorized},
		{http.StatusBadRequest, `{"error":{"message":"x","type":"exceed_context_size_error"}}`, modelserver.CodeContextExceeded},
		{http.StatusBadGateway, "<html>s3cret</html>", modelserver.CodeRequestFailed},
		{http.StatusOK, formatEvents(`{"choices":[{"delta":{"content":"Revenue was 12"}}]}`), modelserver.CodeRequestFailed},
	} {
		address := startHandler(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		})
		client := connectTo(t, modelserver.Options{URL: address, APIKey: "s3cret"})
		_, err := client.StreamChat(t.Context(), modelserver.ChatRequest{}, func(modelserver.Delta) {})
		assertCode(t, err, test.expected)
		if err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("error %q contains the API key", err)
		}
	}
}

func TestStreamChatStopsOnCancellation(t *testing.T) {
	address := startHandler(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, formatEvents(`{"choices":[{"delta":{"content":"a"}}]}`))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client := connectTo(t, modelserver.Options{URL: address})
	_, err := client.StreamChat(ctx, modelserver.ChatRequest{}, func(modelserver.Delta) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v; expected context.Canceled", err)
	}
}

func TestCreateEmbeddingsOrdersAndValidatesVectors(t *testing.T) {
	client := connectTo(t, modelserver.Options{URL: startServer(t, map[string]string{
		"/v1/embeddings": `{"data":[{"index":1,"embedding":[3,4]},{"index":0,"embedding":[1,2]}]}`,
	})})
	actual, err := client.CreateEmbeddings(t.Context(), "m", []string{"a", "b"})
	if expected := [][]float32{{1, 2}, {3, 4}}; err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("vectors = %v, %v; expected %v", actual, err, expected)
	}
	_, err = client.CreateEmbeddings(t.Context(), "m", []string{"a", "b", "c"})
	assertCode(t, err, modelserver.CodeRequestFailed)
}

func TestRequestsDoNotShareAConnection(t *testing.T) {
	url := startHandler(t, func(w http.ResponseWriter, r *http.Request) {
		if !r.Close {
			t.Error("the request keeps its connection alive")
		}
		fmt.Fprint(w, `{"data":[]}`)
	})
	if _, err := connectTo(t, modelserver.Options{URL: url}).ListModels(t.Context()); err != nil {
		t.Error(err)
	}
}
