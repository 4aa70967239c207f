package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/knowledge/notes"
	"syrup/core/report"
	"syrup/core/settings"
)

func (p *program) notesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "notes",
		Short: "Set up SAP Notes, and sign in or out",
		Long:  "Set up SAP Notes, and sign in or out.\n\n" + report.NotesNotice,
		Args:  cobra.NoArgs,
		RunE:  p.withNotesAccount(nil),
	}
	command.AddCommand(&cobra.Command{
		Use:   "setup [FILE]",
		Short: "Choose the SAP Passport, and switch SAP Notes on",
		Long: `Choose the SAP Passport, a PFX or PEM file, and switch SAP Notes on. The passphrase is asked for,
or read from stdin, and saved in the keychain. With no FILE, any Passport is forgotten and you sign in through the browser.`,
		Args: cobra.MaximumNArgs(1),
		RunE: p.setUpNotes,
	}, &cobra.Command{
		Use:   "status",
		Short: "Show the Passport and the session, without asking SAP",
		Args:  cobra.NoArgs,
		RunE:  p.withNotesAccount(nil),
	}, &cobra.Command{
		Use:   "sign-in",
		Short: "Sign in with the Passport, or else in a browser window",
		Args:  cobra.NoArgs,
		RunE:  p.withNotesAccount(p.signInToNotes),
	}, &cobra.Command{
		Use:   "sign-out",
		Short: "Forget the session; with a Passport, the next question signs in again",
		Args:  cobra.NoArgs,
		RunE:  p.withNotesAccount(func(_ context.Context, account *notes.Account) error { return account.SignOut() }),
	})
	return command
}

func (p *program) setUpNotes(command *cobra.Command, args []string) error {
	var file, passphrase string
	if len(args) > 0 {
		ask := newPrompter(command.Context(), p)
		if file, passphrase = args[0], ask.secret("The passphrase"); ask.err != nil {
			return ask.err
		}
	}
	if err := notes.SetUp(p.home, p.store, file, passphrase); err != nil {
		return err
	}
	if p.format != answer.JSON {
		fmt.Fprintln(p.stderr, report.NotesNotice)
	}
	return p.withNotesAccount(nil)(command, nil)
}

func (p *program) signInToNotes(ctx context.Context, account *notes.Account) error {
	ctx, finish := p.showProgress(ctx)
	defer finish()
	if err := account.SignIn(ctx); err != nil {
		return err
	}
	return p.store.Update(func(saved *settings.Settings) error {
		saved.Switch(settings.SourceNotes, true)
		return nil
	})
}

// withNotesAccount returns a command that makes the change, if there is one, and then prints the status.
func (p *program) withNotesAccount(
	change func(context.Context, *notes.Account) error,
) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		config, _, _, err := p.notesConfig()
		if err != nil {
			return err
		}
		account, err := notes.Open(config)
		if err != nil {
			return err
		}
		defer account.Close()
		if change != nil {
			if err := change(command.Context(), account); err != nil {
				return err
			}
		}
		status := account.Status()
		if _, status.Enabled, _, err = p.notesConfig(); err != nil {
			return err
		}
		return printResult(p, status, describeNotesStatus(status))
	}
}

func describeNotesStatus(status report.NotesStatus) string {
	lines := []string{"SAP Notes is off. `syrup-mcp notes setup FILE` or `syrup-mcp notes sign-in` switches it on."}
	if status.Enabled {
		lines[0] = "SAP Notes is on."
	}
	if status.Passport != nil {
		lines = append(
			lines,
			fmt.Sprintf("Passport: %s, valid until %s (%s)", status.Passport.Subject,
				status.Passport.Expires.Format(time.DateOnly), status.PassportFile),
		)
	}
	if status.Problem != "" {
		lines = append(lines, status.Problem)
	}
	switch {
	case status.SignedIn:
		lines = append(lines, "Signed in until "+status.Until.Local().Format("2006-01-02 15:04")+" at the latest.")
	case status.PassportFile != "" && status.Problem == "":
		lines = append(lines,
			"Not signed in. The next question signs in with the Passport; `syrup-mcp notes sign-in` does so now.")
	default:
		lines = append(lines, "Not signed in. `syrup-mcp notes sign-in` signs in.")
	}
	return strings.Join(lines, "\n")
}
