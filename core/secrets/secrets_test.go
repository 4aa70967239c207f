package secrets

import (
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zalando/go-keyring"

	"syrup/core/files"
	"syrup/core/secrets/secretstest"
	"syrup/core/settings"
)

func newStores(t *testing.T) (*Store, *settings.Store) {
	secretstest.MockKeychain()
	home := settings.NewHome(t.TempDir())
	return Open(home), settings.NewStore(home)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectSecret(t *testing.T, store *Store, key Key, expected string) {
	t.Helper()
	if got, err := store.Get(key); got != expected || errors.Is(err, ErrNotFound) != (expected == "") {
		t.Errorf("%s: got %.20q, %v; expected %.20q", key, got, err, expected)
	}
}

func TestSecretsOfAnySize(t *testing.T) {
	store, _ := newStores(t)
	for _, value := range []string{"small", strings.Repeat("large", 2000), "small again"} {
		before := store.Revision(HTTPToken)
		must(t, store.Set(HTTPToken, value))
		expectSecret(t, store, HTTPToken, value)
		changed := store.Revision(HTTPToken)
		must(t, store.Set(HTTPToken, value))
		if changed == before || changed != store.Revision(HTTPToken) {
			t.Error("the revision must change exactly when the secret does")
		}
		if inKeychain, _ := keyring.Get(
			service,
			HTTPToken.account(),
		); inKeychain != "" && inKeychain != versionPrefix+value ||
			len(inKeychain) > 2560 {
			t.Errorf("the keychain holds %.20q", inKeychain)
		}
	}
	must(t, store.Delete(HTTPToken))
	must(t, store.Delete(HTTPToken))
	expectSecret(t, store, HTTPToken, "")
}

func TestAccountsSuitTheKeychainsOfWindowsAndMacOS(t *testing.T) {
	long := strings.Repeat("x", 600)
	seen := map[string]string{}
	for _, user := range []string{"jdoe", "JDOE", "O'Brien", "OBrien", `CORP\jdoe`, "Zoë", long + "1", long + "2"} {
		account := SystemKey(settings.System{URL: "https://sap.invalid", User: user}).account()
		if other, shared := seen[strings.ToLower(account)]; shared {
			t.Errorf("on Windows, %.20s and %.20s share one secret", user, other)
		}
		seen[strings.ToLower(account)] = user
		if strings.ContainsAny(account, `\'"`) || len(account) > 256 || !strings.Contains(account, "sap.invalid") {
			t.Errorf("the account is %q", account)
		}
	}
}

func TestDamagedRecordLosesNothing(t *testing.T) {
	store, _ := newStores(t)
	for _, damaged := range []string{"", "{cut", "{}", "\x00\x00"} {
		must(t, store.Set(HTTPToken, "kept"))
		must(t, os.WriteFile(store.path(HTTPToken), []byte(damaged), 0o600))
		if got, err := store.Optional(HTTPToken); got != "kept" {
			t.Errorf("with %q: got %q, %v", damaged, got, err)
		}
	}
}

func TestNewerSecretsAreRefusedAndKept(t *testing.T) {
	large := strings.Repeat("large", 2000)
	for name, upgrade := range map[string]func(*Store) error{
		"record": func(s *Store) error {
			return os.WriteFile(s.path(HTTPToken), []byte(`{"version":2,"revision":[1]}`), 0o600)
		},
		"sealed": func(s *Store) error {
			return s.writeRecord(HTTPToken, record{Revision: "r", Sealed: []byte("syrup2:x")})
		},
		"entry": func(*Store) error { return keyring.Set(service, HTTPToken.account(), "syrup10:x") },
		"key": func(s *Store) error {
			return errors.Join(s.Set(HTTPToken, large), keyring.Set(service, sealingKey.account(), "syrup2:x"))
		},
	} {
		store, _ := newStores(t)
		state := func() string {
			file, _ := os.ReadFile(store.path(HTTPToken))
			entry, _ := keyring.Get(service, HTTPToken.account())
			key, _ := keyring.Get(service, sealingKey.account())
			return string(file) + entry + key
		}
		must(t, store.Set(HTTPToken, "old"))
		must(t, upgrade(store))
		before := state()
		_, read := store.Optional(HTTPToken)
		for _, err := range []error{read, store.Set(HTTPToken, "new"), store.Set(HTTPToken, large), store.Delete(HTTPToken)} {
			if !errors.Is(err, files.ErrNewerFormat) || state() != before {
				t.Errorf("%s: %v; %q became %q", name, err, before, state())
			}
		}
	}
}

// A refused logon is remembered by the revision, so one that stayed would go on blocking the corrected password.
func TestSavingAgainFinishesAKilledSave(t *testing.T) {
	store, _ := newStores(t)
	must(t, store.Set(HTTPToken, "refused"))
	refused := store.Revision(HTTPToken)
	keyring.MockInitWithError(os.ErrClosed)
	if store.Set(HTTPToken, "corrected") == nil {
		t.Fatal("the save was not cut short")
	}
	secretstest.MockKeychain()
	must(t, store.keychainSet(HTTPToken, "corrected"))

	must(t, store.Set(HTTPToken, "corrected"))
	if store.Revision(HTTPToken) == refused {
		t.Error("the corrected secret has the revision of the refused one")
	}
}

func TestSealedDataOpensOnlyWholeAndWithItsKey(t *testing.T) {
	store, _ := newStores(t)
	sealed, err := store.Seal([]byte("cookies"))
	must(t, err)
	if plain, err := store.Unseal(sealed); string(plain) != "cookies" || strings.Contains(string(sealed), "cookies") {
		t.Errorf("got %q, %v", plain, err)
	}
	for length := range sealed {
		if _, err := store.Unseal(sealed[:length]); !errors.Is(err, ErrUnreadable) {
			t.Errorf("cut to %d bytes: %v", length, err)
		}
	}
	secretstest.MockKeychain()
	if _, err := store.Unseal(sealed); !errors.Is(err, ErrUnreadable) {
		t.Errorf("without the key: %v", err)
	}
}

func TestUnansweredPromptEnds(t *testing.T) {
	store, _ := newStores(t)
	synctest.Test(t, func(t *testing.T) {
		answered := make(chan struct{})
		defer close(answered)
		if _, err := store.callKeyring(
			func() (string, error) { <-answered; return "late", nil },
		); !errors.Is(
			err,
			errNoAnswer,
		) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSaveSystem(t *testing.T) {
	store, saved := newStores(t)
	t.Setenv("HTTPS_PROXY", "http://me:proxy%20secret@proxy.invalid:8080")
	t.Setenv("NO_PROXY", "other.invalid")
	typed := settings.Draft{URL: "sap.invalid?sap-client=100", User: "U", Secret: "one"}
	first, err := store.SaveSystem(saved, typed)
	must(t, err)
	if first.Proxy != "http://me@proxy.invalid:8080" {
		t.Errorf("the proxy was saved as %q", first.Proxy)
	}
	expectSecret(t, store, ProxyKey(first.Proxy), "proxy secret")

	typed.Secret = "two"
	if _, err := store.SaveSystem(saved, typed); err == nil {
		t.Error("a system was replaced unasked")
	}

	renamed := settings.Draft{System: first, Replaces: first.Name}
	renamed.Name = "Development"
	_, err = store.SaveSystem(saved, renamed)
	must(t, err)
	expectSecret(t, store, SystemKey(first), "one")
	if now, _ := saved.Load(); len(now.Systems) != 1 || now.Current != "Development" {
		t.Errorf("after renaming: %+v", now)
	}

	moved := settings.Draft{System: renamed.System}
	moved.Client = "200"
	if _, err := store.SaveSystem(saved, moved); err == nil {
		t.Error("the password was kept for another client")
	}
	moved.Secret = "two"
	_, err = store.SaveSystem(saved, moved)
	must(t, err)
	expectSecret(t, store, SystemKey(first), "")

	must(t, store.RemoveSystem(saved, "development"))
	expectSecret(t, store, SystemKey(moved.System), "")
	expectSecret(t, store, ProxyKey(first.Proxy), "")
}
