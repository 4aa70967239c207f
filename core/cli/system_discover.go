package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"syrup/core/gateway"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/saplogon"
	"syrup/core/settings"
)

func (p *program) systemDiscoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "discover [ENTRY]",
		Short: "List the systems of SAP Logon, or test the possible addresses of one",
		Long: `List the systems of SAP Logon. With the name or system ID of one, test its possible HTTPS
addresses and show the command that saves it. No credentials are sent, and nothing is saved.`,
	}
	file := command.Flags().String("file", "", "read this SAPUILandscape.xml `FILE` in place of SAP Logon's own")
	command.RunE = func(command *cobra.Command, args []string) error {
		entries, warnings, err := saplogon.ListEntries(*file)
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			slog.Warn(warning)
		}
		if len(args) == 0 {
			return printResult(p, entries, formatLogonEntries(entries))
		}
		entry, err := findLogonEntry(entries, strings.Join(args, " "))
		if err != nil {
			return err
		}
		entry.Addresses = p.testAddresses(command.Context(), entry.Addresses)
		return printResult(p, []report.SAPLogonEntry{entry}, formatTestedEntry(entry))
	}
	return command
}

// findLogonEntry prefers an entry's name to its system ID, which several may share.
func findLogonEntry(entries []report.SAPLogonEntry, name string) (report.SAPLogonEntry, error) {
	for _, entry := range entries {
		if strings.EqualFold(entry.Name, name) {
			return entry, nil
		}
	}
	for _, entry := range entries {
		if strings.EqualFold(entry.SystemID, name) {
			return entry, nil
		}
	}
	return report.SAPLogonEntry{}, fmt.Errorf("SAP Logon has no entry %q. `syrup-mcp system discover` lists them.", name)
}

// testAddresses connects to each guess without a request, and sorts the working ones first.
func (p *program) testAddresses(ctx context.Context, guesses []report.AddressGuess) []report.AddressGuess {
	tested := make([]report.AddressGuess, len(guesses))
	var group sync.WaitGroup
	for index, guess := range guesses {
		group.Go(func() { tested[index] = p.testAddress(ctx, guess.URL) })
	}
	group.Wait()
	order := []report.Outcome{report.Passed, report.Warning, report.Failed}
	slices.SortStableFunc(tested, func(a, b report.AddressGuess) int {
		return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome)
	})
	return tested
}

func (p *program) testAddress(ctx context.Context, address string) report.AddressGuess {
	err := gateway.Open(p.home, settings.System{URL: address}, settings.Environment{}).Reach(ctx)
	if qualified, found := qualifyHost(address, err); found {
		if guess := p.testAddress(ctx, qualified); guess.Outcome != report.Failed {
			return guess
		}
	}
	if err == nil {
		return report.AddressGuess{URL: address, Outcome: report.Passed, Detail: "It accepts connections."}
	}
	stage := gateway.FailedStage(address, err)
	if stage.Kind == problem.CertificateUntrusted || stage.Kind == problem.RSAKeyExchange {
		stage.Outcome = report.Warning
	}
	return report.AddressGuess{URL: address, Outcome: stage.Outcome, Detail: stage.Detail}
}

// qualifyHost replaces a short host name, as SAP Logon often has, by the full one in the server's certificate.
func qualifyHost(address string, reachErr error) (qualified string, found bool) {
	verification, isUntrusted := errors.AsType[*tls.CertificateVerificationError](reachErr)
	parsed, err := url.Parse(address)
	if !isUntrusted || err != nil || strings.ContainsAny(parsed.Hostname(), ".:") {
		return "", false
	}
	for _, name := range verification.UnverifiedCertificates[0].DNSNames {
		if strings.HasPrefix(strings.ToLower(name), parsed.Hostname()+".") {
			full, err := settings.ParseAddress(strings.Replace(address, "//"+parsed.Hostname(), "//"+name, 1))
			return full.URL, err == nil
		}
	}
	return "", false
}

func formatLogonEntries(entries []report.SAPLogonEntry) string {
	if len(entries) == 0 {
		return "No systems of SAP Logon were found. --file names a SAPUILandscape.xml in another directory."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ENTRY\tSYSTEM ID\tCLIENT\tPOSSIBLE ADDRESSES")
	for _, entry := range entries {
		var addresses []string
		for _, guess := range entry.Addresses {
			addresses = append(addresses, guess.URL)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", entry.Name, entry.SystemID, entry.Client, strings.Join(addresses, ", "))
	}
	_ = table.Flush() // A Builder takes every write.
	return text.String() + "\nNext: " + formatOwnCommand("system", "discover", entries[0].Name)
}

func formatTestedEntry(entry report.SAPLogonEntry) string {
	var lines []string
	for _, guess := range entry.Addresses {
		lines = append(lines, formatStage(report.Stage{Name: guess.URL, Outcome: guess.Outcome, Detail: guess.Detail}))
	}
	if entry.Remark != "" {
		lines = append(lines, entry.Remark)
	}
	best := entry.Addresses[0]
	if best.Outcome == report.Failed {
		return strings.Join(
			append(lines, "\nNo address answers. Copy the address of the Fiori launchpad from a browser."),
			"\n",
		)
	}
	args := []string{"system", "add"}
	// A valid system ID names the system; otherwise `system add` names it after its host.
	named := settings.System{Name: entry.SystemID, URL: best.URL, Logon: settings.LogonBrowser}
	if _, err := named.Checked(); err == nil && named.Name != "" {
		args = append(args, named.Name)
	}
	args = append(args, "--host", best.URL)
	flags := [][2]string{{"--client", entry.Client}, {"--language", entry.Language}, {"--user", entry.User}}
	if entry.SingleSignOn {
		flags[2] = [2]string{"--logon", string(settings.LogonBrowser)}
	}
	for _, flag := range flags {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	confirmation := fmt.Sprintf("\nIf that address is %s, save it:", cmp.Or(entry.SystemID, "the system"))
	return strings.Join(append(lines, confirmation, formatOwnCommand(args...)), "\n")
}
