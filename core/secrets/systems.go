package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpproxy"

	"syrup/core/settings"
)

// ProxyKey names the password of a proxy whose URL names a user.
func ProxyKey(proxy string) Key { return Key("proxy " + proxy) }

// saveProxy moves a proxy's password, typed in its URL or apart, to the keychain, and returns the URL to save.
func (s *Store) saveProxy(typed, password string) (string, error) {
	proxy, inURL, err := SplitProxy(typed)
	password = cmp.Or(password, inURL)
	if err != nil || password == "" || proxy == "" {
		return proxy, err
	}
	if !strings.Contains(proxy, "@") {
		return "", errors.New("A proxy password needs its user. Give the proxy as http://user@proxy:8080.")
	}
	return proxy, s.Set(ProxyKey(proxy), password)
}

// SaveSourceProxy saves the proxy of the knowledge sources, and forgets the password of the one before.
func (s *Store) SaveSourceProxy(store *settings.Store, typed, password string) error {
	return s.update(store, func(saved *settings.Settings) (err error) {
		saved.Proxy, err = s.saveProxy(typed, password)
		return err
	})
}

// SplitProxy parts a proxy as typed into the URL to save and the password, if it holds one.
func SplitProxy(typed string) (proxy, password string, err error) {
	if word := strings.ToLower(strings.TrimSpace(typed)); word == "" || word == settings.ProxyDirect {
		return word, "", nil
	}
	address, err := settings.ParseProxy(typed)
	if err != nil {
		return "", "", err
	}
	if address.User != nil {
		password, _ = address.User.Password()
		address.User = url.User(address.User.Username())
	}
	return address.String(), password, nil
}

// ProxyURL returns a saved proxy with its password, for web.Options. It reads the keychain only if the proxy names a user.
func (s *Store) ProxyURL(proxy string) (string, error) {
	if !strings.Contains(proxy, "@") {
		return proxy, nil
	}
	address, err := settings.ParseProxy(proxy)
	if err != nil {
		return "", err
	}
	password, err := s.Get(ProxyKey(proxy))
	if errors.Is(err, ErrNotFound) {
		return proxy, nil
	} else if err != nil {
		return "", err
	}
	address.User = url.UserPassword(address.User.Username(), password)
	return address.String(), nil
}

// SaveSystem checks a draft, puts its secrets in the keychain and the rest in the settings, and returns the system as saved.
// A system without a proxy is given the environment's, which clients do not pass on.
func (s *Store) SaveSystem(store *settings.Store, draft settings.Draft) (settings.System, error) {
	typedProxy := draft.Proxy
	draft.Proxy = ""
	system, err := draft.Checked()
	if err != nil {
		return settings.System{}, err
	}
	if !system.Logon.HasSecret() {
		draft.Secret = ""
	}
	if strings.ContainsFunc(draft.Secret, unicode.IsControl) {
		return settings.System{}, fmt.Errorf("The %s holds a line break or another control character. "+
			"Enter it again.", system.Logon.SecretName())
	}
	typedProxy = cmp.Or(strings.TrimSpace(typedProxy), system.ProxyBy(httpproxy.FromEnvironment()))
	if system.Proxy, _, err = SplitProxy(typedProxy); err != nil {
		return settings.System{}, err
	}
	return system, s.update(store, func(saved *settings.Settings) error {
		if _, err := saved.System(system.Name); err == nil && strings.TrimSpace(draft.Name+draft.Replaces) == "" {
			return fmt.Errorf("A system is already named %q. "+
				"Give that name to change it, or another for a new one.", system.Name)
		}
		if err := putRenamed(saved, system, draft.Replaces); err != nil {
			return err
		}
		if draft.Secret == "" && system.Logon.NeedsSecret() && s.Revision(SystemKey(system)) == "" {
			return fmt.Errorf("Enter the %s: none is saved for this host, client and user.", system.Logon.SecretName())
		}
		if _, err := s.saveProxy(typedProxy, draft.ProxyPassword); err != nil || draft.Secret == "" {
			return err
		}
		return s.Set(SystemKey(system), draft.Secret)
	})
}

func putRenamed(saved *settings.Settings, system settings.System, former string) error {
	if former == "" || strings.EqualFold(former, system.Name) {
		return saved.Put(system)
	}
	if err := saved.Rename(former, system.Name); err != nil {
		return err
	}
	return saved.Put(system)
}

// SavePassport switches SAP Notes on, with a Passport that the passphrase opens, or with none for an empty file.
func (s *Store) SavePassport(store *settings.Store, file, passphrase string) error {
	return s.update(store, func(saved *settings.Settings) error {
		saved.PassportFile = file
		saved.Switch(settings.SourceNotes, true)
		key := PassphraseKey(file)
		if passphrase != "" {
			return s.Set(key, passphrase)
		} else if s.Revision(key) != "" {
			return s.Delete(key)
		}
		return nil
	})
}

// RemoveSystem forgets a system, and those of its secrets that no other uses.
func (s *Store) RemoveSystem(store *settings.Store, name string) error {
	return s.update(store, func(saved *settings.Settings) error { return saved.Remove(name) })
}

// update changes the settings, and only then deletes the secrets that they no longer need.
func (s *Store) update(store *settings.Store, change func(*settings.Settings) error) error {
	var before, after []Key
	err := store.Update(func(saved *settings.Settings) error {
		before = keysOf(*saved)
		err := change(saved)
		after = keysOf(*saved)
		return err
	})
	if err != nil {
		return err
	}
	for _, key := range before {
		if slices.Contains(after, key) || s.Revision(key) == "" {
			continue
		}
		if err := s.Delete(key); err != nil {
			return fmt.Errorf("The settings are saved, but the keychain keeps an entry of Syrup's that is no "+
				"longer needed. %w", err)
		}
	}
	return nil
}

func keysOf(saved settings.Settings) []Key {
	keys := []Key{ProxyKey(saved.Proxy), PassphraseKey(saved.PassportFile)}
	for _, system := range saved.Systems {
		keys = append(keys, SystemKey(system), TokenKey(system), ProxyKey(system.Proxy))
	}
	return keys
}
