package connection

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"syrup/core/gateway"
	"syrup/core/report"
	"syrup/test/internal/intranet"
)

func diagnose(t *testing.T, system *gateway.System) (diagnosis report.Diagnosis) {
	diagnosis.Untrusted = system.Diagnose(
		t.Context(),
		func(stage report.Stage) { diagnosis.Stages = append(diagnosis.Stages, stage) },
	)
	return diagnosis
}

func assertFailedStage(t *testing.T, diagnosis report.Diagnosis, name string, parts ...string) {
	t.Helper()
	stage, _ := diagnosis.Failed()
	if stage.Name != name {
		t.Fatalf("expected a failure at %q: %+v", name, diagnosis)
	}
	assertContains(t, stage.Detail+" "+stage.Fix, parts...)
}

func TestPrivateAuthority(t *testing.T) {
	authority := issueCertificate(t, nil, "Company CA")
	address := startServer(t, issueCertificate(t, authority, "sap").serverTLS(), answerNoRows)
	assertErrorContains(t, readPartners(install(t).add(password, address)), "does not trust", "CA file")
	for name, data := range map[string][]byte{
		"PEM":                authority.pem(),
		"DER":                authority.certificate.Raw,
		"pasted from a mail": append([]byte("Here it is:\n  "), bytes.ReplaceAll(authority.pem(), []byte("\n"), []byte(" \n  "))...),
		"saved by Notepad":   append([]byte("\uFEFF"), bytes.ReplaceAll(authority.pem(), []byte("\n"), []byte("\r\n"))...),
	} {
		t.Run(name, func(t *testing.T) {
			must(t, readPartners(install(t).add(password, address, "--ca-file", writeFile(t, "ca.cer", data))))
		})
	}
}

func TestPinAcceptsExactlyOneCertificate(t *testing.T) {
	authority := issueCertificate(t, nil, "Company CA")
	caFile := writeFile(t, "ca.pem", authority.pem())
	for expected, server := range map[string]*identity{
		"does not trust": issueCertificate(t, nil, "self-signed"),
		"names no host":  issueCertificate(t, authority, "127.0.0.1", func(c *x509.Certificate) { c.IPAddresses = nil }),
		"another host":   issueCertificate(t, authority, "sap", func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"sap.example"} }),
		"must renew it":  issueCertificate(t, authority, "sap", expiringIn(-1)),
	} {
		t.Run(expected, func(t *testing.T) {
			var requests atomic.Int32
			count := func(w http.ResponseWriter, r *http.Request) { requests.Add(1); answerNoRows(w, r) }
			syrup := install(t)
			diagnosis := diagnose(t, syrup.add(password, startServer(t, server.serverTLS(), count), "--ca-file", caFile))
			assertFailedStage(t, diagnosis, report.StageTLS, expected)
			assertCount(t, "requests before the pin", &requests, 0)

			syrup.run("", "system", "add", "dev", "--pin", strings.ToUpper(diagnosis.Untrusted.SHA256))
			must(t, readPartners(syrup.open()))

			trusted := startServer(t, issueCertificate(t, authority, "sap").serverTLS(), count)
			assertErrorContains(
				t,
				readPartners(syrup.add(password, trusted, "--pin", diagnosis.Untrusted.SHA256)),
				"not the pinned one",
			)
			assertCount(t, "requests in all", &requests, 1)
		})
	}
}

func pfx(t testing.TB, encoder *pkcs12.Encoder, person, authority *identity, passphrase string) []byte {
	data, err := encoder.Encode(person.key, person.certificate, []*x509.Certificate{authority.certificate}, passphrase)
	must(t, err)
	return data
}

