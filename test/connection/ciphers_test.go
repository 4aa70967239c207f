package connection

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"testing"

	"syrup/core/problem"
	"syrup/core/report"
)

func TestRSAKeyExchangeNeedsTheSwitchAndKeepsCertificateChecks(t *testing.T) {
	authority := issueCertificate(t, nil, "Company CA")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	template := *issueCertificate(t, authority, "sap").certificate
	template.PublicKey = nil
	der, err := x509.CreateCertificate(rand.Reader, &template, authority.certificate, key.Public(), authority.key)
	must(t, err)

	for _, suite := range []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_CBC_SHA} {
		t.Run(tls.CipherSuiteName(suite), func(t *testing.T) {
			syrup := install(t)
			system := syrup.add(password, startServer(t, &tls.Config{
				Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}},
				CipherSuites: []uint16{suite},
				MaxVersion:   tls.VersionTLS12,
			}, answerNoRows))
			assertErrorContains(t, readPartners(system), "older ciphers")
			diagnosis := diagnose(t, system)
			assertFailedStage(t, diagnosis, report.StageTLS, "only RSA key exchange", "--allow-rsa-key-exchange")
			if stage, _ := diagnosis.Failed(); stage.Kind != problem.RSAKeyExchange {
				t.Errorf("kind %q", stage.Kind)
			}

			syrup.run("", "system", "add", "dev", "--allow-rsa-key-exchange")
			assertKind(t, readPartners(syrup.open()), problem.CertificateUntrusted)
			syrup.run("", "system", "add", "dev", "--ca-file", writeFile(t, "ca.pem", authority.pem()))
			must(t, readPartners(syrup.open()))
		})
	}
}
