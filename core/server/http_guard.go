package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// guard turns away requests that lack the token, and those that a web page makes a browser send.
type guard struct {
	tokenHash   [sha256.Size]byte
	hosts       []string
	certificate *x509.Certificate
	// remote means that other machines can reach the port.
	remote bool
}

func newGuard(options HTTPOptions, listenHost string, remote bool) guard {
	g := guard{tokenHash: sha256.Sum256([]byte(options.Token)), remote: remote}
	for _, host := range append([]string{"localhost", listenHost}, options.Hosts...) {
		if _, afterScheme, isURL := strings.Cut(host, "://"); isURL {
			host, _, _ = strings.Cut(afterScheme, "/")
		}
		if name := hostname(strings.TrimSpace(host)); name != "" {
			g.hosts = append(g.hosts, name)
		}
	}
	if options.Certificate != nil {
		g.certificate = options.Certificate.Leaf
	}
	return g
}

func (g guard) refuseForeign(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !g.acceptsHost(r.Host):
			http.Error(w, "This Host is not one of the server's names. Add it with --allow-host.", http.StatusForbidden)
		case slices.ContainsFunc(r.Header.Values("Origin"), g.isForeignOrigin):
			http.Error(w, "Requests from this Origin are refused.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// acceptsHost takes any IP address on a remote port, where load balancers and probes use ones that the
// server cannot know. DNS rebinding, which this check is for, needs a name.
func (g guard) acceptsHost(authority string) bool {
	name := hostname(authority)
	_, err := netip.ParseAddr(name)
	return g.isOwn(name) || g.remote && err == nil
}

func (g guard) isForeignOrigin(origin string) bool {
	parsed, err := url.Parse(origin)
	return err != nil || !g.isOwn(hostname(parsed.Host))
}

func (g guard) isOwn(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil && address.IsLoopback() {
		return true
	}
	return slices.Contains(g.hosts, name) || g.certificate != nil && g.certificate.VerifyHostname(name) == nil
}

func hostname(authority string) string {
	return strings.ToLower((&url.URL{Host: authority}).Hostname())
}

func (g guard) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		hash := sha256.Sum256([]byte(strings.TrimSpace(token)))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(hash[:], g.tokenHash[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="syrup"`)
			message := "Send the header `Authorization: Bearer TOKEN`. `syrup-mcp token` shows the token."
			if r.Method == http.MethodGet && r.URL.Path == "/mcp" {
				message = endpointExplanation + " " + message
			}
			http.Error(w, message, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
