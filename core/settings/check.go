package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"syrup/core/files"

	"golang.org/x/text/currency"
)

const (
	digits        = "0123456789"
	maxNameLength = 40
)

// recentCurrencies are the ISO 4217 codes that are newer than the tables of x/text.
var recentCurrencies = []string{"MRU", "SLE", "UYW", "VED", "VES", "XCG", "ZWG"}

// Checked returns the system with each value in its one spelling, or says what to correct.
// URL may be anything that ParseAddress reads. Without a name, the system is named after its host.
func (s System) Checked() (System, error) {
	for _, field := range []*string{
		&s.Name, &s.Client, &s.Language, &s.User, &s.TokenURL, &s.AuthorizeURL, &s.RedirectURL, &s.Scope, &s.Proxy,
	} {
		*field = strings.TrimSpace(*field)
	}
	checks := []func() error{s.checkAddress, s.checkName, s.checkCurrency, s.checkLogon, s.checkRoute, s.checkServices}
	for _, check := range checks {
		if err := check(); err != nil {
			return System{}, err
		}
	}
	return s, nil
}

func (s *System) checkAddress() error {
	address, err := ParseAddress(s.URL)
	if err != nil {
		return err
	}
	s.URL, s.Client = address.URL, cmp.Or(s.Client, address.Client)
	s.Language = strings.ToUpper(cmp.Or(s.Language, address.Language))
	if len(s.Client) > 3 || strings.Trim(s.Client, digits) != "" {
		return errors.New("The SAP client is a number of three digits, such as 100.")
	}
	if s.Client != "" {
		s.Client = strings.Repeat("0", 3-len(s.Client)) + s.Client
	}
	if len(s.Language) > 2 || strings.Trim(s.Language, digits+"ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return errors.New("The language is a code of two letters, such as EN or DE.")
	}
	return s.checkURL("address", s.URL)
}

func (s *System) checkURL(what, text string) error {
	address, err := url.Parse(text)
	switch {
	case err != nil || !isWebURL(address) || address.User != nil:
		return fmt.Errorf("The %s must be a URL that starts with https:// and holds no password.", what)
	case address.Scheme == "http" && !IsLoopback(address) && !s.AllowHTTP:
		return fmt.Errorf("Plain http:// would send credentials to %s unencrypted. "+
			"Use https://, or allow plain HTTP for this system (--allow-http, SAP_ALLOW_HTTP=true).", address.Host)
	}
	return nil
}

func (s *System) checkName() error {
	if s.Name == "" {
		address, _ := url.Parse(s.URL)
		s.Name = address.Hostname()
		if strings.Trim(s.Name, digits+".") != "" {
			s.Name, _, _ = strings.Cut(s.Name, ".")
		}
		s.Name = strings.Trim(fmt.Sprintf("%.*s-%s", maxNameLength-4, strings.ReplaceAll(s.Name, ":", ""), s.Client), "-")
	}
	isInvalid := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ._-/()", r)
	}
	if utf8.RuneCountInString(s.Name) > maxNameLength || strings.ContainsFunc(s.Name, isInvalid) ||
		strings.HasPrefix(s.Name, "-") {
		return fmt.Errorf("A system's name has up to %d letters, digits, spaces and . "+
			"_ - / ( ), and does not start with a dash.", maxNameLength)
	}
	return nil
}

func (s *System) checkCurrency() error {
	s.Currency = strings.ToUpper(strings.TrimSpace(s.Currency))
	if s.Currency == "" || slices.Contains(recentCurrencies, s.Currency) {
		return nil
	}
	if _, err := currency.ParseISO(s.Currency); err != nil {
		return fmt.Errorf("The currency must be an ISO 4217 code, such as EUR or USD, not %.20q.", s.Currency)
	}
	return nil
}

