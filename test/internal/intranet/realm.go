package intranet

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/service"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"syrup/test/internal/harness"
)

const realmConfig = `[libdefaults]
default_realm = EXAMPLE.TEST
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
udp_preference_limit = 1
[realms]
EXAMPLE.TEST = {
  kdc = %[1]s
  kdc_listen = ""
  kdc_tcp_listen = %[1]s
  database_name = %[2]s/principals
  key_stash_file = %[2]s/stash
}
`

// Realm is an MIT KDC on loopback, with the user JDOE and the service HTTP/localhost.
type Realm struct {
	// Env points a process to the realm and to CachePath.
	Env       []string
	CachePath string

	t      testing.TB
	keytab *keytab.Keytab

	mu             sync.Mutex
	acceptedTokens []string
}

// StartRealm starts a KDC that ends with the test, or skips the test.
func StartRealm(t testing.TB) *Realm {
	t.Helper()
	directory := t.TempDir()
	configPath, keytabPath := filepath.Join(directory, "krb5.conf"), filepath.Join(directory, "http.keytab")
	r := &Realm{t: t, CachePath: filepath.Join(directory, "cache")}
	r.Env = []string{"KRB5_CONFIG=" + configPath, "KRB5_KDC_PROFILE=" + configPath, "KRB5CCNAME=FILE:" + r.CachePath}
	kdc := exec.CommandContext(t.Context(), harness.Need(t, "krb5kdc"), "-n")
	kdc.Env = r.Env

	// The listener reserves a free port until the KDC starts.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	defer listener.Close()
	address := listener.Addr().String()
	r.must(os.WriteFile(configPath, fmt.Appendf(nil, realmConfig, address, directory), 0o600))
	r.run("", "kdb5_util", "create", "-s", "-P", "master password")
	r.run("addprinc -pw secret JDOE\naddprinc -randkey HTTP/localhost\nktadd -k "+keytabPath+" HTTP/localhost\n",
		"kadmin.local")
	r.keytab, err = keytab.Load(keytabPath)
	r.must(err)

	r.must(listener.Close())
	r.must(kdc.Start())
	t.Cleanup(func() { _ = kdc.Wait() })
	harness.WaitUntil(t, "the KDC listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return r
}

// SignIn puts the user's ticket in the cache.
func (r *Realm) SignIn() { r.run("secret\n", "kinit", "JDOE") }

// SignOut deletes the cache.
func (r *Realm) SignOut() { r.run("", "kdestroy") }

// AcceptToken decrypts the ticket in a Negotiate header with the service's key. An invalid or replayed one fails the test.
func (r *Realm) AcceptToken(header string) bool {
	encoded, isNegotiate := strings.CutPrefix(header, "Negotiate ")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if !isNegotiate || err != nil {
		return false
	}
	var token spnego.SPNEGOToken
	if token.Unmarshal(data) != nil {
		// Wine sends the Kerberos token without SPNEGO around it.
		var bare spnego.KRB5Token
		if err := bare.Unmarshal(data); err != nil {
			r.t.Errorf("a token is neither SPNEGO nor Kerberos: %v", err)
			return false
		}
		token = spnego.SPNEGOToken{Init: true}
		token.NegTokenInit.MechTypes, token.NegTokenInit.MechTokenBytes = append(token.NegTokenInit.MechTypes, bare.OID), data
	}
	// An MIT KDC's PAC lacks the buffers of Active Directory's, which gokrb5 expects.
	isAccepted, _, status := spnego.SPNEGOService(r.keytab, service.DecodePAC(false)).AcceptSecContext(&token)
	if !isAccepted {
		r.t.Errorf("a token was rejected: %v", status)
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.acceptedTokens = append(r.acceptedTokens, encoded)
	return true
}

// ListTokens returns the tokens that were accepted.
func (r *Realm) ListTokens() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.acceptedTokens)
}

func (r *Realm) run(stdin, program string, args ...string) {
	r.t.Helper()
	command := exec.Command(harness.Need(r.t, program), args...)
	command.Env, command.Stdin = r.Env, strings.NewReader(stdin)
	if output, err := command.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (r *Realm) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
