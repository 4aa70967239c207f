package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/health"
	"syrup/core/knowledge/notes"
	"syrup/core/report"
	"syrup/core/settings"
)

func (p *program) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the health that the tray shows, without logging on",
		Long: `Show what keeps Syrup from answering, when the system last answered, and when each client last called.
It follows the outcomes of earlier calls and tests, and sends no request. The exit code is 1 unless Syrup is ready.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			input, err := p.collectHealthInput()
			if err != nil {
				return err
			}
			result := health.Evaluate(input)
			if err := printResult(p, result, formatHealth(result)); err != nil || result.Ready {
				return err
			}
			return fmt.Errorf("Syrup is not ready: %s.", result.Problems[0].Describe().Title)
		},
	}
}

// collectHealthInput treats the system of --system, or of the SAP_ variables, as the one in use.
func (p *program) collectHealthInput() (input health.Input, err error) {
	log := activity.Open(p.home)
	defer log.Close()
	input.Contacts, _ = log.ReadContacts() // An unusable log fails no call.
	input.Clients = clients.Open(p.home, clients.ThisHost()).Statuses()
	if input.Settings, input.SettingsErr = p.store.Load(); input.SettingsErr != nil {
		return input, nil //nolint:nilerr // Unreadable settings are a finding of the report.
	}
	system, err := input.Settings.Resolve(p.system, p.environment)
	if err != nil && p.system != "" {
		return input, err
	}
	if system.Name == settings.EnvironmentName {
		input.Settings.Systems = append(slices.Clone(input.Settings.Systems), system)
	}
	input.Settings.Current = cmp.Or(system.Name, input.Settings.Current)
	if input.Settings.Enabled(settings.SourceNotes) && input.Settings.PassportFile != "" {
		input.Passport = p.readPassport()
	}
	input.Logons, err = p.listSystemStatuses()
	return input, err
}

// readPassport returns nil if the Passport cannot be read, which `notes status` explains.
func (p *program) readPassport() *report.Certificate {
	config, _, _, err := p.notesConfig()
	if err != nil {
		return nil
	}
	account, err := notes.Open(config)
	if err != nil {
		return nil
	}
	defer account.Close()
	return account.Status().Passport
}

func formatHealth(result health.Report) string {
	var lines []string
	if result.Ready {
		lines = append(lines, "Ready.")
	}
	for _, problem := range result.Problems {
		advice := problem.FormatAdvice(func(english string) string { return english })
		lines = append(lines, strings.TrimSpace(problem.Describe().Title+". "+advice))
		if problem.Detail != "" {
			lines = append(lines, "  "+oneLine(problem.Detail))
		}
	}
	if result.System != "" {
		name, answered := result.System, "has not answered yet"
		if result.Production {
			name += " (production)"
		}
		if !result.LastAnswered.IsZero() {
			answered = "last answered " + result.LastAnswered.Format(time.DateTime)
		}
		lines = append(lines, fmt.Sprintf("System %s %s.", name, answered))
	}
	for _, contact := range result.Clients {
		lines = append(lines,
			fmt.Sprintf("Client %s last called %s.", oneLine(contact.Client), contact.Time.Format(time.DateTime)))
	}
	return strings.Join(lines, "\n")
}
