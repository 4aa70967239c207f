package tools

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	"syrup/core/knowledge"
	"syrup/core/knowledge/community"
	"syrup/core/knowledge/docs"
	"syrup/core/knowledge/help"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// These are variables for the tests, which have stand-ins.
var helpURL, communityURL = help.URL, community.URL

// knowledgeSources switch search and fetch on. Merged hits of equal rank come in this order.
var knowledgeSources = []settings.Source{
	settings.SourceDocs,
	settings.SourceNotes,
	settings.SourceHelp,
	settings.SourceCommunity,
}

type knowledgeBackend struct {
	mu        sync.Mutex
	libraries *docs.Index
	portal    help.Portal
	forum     *community.Forum

	proxy  string
	client *http.Client
}

func (b *knowledgeBackend) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.libraries == nil {
		return nil
	}
	return b.libraries.Close()
}

func knowledgeTools() []Tool {
	return []Tool{searchTool(), fetchTool(), helpSearchTool(), helpGetTool(), communitySearchTool()}
}

// knowledge returns the sources. None of them has touched a file or the network yet.
func (c Call) knowledge() *knowledgeBackend {
	b, home := &c.Backends.knowledge, c.Backends.Home
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.libraries == nil {
		client := func() (*http.Client, error) { return b.httpClient(home) }
		b.libraries, b.portal, b.forum = docs.Open(home.Data), help.New(
			helpURL,
			client,
		), community.New(communityURL, client)
	}
	if b.proxy != c.Settings.Proxy {
		b.proxy, b.client = c.Settings.Proxy, nil
	}
	return b
}

func (b *knowledgeBackend) httpClient(home settings.Home) (*http.Client, error) {
	b.mu.Lock()
	client, proxy := b.client, b.proxy
	b.mu.Unlock()
	if client != nil {
		return client, nil
	}
	// The keychain may take its time, and must not hold up a local search.
	address, err := secrets.Open(home).ProxyURL(proxy)
	if err != nil {
		return nil, err
	}
	client, err = web.NewClient(web.Options{Proxy: address, MaxBodyBytes: knowledge.MaxReplyBytes})
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.proxy == proxy {
		b.client = client
	}
	return client, err
}

// source returns one of knowledgeSources, whether or not it is switched on.
func (c Call) source(name settings.Source) (knowledge.Source, error) {
	switch name {
	case settings.SourceNotes:
		return c.Backends.noteSource(c)
	case settings.SourceHelp:
		return c.knowledge().portal, nil
	case settings.SourceCommunity:
		return c.knowledge().forum, nil
	}
	return c.knowledge().libraries, nil
}

// needs fails unless the source is switched on for this client.
func (c Call) needs(source settings.Source) error {
	if slices.Contains(c.Sources, source) {
		return nil
	}
	return fmt.Errorf(
		"The source %s is switched off. The user can switch it on in the Syrup app, or run `syrup-mcp sources "+
			"on %[1]s`; --sources must allow it too.", source)
}
