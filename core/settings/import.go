package settings

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"syrup/core/files"
)

// Draft is a system as a user typed or imported it, with the secrets that are to go to the keychain.
type Draft struct {
	System
	// Secret is what Logon.SecretName names. Empty keeps the saved one.
	Secret string `json:"-"`
	// ProxyPassword may also stand in the proxy's URL. Empty keeps the saved one.
	ProxyPassword string `json:"-"`
	// Replaces is the system's former name, if the user renamed it.
	Replaces string `json:"-"`
}

// Import reads a system from an .env file or a BTP service key. It saves nothing, and leaves the name empty.
func Import(path string) (Draft, error) {
	path = files.AbsolutePath(path)
	data, err := files.Read(path)
	if err != nil {
		return Draft{}, err
	}
	draft, err := parseImport(string(data), filepath.Dir(path))
	if err != nil {
		return Draft{}, fmt.Errorf("%s: %w", path, err)
	}
	return draft, nil
}

// Inherit keeps what a file does not say of the saved system that it replaces, so that no limit falls away unnoticed.
func (d *Draft) Inherit(saved System) {
	d.AllowedServices, d.ExtraServices = saved.AllowedServices, saved.ExtraServices
	d.Currency, d.Production = saved.Currency, saved.Production
	if address, err := ParseAddress(d.URL); err != nil || address.URL != saved.URL {
		return // What the user trusted for one host says nothing about another.
	}
	d.Client, d.Language = cmp.Or(d.Client, saved.Client), cmp.Or(d.Language, saved.Language)
	d.Scope, d.RedirectURL = saved.Scope, saved.RedirectURL
	d.CAFile, d.Proxy = cmp.Or(d.CAFile, saved.CAFile), cmp.Or(d.Proxy, saved.Proxy)
	d.PinnedSHA256, d.AllowHTTP = saved.PinnedSHA256, d.AllowHTTP || saved.AllowHTTP
	d.AllowRSAKeyExchange = saved.AllowRSAKeyExchange
}

func parseImport(text, baseDirectory string) (Draft, error) {
	// `cf service-key` prints a line of its own before the key.
	if start := strings.Index(text, "{"); start >= 0 && !strings.ContainsAny(text[:start], "=#") {
		return importServiceKey(text[start:])
	}
	return importEnvFile(text, baseDirectory)
}

func importEnvFile(text, baseDirectory string) (Draft, error) {
	variables, err := parseEnvFile(text, baseDirectory)
	if err != nil {
		return Draft{}, err
	}
	if variables["SAP_HOST"] == "" {
		return Draft{}, errors.New("it is neither an .env file with a line SAP_HOST=… nor a BTP service key.")
	}
	system, err := overlayVariables(System{}, func(name string) string { return variables[name] })
	if err != nil {
		return Draft{}, err
	}
	system.Name, system.Proxy = "", findFileProxy(variables, system)
	return Draft{System: system, Secret: variables["SAP_PASS"]}, nil
}

type oauthClient struct {
	URL          string `json:"url"`
	TokenURL     string `json:"tokenurl"`
	ClientID     string `json:"clientid"`
	ClientSecret string `json:"clientsecret"`
}

type serviceKey struct {
	URL      string `json:"url"`
	SystemID string `json:"systemid"`
	// UAA is the client of an ABAP environment, OAuth that of Integration Suite.
	UAA         *oauthClient `json:"uaa"`
	OAuth       *oauthClient `json:"oauth"`
	Credentials *serviceKey  `json:"credentials"`
}

func importServiceKey(text string) (Draft, error) {
	key := &serviceKey{}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	if json.UnmarshalDecode(decoder, key, json.MatchCaseInsensitiveNames(true)) != nil {
		return Draft{}, errors.New("the service key is not valid JSON. Download the key again.")
	}
	key = cmp.Or(key.Credentials, key)
	system := System{Logon: LogonClientCredentials}
	client := cmp.Or(key.UAA, key.OAuth, &oauthClient{})
	if key.UAA != nil {
		server := strings.TrimRight(client.URL, "/")
		system.URL, system.TokenURL, system.AuthorizeURL = key.URL, server+"/oauth/token", server+"/oauth/authorize"
	} else {
		system.URL, system.TokenURL = client.URL, client.TokenURL
	}
	if key.UAA != nil && key.SystemID != "" {
		// An ABAP environment serves people, who sign in; its client has no business user.
		system.Logon = LogonAuthorizationCode
	}
	system.User = client.ClientID
	if system.URL == "" || client.URL == "" || client.ClientID == "" || client.ClientSecret == "" {
		return Draft{}, errors.New("a service key needs url and uaa with url, clientid and clientsecret. " +
			"Create a key with a secret, not a certificate.")
	}
	return Draft{System: system, Secret: client.ClientSecret}, nil
}
