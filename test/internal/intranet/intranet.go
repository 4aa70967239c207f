// Package intranet runs the parts of a company's network on loopback: a Kerberos realm, and a proxy's tunnels.
package intranet

import (
	"io"
	"net"
	"net/http"
	"strings"
)

// Host is a system's name that tests reach through a proxy only, so that it is never resolved.
const Host = "sap.corp.test"

// OpenTunnel answers a CONNECT with a tunnel to the loopback server at serverURL, whichever host it names.
func OpenTunnel(w http.ResponseWriter, serverURL string) {
	upstream, err := net.Dial("tcp", strings.TrimPrefix(serverURL, "https://"))
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer upstream.Close()
	downstream, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer downstream.Close()
	_, _ = io.WriteString(downstream, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(upstream, downstream) }()
	_, _ = io.Copy(downstream, upstream)
}
