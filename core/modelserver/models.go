package modelserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Kind is what a model is used for.
type Kind string

// The model kinds.
const (
	KindChat      Kind = "chat"
	KindEmbedding Kind = "embedding"
)

// Model is an entry of a server's model list.
type Model struct {
	Name string
	// Kind is inferred from Name if the server does not report it.
	Kind Kind
	// Loaded is true if the server reports that the model is in memory.
	Loaded bool
	// ContextWindow is the context length of the loaded model in tokens, or 0 if it is unknown.
	ContextWindow int
	// ToolsUnsupported is true if the server reports that it cannot pass tools to the model.
	ToolsUnsupported bool
	// ToolsTrained is true if the server reports that the model is trained to call tools.
	ToolsTrained bool
	// RemoteURL is set if the server forwards this model's requests to another host, as Ollama does for cloud models.
	RemoteURL string
}

// ListModels returns the server's models, the most suitable first: loaded ones, then those trained to call tools.
//
// The OpenAI model list has names only. The other fields come from the native API of LM Studio, llama.cpp or Ollama,
// and keep their zero values on other servers.
func (c *Client) ListModels(ctx context.Context) ([]Model, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	list, err := c.api.ListModels(ctx)
	if err != nil {
		return nil, c.classifyError(ctx, "", err)
	}
	if len(list.Models) == 0 {
		return nil, nil
	}
	models := make([]Model, len(list.Models))
	for i, entry := range list.Models {
		models[i] = Model{Name: entry.ID, Kind: inferKind(entry.ID)}
	}
	switch list.Models[0].OwnedBy {
	case "organization_owner":
		c.addLMStudioDetails(ctx, models)
	case "llamacpp":
		c.addLlamaCppDetails(ctx, models)
	default:
		c.addOllamaDetails(ctx, models)
	}
	slices.SortStableFunc(models, func(a, b Model) int { return cmp.Compare(b.getRank(), a.getRank()) })
	return models, nil
}

// HasName ignores letter case, and the default tag that Ollama appends to the name that users type.
func (m Model) HasName(name string) bool {
	return strings.EqualFold(m.Name, name) || strings.EqualFold(m.Name, name+":latest")
}

func (m Model) getRank() int {
	switch {
	case m.ToolsUnsupported || m.RemoteURL != "":
		return 0
	case m.Loaded && m.ToolsTrained:
		return 4
	case m.Loaded:
		return 3
	case m.ToolsTrained:
		return 2
	default:
		return 1
	}
}

// SelectModel returns the model called name, or the most suitable model of the given kind if name is empty.
func (c *Client) SelectModel(ctx context.Context, name string, kind Kind) (Model, error) {
	models, err := c.ListModels(ctx)
	if err != nil {
		return Model{}, err
	}
	var names []string
	for _, model := range models {
		if model.HasName(name) || name == "" && model.Kind == kind {
			return model, c.checkRemoteHost(model)
		}
		if model.Kind == kind {
			names = append(names, model.Name)
		}
	}
	if len(names) == 0 {
		return Model{}, &Error{Code: CodeNoModel, URL: c.URL(), Detail: string(kind)}
	}
	return Model{}, &Error{Code: CodeUnknownModel, URL: c.URL(), Model: name, Detail: strings.Join(names, ", ")}
}

func (c *Client) checkRemoteHost(model Model) error {
	if model.RemoteURL == "" {
		return nil
	}
	address, err := ParseURL(model.RemoteURL)
	if err != nil {
		return err
	}
	return checkHost(address, c.allowedHosts)
}

func inferKind(name string) Kind {
	name = strings.ToLower(name)
	markers := []string{"embed", "minilm", "mpnet", "bge-", "gte-", "e5-"}
	if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(name, marker) }) {
		return KindEmbedding
	}
	return KindChat
}

func (c *Client) addLMStudioDetails(ctx context.Context, models []Model) {
	var list struct {
		Models []struct {
			Key          string `json:"key"`
			Type         string `json:"type"`
			Capabilities struct {
				ToolUse bool `json:"trained_for_tool_use"`
			} `json:"capabilities"`
			Instances []struct {
				ID     string `json:"id"`
				Config struct {
					ContextLength int `json:"context_length"`
				} `json:"config"`
			} `json:"loaded_instances"`
		} `json:"models"`
	}
	if !c.fetchNative(ctx, "api/v1/models", nil, &list) {
		return
	}
	details := map[string]Model{}
	for _, entry := range list.Models {
		model := Model{Name: entry.Key, Kind: KindChat, ToolsTrained: entry.Capabilities.ToolUse}
		if entry.Type == "embedding" {
			model.Kind = KindEmbedding
		}
		details[model.Name] = model
		for _, instance := range entry.Instances {
			model.Name = instance.ID
			model.Loaded = true
			model.ContextWindow = instance.Config.ContextLength
			details[model.Name] = model
		}
	}
	for i, model := range models {
		models[i] = cmp.Or(details[model.Name], model)
	}
}

func (c *Client) addLlamaCppDetails(ctx context.Context, models []Model) {
	var properties struct {
		Defaults struct {
			ContextLength int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Capabilities struct {
			Tools *bool `json:"supports_tools"`
		} `json:"chat_template_caps"`
	}
	// With several models the server is a router, whose properties describe none of them.
	if len(models) != 1 || !c.fetchNative(ctx, "props", nil, &properties) {
		return
	}
	models[0].Loaded = true
	models[0].ContextWindow = properties.Defaults.ContextLength
	models[0].ToolsUnsupported = properties.Capabilities.Tools != nil && !*properties.Capabilities.Tools
}

func (c *Client) addOllamaDetails(ctx context.Context, models []Model) {
	var running struct {
		Models []struct {
			Name          string `json:"name"`
			ContextLength int    `json:"context_length"`
		} `json:"models"`
	}
	if !c.fetchNative(ctx, "api/ps", nil, &running) {
		return
	}
	for i := range models {
		model := &models[i]
		for _, entry := range running.Models {
			if entry.Name == model.Name {
				model.Loaded = true
				model.ContextWindow = entry.ContextLength
			}
		}
		var details struct {
			Capabilities []string `json:"capabilities"`
			RemoteHost   string   `json:"remote_host"`
		}
		if !c.fetchNative(ctx, "api/show", map[string]string{"model": model.Name}, &details) {
			continue
		}
		model.RemoteURL = details.RemoteHost
		if len(details.Capabilities) == 0 {
			continue
		}
		model.ToolsTrained = slices.Contains(details.Capabilities, "tools")
		model.ToolsUnsupported = !model.ToolsTrained
		model.Kind = KindChat
		if slices.Contains(details.Capabilities, "embedding") {
			model.Kind = KindEmbedding
		}
	}
}

// fetchNative decodes the response of a native endpoint, whose path is a sibling of the base path, and reports success.
// It sends a POST request if parameters is not nil.
func (c *Client) fetchNative[T any](ctx context.Context, path string, parameters map[string]string, result *T) bool {
	method := http.MethodGet
	var body io.Reader
	if parameters != nil {
		encoded, err := json.Marshal(parameters)
		if err != nil {
			return false
		}
		method = http.MethodPost
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(
		ctx,
		method,
		c.baseURL.ResolveReference(&url.URL{Path: path}).String(),
		body,
	)
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	if c.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.apiKey)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.UnmarshalRead(response.Body, result) == nil
}
