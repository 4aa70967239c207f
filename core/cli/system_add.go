package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// systemFlags are the flags of `system add` and `system import`. Each changes one value, and only if it is given.
type systemFlags struct {
	flags   *pflag.FlagSet
	changes []func(*settings.System)
	use     *bool
}

// bindFlag makes set run with the flag's value if the flag is given.
func bindFlag[T any](f *systemFlags, name string, value *T, set func(*settings.System, T)) {
	f.changes = append(f.changes, func(system *settings.System) {
		if f.flags.Changed(name) {
			set(system, *value)
		}
	})
}

func (f *systemFlags) addString(name, usage string, set func(*settings.System, string)) {
	bindFlag(f, name, f.flags.String(name, "", usage), set)
}

func (f *systemFlags) addBool(name, usage string, set func(*settings.System, bool)) {
	bindFlag(f, name, f.flags.Bool(name, false, usage), set)
}

func (f *systemFlags) addList(name, usage string, set func(*settings.System, []string)) {
	bindFlag(f, name, f.flags.StringSlice(name, nil, usage), set)
}

func addSystemFlags(command *cobra.Command) *systemFlags {
	f := &systemFlags{flags: command.Flags()}
	f.flags.SortFlags = false
	f.addBool("sandbox", "SAP's public sandbox, which takes an API key", func(s *settings.System, isSet bool) {
		if preset := settings.Sandbox(); isSet {
			s.Name, s.URL, s.Logon = cmp.Or(s.Name, preset.Name), preset.URL, preset.Logon
		}
	})
	f.addString("host", "`ADDRESS`: host:port, or any Fiori or service URL", setHost)
	f.addString("client", "SAP client `NUMBER`, such as 100", func(s *settings.System, v string) { s.Client = v })
	f.addString("language", "logon language `CODE`, such as EN", func(s *settings.System, v string) { s.Language = v })
	f.addString("currency", "reporting currency `CODE`, such as EUR, to which amounts are converted",
		func(s *settings.System, v string) { s.Currency = v })
	f.addBool("production", "mark it as a production system", func(s *settings.System, v bool) { s.Production = v })
	f.addLogonFlags()
	f.addRouteFlags()
	f.addList("allow-service", "let tools read only these `SERVICES`",
		func(s *settings.System, v []string) { s.AllowedServices = v })
	f.addList("extra-service", "offer these service `PATHS` although no catalog lists them",
		func(s *settings.System, v []string) { s.ExtraServices = v })
	f.use = f.flags.Bool("use", false, "make it the current system")
	return f
}

func (f *systemFlags) addLogonFlags() {
	f.addString("user", "SAP user `NAME`, or OAuth client ID", func(s *settings.System, v string) { s.User = v })
	f.addString("certificate", "log on with this PFX or PEM `FILE`",
		func(s *settings.System, v string) { s.CertificateFile, s.Logon = v, settings.LogonCertificate })
	f.addString("token-url", "log on with OAuth, at this `URL`", func(s *settings.System, v string) {
		s.TokenURL = v
		if s.Logon != settings.LogonAuthorizationCode {
			s.Logon = settings.LogonClientCredentials
		}
	})
	f.addString("authorize-url", "let each person sign in with OAuth, at this `URL`",
		func(s *settings.System, v string) { s.AuthorizeURL, s.Logon = v, settings.LogonAuthorizationCode })
	f.addString("redirect-url", "the loopback `URL` registered for the OAuth client (default: any free port)",
		func(s *settings.System, v string) { s.RedirectURL = v })
	f.addString("scope", "OAuth `SCOPES`, with spaces between", func(s *settings.System, v string) { s.Scope = v })
	f.addString("logon", fmt.Sprintf("`WAY` to log on, if the other flags do not show it: %v", settings.AllLogons),
		func(s *settings.System, v string) { s.Logon = settings.Logon(strings.ToLower(v)) })
}

func (f *systemFlags) addRouteFlags() {
	f.addString(
		"ca-file",
		"also trust the authorities in this `FILE`",
		func(s *settings.System, v string) { s.CAFile = v },
	)
	f.addString("pin", "trust exactly the server certificate with this SHA-256 `FINGERPRINT`",
		func(s *settings.System, v string) { s.PinnedSHA256 = v })
	f.addString("proxy", "proxy `URL` such as http://user@proxy:8080, or direct (default: the computer's proxy)",
		func(s *settings.System, v string) { s.Proxy = v })
	f.addBool("allow-http", "allow unencrypted http:// to another machine",
		func(s *settings.System, v bool) { s.AllowHTTP = v })
	f.addBool("allow-rsa-key-exchange", "allow TLS without forward secrecy, for an older SAP server",
		func(s *settings.System, v bool) { s.AllowRSAKeyExchange = v })
}

func setHost(system *settings.System, typed string) {
	address, _ := settings.ParseAddress(typed)
	if address.URL != system.URL {
		// What the user allowed or trusted for one host says nothing about another.
		system.PinnedSHA256, system.AllowHTTP, system.AllowRSAKeyExchange = "", false, false
	}
	system.URL = typed
	system.Client, system.Language = cmp.Or(address.Client, system.Client), cmp.Or(address.Language, system.Language)
}

func (f *systemFlags) apply(system *settings.System) {
	for _, change := range f.changes {
		change(system)
	}
}

