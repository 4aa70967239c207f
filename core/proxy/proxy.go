// Package proxy finds the proxy that the computer's settings choose for a URL.
package proxy

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"syrup/core/settings"
)

const (
	// lookupTimeout bounds reading the settings, and fetching and running a PAC script.
	lookupTimeout = 5 * time.Second
	// cacheLifetime is how long a laptop that changes networks may keep its route.
	cacheLifetime = 30 * time.Second
)

// Route is how a request leaves the computer.
type Route struct {
	// Proxy is nil for a direct connection.
	Proxy *url.URL
	// Source names what chose the route. It is empty if nothing is configured.
	Source string
}

// String describes the route to a user, without a proxy's password.
func (r Route) String() string {
	text := "direct"
	if r.Proxy != nil {
		text = "through " + r.Proxy.Scheme + "://" + r.Proxy.Host
	}
	if r.Source == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, r.Source)
}

type cachedRoute struct {
	mu     sync.Mutex
	route  Route
	expiry time.Time
}

// routes maps an origin to its *cachedRoute.
var routes sync.Map

// FindRoute returns the route of HTTPS_PROXY and HTTP_PROXY where the one for the scheme is set, and otherwise that of
// the operating system's settings. Loopback is always direct. So is a URL whose PAC script fails, as in browsers.
func FindRoute(address *url.URL) Route {
	if settings.IsLoopback(address) {
		return Route{}
	}
	variables := httpproxy.FromEnvironment()
	name, value := "HTTPS_PROXY", variables.HTTPSProxy
	if address.Scheme == "http" {
		name, value = "HTTP_PROXY", variables.HTTPProxy
	}
	if value != "" {
		proxy, _ := variables.ProxyFunc()(address)
		if proxy == nil {
			name = "NO_PROXY"
		}
		return Route{Proxy: proxy, Source: name}
	}

	// A PAC script is given the origin alone, as browsers do, since path and query hold business data.
	origin := &url.URL{Scheme: address.Scheme, Host: address.Host, Path: "/"}
	entry, _ := routes.LoadOrStore(origin.String(), &cachedRoute{})
	cached := entry.(*cachedRoute)
	cached.mu.Lock()
	defer cached.mu.Unlock()
	if time.Now().After(cached.expiry) {
		ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
		defer cancel()
		cached.route = readSystemConfig(ctx).selectRoute(ctx, origin)
		cached.expiry = time.Now().Add(cacheLifetime)
	}
	return cached.route
}

// systemConfig is the operating system's proxy settings.
type systemConfig struct {
	// autoDetect asks for WPAD, which only Windows performs.
	autoDetect bool
	scriptURL  string
	// proxies maps http, https and socks to host:port.
	proxies map[string]string
	// exceptions are host patterns with *, networks in CIDR notation, and <local> for names without a dot.
	exceptions []string
}

func (c systemConfig) selectRoute(ctx context.Context, origin *url.URL) Route {
	var fallback Route
	if c.scriptURL != "" || c.autoDetect {
		source := "the PAC script " + redactURL(c.scriptURL)
		if c.scriptURL == "" {
			source = "the network's PAC script"
		}
		proxy, err := runScript(ctx, c, origin)
		if err == nil {
			return Route{Proxy: proxy, Source: source}
		}
		// Auto-detection is on by default on Windows, and usually finds nothing.
		if c.scriptURL != "" {
			fallback.Source = fmt.Sprintf("%s failed: %.100v", source, err)
		}
	}
	server := c.proxies[origin.Scheme]
	if socks := c.proxies["socks"]; server == "" && socks != "" {
		server = "socks5://" + socks
	}
	proxy, err := settings.ParseProxy(server)
	switch {
	case server == "":
		return fallback
	case err != nil:
		return Route{Source: "the computer's proxy setting is not a valid address"}
	case c.isException(origin):
		return Route{Source: "an exception in the computer's proxy settings"}
	}
	return Route{Proxy: proxy, Source: "the computer's proxy settings"}
}

func redactURL(text string) string {
	if address, err := url.Parse(text); err == nil {
		return address.Redacted()
	}
	return text
}

func (c systemConfig) isException(origin *url.URL) bool {
	host := strings.ToLower(origin.Hostname())
	ip, _ := netip.ParseAddr(host)
	for _, exception := range c.exceptions {
		pattern := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(exception)), origin.Scheme+"://")
		if network, isNetwork := parseNetwork(pattern); isNetwork && network.Contains(ip) {
			return true
		}
		if strings.HasPrefix(pattern, ".") {
			pattern = "*" + pattern
		}
		matchesHost, _ := path.Match(pattern, host)
		matchesPort, _ := path.Match(pattern, strings.ToLower(origin.Host))
		if matchesHost || matchesPort || pattern == "<local>" && !strings.ContainsAny(host, ".:") {
			return true
		}
	}
	return false
}

// parseNetwork reads CIDR notation, and macOS's short form such as 169.254/16.
func parseNetwork(text string) (network netip.Prefix, isNetwork bool) {
	address, bits, _ := strings.Cut(text, "/")
	if dotCount := strings.Count(address, "."); dotCount < 3 && !strings.Contains(address, ":") {
		address += strings.Repeat(".0", 3-dotCount)
	}
	network, err := netip.ParsePrefix(address + "/" + bits)
	return network, err == nil
}
