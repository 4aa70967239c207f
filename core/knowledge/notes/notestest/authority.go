package notestest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// The Passports' owner and passphrase.
const (
	User       = "S0001234567"
	Passphrase = `pa$s "wörd" `
)

type authority struct {
	t    testing.TB
	root tls.Certificate
	pool *x509.CertPool
}

func newAuthority(t testing.TB) *authority {
	a := &authority{t: t, pool: x509.NewCertPool()}
	a.root = a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Stand-in CA"}, NotAfter: time.Now().AddDate(2, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	a.pool.AddCert(a.root.Leaf)
	return a
}

func (a *authority) sign(template *x509.Certificate) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		a.t.Fatal(err)
	}
	issuer := a.root
	if template.IsCA {
		issuer = tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().AddDate(-1, 0, 0)
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		a.t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(encoded)
	if err != nil {
		a.t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key, Leaf: leaf}
}

func (a *authority) server(names []string) tls.Certificate {
	return a.sign(
		&x509.Certificate{
			DNSNames:    names,
			NotAfter:    time.Now().AddDate(0, 1, 0),
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		},
	)
}

func publicKeyHash(certificate tls.Certificate) string {
	hash := sha256.Sum256(certificate.Leaf.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(hash[:])
}

// WritePassport returns the path of a new PFX file that holds a Passport and its authority. A nil encoder means AES.
func (s *SAP) WritePassport(encoder *pkcs12.Encoder, expires time.Time) string {
	if encoder == nil {
		encoder = pkcs12.Modern2023
	}
	passport := s.authority.sign(
		&x509.Certificate{
			Subject:     pkix.Name{CommonName: User},
			NotAfter:    expires,
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		},
	)
	content, err := encoder.Encode(passport.PrivateKey, passport.Leaf, []*x509.Certificate{s.authority.root.Leaf},
		Passphrase)
	if err != nil {
		s.t.Fatal(err)
	}
	path := filepath.Join(s.t.TempDir(), "my passport.pfx")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}
