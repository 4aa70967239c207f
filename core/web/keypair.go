package web

import (
	"bytes"
	"crypto/tls"
	"fmt"
)

// LoadKeyPair reads a server's certificate chain and its key from PEM files, which may be the same one.
func LoadKeyPair(chainFile, keyFile string) (tls.Certificate, error) {
	chain, _, err := readCertificateFile(chainFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, _, err := readCertificateFile(keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(bytes.TrimSpace(chain), bytes.TrimSpace(key))
	if err != nil {
		return pair, fmt.Errorf("%s cannot serve TLS (%w). "+
			"Give PEM files, with the server's certificate first and a key that has no passphrase.", chainFile, err)
	}
	return pair, nil
}
