package web

import (
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"slices"
	"sync/atomic"
)

// rsaCipherSuites are those with RSA key exchange and AES. ABAP's old default for ssl/ciphersuites offers no others.
var rsaCipherSuites = []uint16{
	tls.TLS_RSA_WITH_AES_128_GCM_SHA256,
	tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_RSA_WITH_AES_128_CBC_SHA,
	tls.TLS_RSA_WITH_AES_256_CBC_SHA,
}

// ListCipherSuitesWithRSA returns Go's secure cipher suites, and those with RSA key exchange and AES.
func ListCipherSuitesWithRSA() []uint16 {
	var suites []uint16
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	return append(suites, rsaCipherSuites...)
}

// IsRSAKeyExchange reports whether a negotiated cipher suite lacks forward secrecy.
func IsRSAKeyExchange(suite uint16) bool { return slices.Contains(rsaCipherSuites, suite) }

// NeedsRSAKeyExchange reports whether a server for which Probe returned probeErr negotiates RSA key exchange.
// It ends the handshake as soon as the suite is known, and sends no request.
func NeedsRSAKeyExchange(ctx context.Context, options Options, address *url.URL, probeErr error) bool {
	// Some servers close the connection in place of a handshake_failure alert.
	if kind := ClassifyError(probeErr).Kind; kind != HandshakeRefused && kind != ConnectionLost {
		return false
	}
	var negotiated atomic.Uint32
	options.TLS = &tls.Config{
		CipherSuites: ListCipherSuitesWithRSA(),
		// VerifyConnection fails every handshake, so nothing is trusted.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			negotiated.Store(uint32(state.CipherSuite))
			return errors.New("the cipher suite is known")
		},
	}
	_, _ = Probe(ctx, options, address)
	return IsRSAKeyExchange(uint16(negotiated.Load()))
}