func (p *program) systemAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add [NAME]",
		Short: "Save a system, or change the given values of a saved one",
		Long: `Save a system, or change the given values of a saved one.

The password, passphrase, client secret or API key is asked for, or read from the
first line of stdin, and a proxy user's password from the second. They go to the
keychain. An empty one keeps what is saved.`,
		Example: `  syrup-mcp system add dev --host sap.example.com:44300 --client 100 --user JDOE
  syrup-mcp system add prd --host sap.example.com --client 100 --logon browser --currency EUR --production
  syrup-mcp system add --sandbox`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addSystemFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		saved, err := p.store.Load()
		if err != nil {
			return err
		}
		draft := settings.Draft{Name: cmp.Or(args...)}
		if existing, err := saved.System(draft.Name); err == nil && draft.Name != "" && !existing.IsDemo() {
			draft.System = existing
		}
		flags.apply(&draft.System)
		if err := p.completeDraft(newPrompter(command.Context(), p), &draft); err != nil {
			return err
		}
		return p.saveDraft(command, draft, *flags.use)
	}
	return command
}

// completeDraft asks for what is missing, and for secrets only once the rest is right.
func (p *program) completeDraft(ask *prompter, draft *settings.Draft) error {
	if draft.URL == "" && !ask.interactive() {
		return errors.New("Give the system's address, as in " +
			"`syrup-mcp system add dev --host sap.example.com:44300 --client 100 --user JDOE`.")
	}
	if draft.URL == "" {
		setHost(&draft.System, ask.text("Host, or any Fiori URL"))
		if draft.Client == "" {
			draft.Client = ask.text("SAP client, such as 100")
		}
	}
	if draft.User == "" && draft.Method() == settings.LogonBasic && ask.interactive() {
		draft.User = ask.text("SAP user")
	}
	if _, password, _ := secrets.SplitProxy(draft.Proxy); password != "" {
		return errProxyPassword
	}
	system, err := draft.Checked()
	if err != nil {
		return cmp.Or(ask.err, err)
	}
	if system.Logon.HasSecret() {
		draft.Secret = p.askSecret(ask, "The "+system.Logon.SecretName(), secrets.SystemKey(system))
	}
	if strings.Contains(system.Proxy, "@") {
		draft.ProxyPassword = p.askSecret(ask, "The proxy's password", secrets.ProxyKey(system.Proxy))
	}
	return ask.err
}

func (p *program) askSecret(ask *prompter, label string, key secrets.Key) string {
	if secrets.Open(p.home).Revision(key) != "" {
		label += ", or Enter to keep the saved one"
	}
	return ask.secret(label)
}

func (p *program) systemImportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE [NAME]",
		Short: "Save the system of an .env file or a BTP service key",
		Args:  cobra.RangeArgs(1, 2),
	}
	flags := addSystemFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		draft, err := settings.Import(args[0])
		if err != nil {
			return err
		}
		saved, err := p.store.Load()
		if err != nil {
			return err
		}
		draft.Name = cmp.Or(args[1:]...)
		if existing, err := saved.System(draft.Name); err == nil && draft.Name != "" {
			draft.Inherit(existing)
		}
		flags.apply(&draft.System)
		if draft.Secret == "" && draft.Logon.HasSecret() {
			ask := newPrompter(command.Context(), p)
			draft.Secret = ask.secret("The " + draft.Logon.SecretName())
			if ask.err != nil {
				return ask.err
			}
		}
		return p.saveDraft(command, draft, *flags.use)
	}
	return command
}

func (p *program) saveDraft(command *cobra.Command, draft settings.Draft, use bool) error {
	keychain := secrets.Open(p.home)
	if err := checkCertificateFiles(keychain, draft); err != nil {
		return err
	}
	system, err := keychain.SaveSystem(p.store, draft)
	if err == nil && use {
		err = p.store.Update(func(saved *settings.Settings) error { return saved.Use(system.Name) })
	}
	if err != nil {
		return err
	}
	return p.printSystem(system.Name, func(status report.SystemStatus) string {
		text := fmt.Sprintf("Saved %s: %s, logon %s", status.Name, system.Place(), status.Logon)
		if status.User != "" {
			text += " as " + status.User
		}
		if status.Certificate != nil {
			text += " " + describeSystemState(status)
		}
		if system.Proxy == settings.ProxyDirect {
			text += ", without a proxy"
		} else if system.Proxy != "" {
			text += ", through " + system.Proxy
		}
		if system.AllowedServices != nil {
			text += ", only for " + strings.Join(system.AllowedServices, ", ")
		}
		next := "doctor --system"
		if status.NeedsSignIn {
			next = "system sign-in"
		}
		text += fmt.Sprintf(".\nNext: %s %s %q", command.Root().Name(), next, status.Name)
		if !status.Current {
			text += fmt.Sprintf("\nTo let it answer: %s system use %q", command.Root().Name(), status.Name)
		}
		return text
	})
}

func checkCertificateFiles(keychain *secrets.Store, draft settings.Draft) error {
	// Only an imported proxy holds a password, which SaveSystem takes out.
	draft.Proxy = ""
	system, err := draft.Checked()
	if err != nil {
		return err
	}
	if system.CAFile != "" {
		if _, err := web.LoadAuthorities(system.CAFile); err != nil {
			return err
		}
	}
	if system.Logon != settings.LogonCertificate {
		return nil
	}
	passphrase := draft.Secret
	if passphrase == "" {
		if passphrase, err = keychain.Optional(secrets.SystemKey(system)); err != nil {
			return err
		}
	}
	_, err = web.LoadIdentity(system.CertificateFile, passphrase)
	return err
}