// checkLogon also drops what belongs to other ways to log on.
func (s *System) checkLogon() error {
	s.Logon = s.Method()
	if s.Logon != LogonCertificate {
		s.CertificateFile = ""
	}
	if s.Logon != LogonAuthorizationCode {
		s.AuthorizeURL, s.RedirectURL = "", ""
	}
	if s.Logon != LogonAuthorizationCode && s.Logon != LogonClientCredentials {
		s.TokenURL, s.Scope = "", ""
	}
	switch s.Logon {
	case LogonBasic:
		if s.User == "" || strings.Contains(s.User, ":") || strings.ContainsFunc(s.User, unicode.IsControl) {
			return errors.New("Give the SAP user's name, which holds no colon.")
		}
	case LogonCertificate:
		s.User = ""
		s.CertificateFile = files.AbsolutePath(s.CertificateFile)
		if s.CertificateFile == "" {
			return errors.New("Give the PFX or PEM file of the client certificate.")
		}
	case LogonAPIKey, LogonBrowser, LogonKerberos:
		s.User = ""
	case LogonClientCredentials, LogonAuthorizationCode:
		return s.checkOAuth()
	default:
		return fmt.Errorf("The logon is one of %v, not %q.", AllLogons, s.Logon)
	}
	return nil
}

func (s *System) checkOAuth() error {
	if s.User == "" {
		return errors.New("Give the OAuth client ID.")
	}
	if err := s.checkURL("token URL", s.TokenURL); err != nil || s.Logon == LogonClientCredentials {
		return err
	}
	if s.RedirectURL != "" {
		redirect, err := url.Parse(s.RedirectURL)
		if err != nil || redirect.Scheme != "http" || !IsLoopback(redirect) || redirect.Port() == "" {
			return errors.New("The redirect URL must name this machine and a port, such as http://localhost:8765/callback.")
		}
	}
	return s.checkURL("authorize URL", s.AuthorizeURL)
}

func (s *System) checkRoute() error {
	s.CAFile = files.AbsolutePath(s.CAFile)
	s.PinnedSHA256 = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(s.PinnedSHA256, ":", "")), ""))
	if sum, err := hex.DecodeString(s.PinnedSHA256); err != nil || len(sum) != 0 && len(sum) != sha256.Size {
		return errors.New("A pin is the certificate's SHA-256 fingerprint of 64 hexadecimal digits, as the connection " +
			"test shows it.")
	}
	if s.Proxy == "" || strings.EqualFold(s.Proxy, ProxyDirect) {
		s.Proxy = strings.ToLower(s.Proxy)
		return nil
	}
	proxy, err := ParseProxy(s.Proxy)
	if err != nil {
		return err
	}
	if _, hasPassword := proxy.User.Password(); hasPassword {
		return errors.New("The proxy's password belongs in the keychain. " +
			"Save the system in the Syrup app or with `syrup-mcp system add`.")
	}
	if proxy.Scheme == "https" && s.PinnedSHA256 != "" {
		return errors.New("A pinned certificate cannot be used through an https:// proxy. Give a CA file instead.")
	}
	s.Proxy = proxy.String()
	return nil
}

func (s *System) checkServices() error {
	s.AllowedServices, s.ExtraServices = s.reduceToPaths(s.AllowedServices), s.reduceToPaths(s.ExtraServices)
	for index, service := range s.ExtraServices {
		if !strings.HasPrefix(service, "/") {
			s.ExtraServices[index] = "/sap/opu/odata/sap/" + service
		}
	}
	for _, service := range slices.Concat(s.AllowedServices, s.ExtraServices) {
		if strings.ContainsAny(service, "\\#: \t\r\n") || strings.Contains(service, "..") || strings.Contains(service, "//") {
			return errors.New("Name each service as API_PRODUCT_SRV, or by its path on this host, such as " +
				"/sap/opu/odata/sap/API_PRODUCT_SRV.")
		}
	}
	return nil
}

// reduceToPaths reduces pasted URLs of this system's services to their paths, and leaves names as they are.
func (s *System) reduceToPaths(typed []string) (services []string) {
	for _, service := range typed {
		service, _, _ = strings.Cut(strings.TrimSpace(service), "?")
		service = strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(service, s.URL), "$metadata"), "/")
		if strings.HasPrefix(service, "sap/") {
			service = "/" + service
		}
		if service != "" && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services
}