func TestClientCertificate(t *testing.T) {
	authority := issueCertificate(t, nil, "Company CA")
	person := issueCertificate(t, authority, user, expiringIn(10))
	caFile, address := writeFile(t, "ca.pem", authority.pem()), startServer(t, mutualTLS(t, authority), answerNoRows)
	der, err := x509.MarshalPKCS8PrivateKey(person.key)
	must(t, err)
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	der, err = pkcs8.ConvertPrivateKeyToPKCS8(person.key, []byte(password))
	must(t, err)
	encrypted := slices.Concat(person.pem(), pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der}))
	// The outer sequence's length is left open, and two zeros end it.
	ber := slices.Concat([]byte{0x30, 0x80}, pfx(t, pkcs12.Modern, person, authority, "")[4:], []byte{0, 0})

	for name, c := range map[string]struct {
		file                 []byte
		passphrase, expected string
	}{
		"AES":                   {pfx(t, pkcs12.Modern, person, authority, password), password, ""},
		"3DES":                  {pfx(t, pkcs12.LegacyDES, person, authority, "grün"), "grün", ""},
		"RC2":                   {pfx(t, pkcs12.LegacyRC2, person, authority, password), password, ""},
		"PEM, the chain first":  {slices.Concat(authority.pem(), key, person.pem()), "", ""},
		"encrypted PEM":         {encrypted, password, ""},
		"PEM, wrong passphrase": {encrypted, "other", "passphrase is wrong"},
		"PEM, no passphrase":    {encrypted, "", "wrong or missing"},
		"BER":                   {ber, "", "in BER"},
		"wrong passphrase":      {pfx(t, pkcs12.Modern, person, authority, password), "other", "passphrase is wrong"},
		"expired":               {pfx(t, pkcs12.Modern, issueCertificate(t, authority, user, expiringIn(-1)), authority, ""), "", "expired on"},
		"PEM without a key":     {person.pem(), "", "private key"},
		"DER without a key":     {person.certificate.Raw, "", "no private key"},
		"cut off":               {pfx(t, pkcs12.Modern, person, authority, "")[:300], "", "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			syrup := install(t)
			output, code := syrup.try(
				c.passphrase,
				"system",
				"add",
				"--host",
				address,
				"--ca-file",
				caFile,
				"--certificate",
				writeFile(t, "me", c.file),
				"--format",
				"json",
			)
			if (code == 0) != (c.expected == "") {
				t.Fatalf("exit code %d: %s", code, output)
			}
			if assertContains(t, output, c.expected); c.expected != "" {
				return
			}
			if shown := decode[report.SystemStatus](t, output).Certificate; shown.Subject != "CN="+user || !shown.ExpiresSoon() {
				t.Errorf("shown as %+v", shown)
			}
			must(t, readPartners(syrup.open()))
		})
	}

	for name, version := range map[string]uint16{"TLS 1.2": tls.VersionTLS12, "TLS 1.3": tls.VersionTLS13} {
		t.Run(name, func(t *testing.T) {
			config := mutualTLS(t, authority)
			config.MaxVersion = version
			address := startServer(t, config, answerNoRows)
			own := writeFile(t, "me.pem", slices.Concat(person.pem(), key))
			stages := diagnose(t, install(t).add("", address, "--ca-file", caFile, "--certificate", own)).Stages
			if len(stages) != 6 || stages[2].Outcome != report.Warning || stages[5].Outcome != report.Passed {
				t.Errorf("expected all passed, with a warning of the expiry: %+v", stages)
			}
			assertFailedStage(
				t,
				diagnose(t, install(t).add(password, address, "--ca-file", caFile)),
				report.StageLogon,
				"client certificate",
			)
		})
	}
}

// newProxy tunnels to one server only, for the user "me" with the password.
func newProxy(t testing.TB, server, password string) (address string, tunnels *atomic.Int32) {
	tunnels = &atomic.Int32{}
	address = startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+password)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnels.Add(1)
		intranet.OpenTunnel(w, server)
	})
	return strings.Replace(address, "//", "//me@", 1), tunnels
}

func TestProxyWithAPassword(t *testing.T) {
	server := issueCertificate(t, nil, "sap")
	address := startServer(t, server.serverTLS(), answerNoRows)
	proxy, tunnels := newProxy(t, address, "p@ss/w#rd")
	syrup := install(t)
	system := syrup.add(password+"\nwrong", address, "--ca-file", writeFile(t, "ca.pem", server.pem()), "--proxy", proxy)
	assertErrorContains(t, readPartners(system), "The proxy demands a logon.")
	assertFailedStage(t, diagnose(t, system), report.StageAddress, "The proxy demands a logon.")

	syrup.run("\np@ss/w#rd\n", "system", "add", "dev")
	must(t, readPartners(system))
	assertCount(t, "tunnels", tunnels, 1)
}

func TestDiagnosisNamesAWrongPort(t *testing.T) {
	plain := startServer(t, nil, answerNoRows)
	assertFailedStage(
		t,
		diagnose(t, install(t).add(password, strings.TrimPrefix(plain, "http://"))),
		report.StageTLS,
		"does not speak HTTPS",
	)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	listener.Close()
	assertFailedStage(
		t,
		diagnose(t, install(t).add(password, listener.Addr().String())),
		report.StageAddress,
		"cannot be reached",
		"Please check the port",
	)
}
