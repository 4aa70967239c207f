package web

import (
	"crypto"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"syrup/core/files"
	"syrup/core/report"
)

// Describe returns what a user needs to recognise a certificate.
func Describe(certificate *x509.Certificate) report.Certificate {
	sum := sha256.Sum256(certificate.Raw)
	return report.Certificate{
		Subject: certificate.Subject.String(),
		Issuer:  certificate.Issuer.String(),
		Expires: certificate.NotAfter,
		SHA256:  hex.EncodeToString(sum[:]),
	}
}

// LoadIdentity reads a client certificate, its chain and its key from a PFX or PEM file.
// A certificate outside its dates is returned together with an error that says so.
func LoadIdentity(path, passphrase string) (tls.Certificate, error) {
	data, blocks, err := readCertificateFile(path)
	if err != nil {
		return tls.Certificate{}, err
	}
	var key crypto.PrivateKey
	var chain []*x509.Certificate
	if len(blocks) > 0 {
		key, chain, err = decodePEM(blocks, passphrase)
	} else {
		key, chain, err = decodePFX(data, passphrase)
	}
	if errors.Is(err, pkcs12.ErrIncorrectPassword) || errors.Is(err, x509.IncorrectPasswordError) {
		return tls.Certificate{}, fmt.Errorf("The passphrase is wrong or missing for %s.", path)
	} else if err != nil {
		return tls.Certificate{}, fmt.Errorf("%s is not a usable client certificate: %w. "+
			"Export it as a PFX file with its private key.", path, err)
	}

	// Exporters put the chain in any order.
	own := slices.IndexFunc(chain, func(certificate *x509.Certificate) bool {
		signer, signs := key.(crypto.Signer)
		public, compares := certificate.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return signs && compares && public.Equal(signer.Public())
	})
	if own < 0 {
		return tls.Certificate{}, fmt.Errorf("%s needs both a certificate and that certificate's private key.", path)
	}
	leaf := chain[own]
	identity := tls.Certificate{PrivateKey: key, Leaf: leaf, Certificate: [][]byte{leaf.Raw}}
	for _, issuer := range slices.Delete(chain, own, own+1) {
		identity.Certificate = append(identity.Certificate, issuer.Raw)
	}
	if now := time.Now(); now.After(leaf.NotAfter) {
		err = fmt.Errorf("The certificate in %s expired on %s. Get a new one.", path, leaf.NotAfter.Format(time.DateOnly))
	} else if now.Before(leaf.NotBefore) {
		err = fmt.Errorf("The certificate in %s is not valid before %s. "+
			"Check this computer's clock.", path, leaf.NotBefore.Format(time.DateOnly))
	}
	return identity, err
}

func decodePFX(data []byte, passphrase string) (crypto.PrivateKey, []*x509.Certificate, error) {
	if _, err := x509.ParseCertificate(data); err == nil {
		return nil, nil, errors.New("it holds no private key")
	}
	key, first, rest, err := pkcs12.DecodeChain(data, passphrase)
	if err != nil && strings.Contains(err.Error(), "indefinite length") {
		err = errors.New("it is in BER, as Firefox and some Java tools write it; Windows, macOS and OpenSSL convert it")
	} else if err != nil && strings.Contains(err.Error(), "asn1:") {
		err = errors.New("it is damaged, or neither PFX nor PEM")
	}
	return key, append([]*x509.Certificate{first}, rest...), err
}

func decodePEM(blocks []*pem.Block, passphrase string) (key crypto.PrivateKey, chain []*x509.Certificate, err error) {
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			var certificate *x509.Certificate
			certificate, err = x509.ParseCertificate(block.Bytes)
			chain = append(chain, certificate)
		} else if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			key, err = decodeKey(block, passphrase)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return key, chain, nil
}

//nolint:staticcheck // PEM's own encryption is weak, but what older OpenSSL wrote; it is only read here.
func decodeKey(block *pem.Block, passphrase string) (crypto.PrivateKey, error) {
	if x509.IsEncryptedPEMBlock(block) {
		der, err := x509.DecryptPEMBlock(block, []byte(passphrase))
		if err != nil {
			return nil, err
		}
		key, err := decodeKey(&pem.Block{Type: block.Type, Bytes: der}, "")
		if err != nil {
			// Some wrong passphrases get past the check of the padding.
			return nil, x509.IncorrectPasswordError
		}
		return key, nil
	}
	switch block.Type {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case "ENCRYPTED PRIVATE KEY":
		key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(passphrase))
		if err != nil && (passphrase == "" || strings.Contains(err.Error(), "incorrect password")) {
			err = x509.IncorrectPasswordError
		}
		return key, err
	}
	return x509.ParsePKCS8PrivateKey(block.Bytes)
}

// LoadAuthorities returns the system's certificate authorities and those of a PEM or DER file.
func LoadAuthorities(path string) (*x509.CertPool, error) {
	data, blocks, err := readCertificateFile(path)
	if err != nil {
		return nil, err
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	found := false
	for _, block := range append(blocks, &pem.Block{Bytes: data}) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			pool.AddCert(certificate)
			found = true
		}
	}
	if !found {
		return nil, fmt.Errorf("The CA file %s holds no certificate. "+
			"Export the CA's certificate as PEM (Base-64) or DER.", path)
	}
	return pool, nil
}

func readCertificateFile(path string) (data []byte, blocks []*pem.Block, err error) {
	if data, err = files.Read(path); err != nil {
		return nil, nil, fmt.Errorf("The certificate file %w", err)
	}
	// PEM that was pasted from a mail or a YAML file is indented, which pem.Decode does not take.
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.Trim(line, " \t\u00a0\ufeff")
	}
	for block, rest := pem.Decode([]byte(strings.Join(lines, "\n"))); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return data, blocks, nil
}
