// Package modelserver is a client of an OpenAI-compatible model server, such as LM Studio, Ollama or llama.cpp.
//
// A server beyond loopback would receive business data, so Connect rejects it unless the user has allowed its host.
package modelserver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"syrup/core/settings"
)

// The environment variables that NewOptions reads.
const (
	// APIKeyVariable holds the bearer token of a server that requires one.
	APIKeyVariable = "SYRUP_MODEL_API_KEY"
	// DiscoveryVariable replaces the default discovery URLs with a comma-separated list. "none" disables discovery.
	DiscoveryVariable = "SYRUP_MODEL_DISCOVERY"
)

const (
	connectTimeout = 5 * time.Second
	listTimeout    = 10 * time.Second
	// inferenceTimeout covers loading a model and processing a full context window on a CPU.
	inferenceTimeout = 10 * time.Minute
	maxResponseBytes = 64 << 20
)

// Options select a server.
type Options struct {
	// URL is the server's base URL. If it is empty, Connect probes DiscoveryURLs.
	URL string
	// DiscoveryURLs are base URLs in order of preference.
	DiscoveryURLs []string
	// AllowedHosts are the hosts beyond loopback that may receive data.
	AllowedHosts []string
	// APIKey is sent to URL only, never to a discovered server.
	APIKey string
}

// NewOptions returns the options for baseURL, or for the saved URL if baseURL is empty.
func NewOptions(baseURL string, saved settings.Settings, environment settings.Environment) Options {
	options := Options{
		URL:          cmp.Or(baseURL, saved.ModelURL),
		AllowedHosts: saved.AllowedModelHosts,
		APIKey:       environment.Get(APIKeyVariable),
	}
	switch list := environment.Get(DiscoveryVariable); list {
	case "":
		// The default ports of LM Studio and Ollama.
		options.DiscoveryURLs = []string{"http://127.0.0.1:1234/v1", "http://127.0.0.1:11434/v1"}
	case "none":
	default:
		options.DiscoveryURLs = strings.Split(list, ",")
	}
	return options
}

// Client sends requests to one server. It is safe for concurrent use.
type Client struct {
	baseURL      *url.URL
	apiKey       string
	allowedHosts []string
	http         *http.Client
	api          *openai.Client
}

// Connect returns a client of options.URL without sending a request. If that URL is empty, it returns a client of the
// first discovered server that lists a model of the given kind.
func Connect(ctx context.Context, options Options, kind Kind) (*Client, error) {
	if options.URL != "" {
		return newClient(options.URL, options.APIKey, options.AllowedHosts)
	}
	var failure error = &Error{Code: CodeNoServer}
	for _, candidate := range options.DiscoveryURLs {
		client, err := newClient(candidate, "", options.AllowedHosts)
		if err != nil {
			return nil, err
		}
		models, err := client.ListModels(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case slices.ContainsFunc(models, func(model Model) bool { return model.Kind == kind }):
			return client, nil
		case err == nil:
			failure = &Error{Code: CodeNoModel, URL: client.URL(), Detail: string(kind)}
		case GetCode(err) == CodeUnauthorized:
			failure = err
		}
	}
	return nil, failure
}

func newClient(rawURL, apiKey string, allowedHosts []string) (*Client, error) {
	baseURL, err := ParseURL(rawURL)
	if err != nil {
		return nil, err
	}
	if err := checkHost(baseURL, allowedHosts); err != nil {
		return nil, err
	}
	// The client of package web is not used: it aborts after a minute without data, which prompt processing can exceed.
	httpClient := &http.Client{
		Transport: limitedTransport{&http.Transport{
			Proxy:       http.ProxyFromEnvironment,
			DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext,
			// llama.cpp closes a connection after a few seconds or requests, and a POST that meets the close is not retried.
			DisableKeepAlives: true,
		}},
	}
	config := openai.DefaultConfig(apiKey)
	config.BaseURL = baseURL.String()
	config.HTTPClient = httpClient
	return &Client{
		baseURL: baseURL, apiKey: apiKey, allowedHosts: allowedHosts,
		http: httpClient, api: openai.NewClientWithConfig(config),
	}, nil
}

// URL returns the normalised base URL.
func (c *Client) URL() string { return c.baseURL.String() }

// ParseURL normalises a base URL as users type it. The default scheme is http and the default path is /v1.
// Its error does not repeat text, which may contain a password.
func ParseURL(text string) (*url.URL, error) {
	text = strings.Trim(text, "\"' \t\r\n")
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery != "" ||
		parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, &Error{Code: CodeInvalidURL}
	}
	path := strings.TrimRight(parsed.Path, "/")
	for _, endpoint := range []string{"/chat/completions", "/embeddings", "/models"} {
		path = strings.TrimSuffix(path, endpoint)
	}
	return &url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host), Path: cmp.Or(path, "/v1")}, nil
}

func checkHost(address *url.URL, allowedHosts []string) error {
	host := address.Hostname()
	isAllowed := slices.ContainsFunc(allowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
	if isAllowed || settings.IsLoopback(address) {
		return nil
	}
	return &Error{Code: CodeHostNotAllowed, URL: address.String(), Host: host}
}

// limitedTransport bounds each response body, and rejects a redirect, which could forward the conversation to a host
// that is not allowed.
type limitedTransport struct{ base http.RoundTripper }

var errRedirect = errors.New("the response is a redirect, which is not followed")

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode < http.StatusBadRequest {
		response.Body.Close()
		return nil, errRedirect
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	return response, nil
}
