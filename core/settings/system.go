package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"syrup/core/problem"

	"golang.org/x/net/http/httpproxy"
)

// DemoName names the built-in demo system.
const DemoName = "demo"

// ProxyDirect is the value of a proxy setting that bypasses the computer's proxy.
const ProxyDirect = "direct"

// Logon is a way to prove to SAP who is calling.
type Logon string

// The ways to log on. The zero value means Basic.
const (
	LogonBasic             Logon = "basic"
	LogonCertificate       Logon = "certificate"
	LogonClientCredentials Logon = "client-credentials"
	LogonAuthorizationCode Logon = "authorization-code"
	LogonAPIKey            Logon = "api-key"
	// LogonBrowser signs in with the user's browser, which hands Syrup a reentrance ticket.
	LogonBrowser Logon = "browser"
	// LogonKerberos sends the Kerberos ticket of the user who is signed in to the computer.
	LogonKerberos Logon = "kerberos"
)

// AllLogons lists every way to log on that this operating system supports.
var AllLogons = listLogons()

func listLogons() []Logon {
	logons := []Logon{
		LogonBasic,
		LogonCertificate,
		LogonClientCredentials,
		LogonAuthorizationCode,
		LogonAPIKey,
		LogonBrowser,
	}
	if runtime.GOOS == "darwin" {
		return logons
	}
	return append(logons, LogonKerberos)
}

// SecretName says what a user calls the secret of this way to log on.
func (l Logon) SecretName() string {
	switch l {
	case LogonCertificate:
		return "certificate passphrase"
	case LogonClientCredentials, LogonAuthorizationCode:
		return "client secret"
	case LogonAPIKey:
		return "API key"
	default:
		return "password"
	}
}

// NeedsSecret is false where there may be none: a key file may be unencrypted, and an OAuth client public.
func (l Logon) NeedsSecret() bool {
	return l.HasSecret() && l != LogonCertificate && l != LogonAuthorizationCode
}

// HasSecret is false for single sign-on, where the user gives Syrup neither a user name nor a secret.
func (l Logon) HasSecret() bool { return l != LogonBrowser && l != LogonKerberos }

// NeedsSignIn reports whether the user has to run `system sign-in` before the first call.
func (l Logon) NeedsSignIn() bool { return l == LogonBrowser || l == LogonAuthorizationCode }

// System is all that a connection needs, apart from its secret.
type System struct {
	Name string `json:"name"`
	// URL is scheme, host and an optional path prefix, with no last slash.
	URL      string `json:"url"`
	Client   string `json:"client,omitempty"`
	Language string `json:"language,omitempty"`
	// Currency is the ISO code of the reporting currency, the default of the currency argument.
	Currency string `json:"currency,omitempty"`
	// Production marks a production system in the app.
	Production bool `json:"production,omitzero"`

	Logon Logon `json:"logon,omitempty"`
	// User is the SAP user, or the OAuth client ID.
	User            string `json:"user,omitempty"`
	CertificateFile string `json:"certificateFile,omitempty"`
	TokenURL        string `json:"tokenUrl,omitempty"`
	AuthorizeURL    string `json:"authorizeUrl,omitempty"`
	Scope           string `json:"scope,omitempty"`
	// RedirectURL is the loopback address registered for the OAuth client. Empty means any free port.
	RedirectURL string `json:"redirectUrl,omitempty"`

	CAFile string `json:"caFile,omitempty"`
	// PinnedSHA256 is the fingerprint of the one server certificate that the user accepted.
	PinnedSHA256 string `json:"pinnedSha256,omitempty"`
	AllowHTTP    bool   `json:"allowHttp,omitzero"`
	// AllowRSAKeyExchange also offers the TLS 1.2 ciphers without forward secrecy, which older SAP servers need.
	AllowRSAKeyExchange bool `json:"allowRsaKeyExchange,omitzero"`
	// Proxy may name a user, whose password is a secret. Empty selects the computer's proxy, and ProxyDirect none.
	Proxy string `json:"proxy,omitempty"`

	// AllowedServices, unless empty, are the only services that any tool may read.
	AllowedServices []string `json:"allowedServices,omitempty"`
	// ExtraServices are paths of services to offer although no catalog lists them.
	ExtraServices []string `json:"extraServices,omitempty"`
}

// Demo returns the built-in demo system, which is never saved.
func Demo() System { return System{Name: DemoName, URL: "http://demo.invalid"} }

// Sandbox returns the preset for SAP's public sandbox, which takes the API key of an api.sap.com account.
func Sandbox() System {
	return System{Name: "sandbox", URL: "https://sandbox.api.sap.com/s4hanacloud", Logon: LogonAPIKey}
}

// Method is the way to log on, with the default spelt out.
func (s System) Method() Logon { return cmp.Or(s.Logon, LogonBasic) }

// Place describes the address and the client for a person.
func (s System) Place() string {
	if s.Client == "" {
		return s.URL + ", default client"
	}
	return s.URL + ", client " + s.Client
}

// ProxyBy returns the proxy that variables such as HTTPS_PROXY and NO_PROXY choose for the system, with any password.
func (s System) ProxyBy(variables *httpproxy.Config) string {
	if address, err := url.Parse(s.URL); err == nil {
		if proxy, _ := variables.ProxyFunc()(address); proxy != nil {
			return proxy.String()
		}
	}
	return ""
}

// Equal reports whether a connection opened for s also serves other.
func (s System) Equal(other System) bool { return reflect.DeepEqual(s, other) }

// IsDemo reports whether s is the built-in demo system.
func (s System) IsDemo() bool { return s.Name == DemoName }

// ErrNoSystem tells a caller how to connect.
var ErrNoSystem error = &problem.Error{
	Kind:   problem.Configuration,
	Cause:  "No SAP system is connected.",
	Action: "add one in the Syrup app, or run `syrup-mcp system add`; `syrup-mcp system use demo` tries the demo",
}

// System returns the system of that name, or the current one for an empty name.
func (s Settings) System(name string) (System, error) {
	name = cmp.Or(name, s.Current)
	if name == "" && len(s.Systems) > 0 {
		return System{}, &problem.Error{
			Kind:   problem.Configuration,
			Cause:  "No SAP system is chosen.",
			Action: "choose one in the Syrup app, or run `syrup-mcp system use NAME`",
		}
	} else if name == "" {
		return System{}, ErrNoSystem
	}
	names := []string{DemoName}
	if strings.EqualFold(name, DemoName) {
		return Demo(), nil
	}
	for _, system := range s.Systems {
		if strings.EqualFold(system.Name, name) {
			return system, nil
		}
		names = append(names, system.Name)
	}
	return System{}, &problem.Error{
		Kind:  problem.Configuration,
		Cause: fmt.Sprintf("No system is named %q. Systems: %s.", name, strings.Join(names, ", ")),
	}
}

// Put checks a system and adds it, or replaces the one of its name.
// The first one saved becomes current, also in place of the demo.
func (s *Settings) Put(system System) error {
	system, err := system.Checked()
	if err != nil {
		return err
	}
	if strings.EqualFold(system.Name, DemoName) || strings.EqualFold(system.Name, EnvironmentName) {
		return fmt.Errorf("The name %q is Syrup's own. Choose another.", system.Name)
	}
	if s.Current == "" || len(s.Systems) == 0 || strings.EqualFold(s.Current, system.Name) {
		s.Current = system.Name
	}
	s.Systems = slices.Clone(s.Systems)
	if index := s.index(system.Name); index >= 0 {
		s.Systems[index] = system
	} else {
		s.Systems = append(s.Systems, system)
	}
	return nil
}

// Use makes a system the current one.
func (s *Settings) Use(name string) error {
	system, err := s.System(name)
	if err == nil {
		s.Current = system.Name
	}
	return err
}

// Rename gives a saved system another name, under which it stays current if it was.
func (s *Settings) Rename(oldName, newName string) error {
	index := s.index(oldName)
	switch other := s.index(newName); {
	case index < 0:
		return fmt.Errorf("No saved system is named %q.", oldName)
	case newName == "":
		return errors.New("Give the new name.")
	case other >= 0 && other != index:
		return fmt.Errorf("Another system is named %q. Choose another name.", newName)
	}
	s.Systems = slices.Clone(s.Systems)
	s.Systems[index].Name = newName
	if strings.EqualFold(s.Current, oldName) {
		s.Current = newName
	}
	// Put checks the name, and would make the system current where none is.
	return new(*s).Put(s.Systems[index])
}

// Remove forgets a system. If it was current, none is: no other starts to answer unasked.
func (s *Settings) Remove(name string) error {
	if name == "" {
		return errors.New("Name the system to remove.")
	}
	system, err := s.System(name)
	if err != nil {
		return err
	}
	if system.IsDemo() {
		return errors.New("The demo system is built in and cannot be removed.")
	}
	index := s.index(system.Name)
	s.Systems = slices.Delete(slices.Clone(s.Systems), index, index+1)
	if strings.EqualFold(s.Current, system.Name) {
		s.Current = ""
	}
	return nil
}

func (s Settings) index(name string) int {
	return slices.IndexFunc(s.Systems, func(system System) bool { return strings.EqualFold(system.Name, name) })
}
