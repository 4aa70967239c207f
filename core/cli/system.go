package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/connect"
	"syrup/core/meter"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
)

func (p *program) addSystemCommands(root *cobra.Command) {
	newCommand := func(use, short string, argCount int, run func(*cobra.Command, []string) error) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: run}
		if argCount > 0 {
			command.Args = cobra.ExactArgs(argCount)
		}
		return command
	}
	system := newCommand("system", "Manage the saved SAP systems", 0, p.listSystems)
	system.AddCommand(
		p.systemAddCommand(),
		p.systemImportCommand(),
		p.systemDiscoverCommand(),
		p.systemSignInCommand(),
		newCommand("list", "List the systems and what is known of their logons, without logging on", 0, p.listSystems),
		newCommand("use NAME", "Choose the system that answers; `demo` is built in", 1, p.useSystem),
		newCommand("rename NAME NEW-NAME", "Rename a system; clients that are pinned to it follow", 2, p.renameSystem),
		newCommand("remove NAME", "Forget a system and its secrets", 1, p.removeSystem),
		newCommand("restore", "Replace a damaged settings file by the copy of the last save", 0, p.restoreSettings),
	)
	root.AddCommand(system, p.doctorCommand(),
		newCommand("pause", "Make every core refuse calls", 0, func(*cobra.Command, []string) error {
			return p.setPaused(true, "Access is paused: every call is refused until `syrup-mcp resume`.")
		}),
		newCommand("resume", "End a pause", 0, func(*cobra.Command, []string) error {
			return p.setPaused(false, "Access is resumed.")
		}),
	)
}

func (p *program) setPaused(isPaused bool, confirmation string) error {
	err := p.store.Update(func(saved *settings.Settings) error {
		saved.Paused = isPaused
		return nil
	})
	if err != nil {
		return err
	}
	return printResult(p, report.Access{Paused: isPaused}, confirmation)
}

func (p *program) listSystemStatuses() ([]report.SystemStatus, error) {
	saved, err := p.store.Load()
	if err != nil {
		return nil, err
	}
	systems := append(append([]settings.System{}, saved.Systems...), settings.Demo())
	current := saved.Current
	if resolved, err := saved.Resolve("", p.environment); err == nil && resolved.Name == settings.EnvironmentName {
		systems, current = append(systems, resolved), resolved.Name
	}
	statuses := make([]report.SystemStatus, len(systems))
	for index, system := range systems {
		statuses[index] = connect.Open(p.home, system, p.environment).Status()
		statuses[index].Current = strings.EqualFold(system.Name, current)
	}
	return statuses, nil
}

func (p *program) listSystems(*cobra.Command, []string) error {
	statuses, err := p.listSystemStatuses()
	if err != nil {
		return err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tNAME\tADDRESS\tCLIENT\tLOGON\tUSER\tSTATE")
	for _, status := range statuses {
		marker := ""
		if status.Current {
			marker = "*"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", marker, status.Name, cmp.Or(status.URL, "(built in)"),
			status.Client, status.Logon, status.User, describeSystemState(status))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return printResult(p, statuses, strings.TrimRight(text.String(), " \n"))
}

func describeSystemState(status report.SystemStatus) string {
	switch {
	case status.Problem != "":
		return status.Problem
	case status.NeedsSignIn:
		return "needs `system sign-in`"
	case status.Refusal != nil:
		return "logon refused on " + status.Refusal.Time.Local().Format("2006-01-02 15:04")
	case status.Certificate != nil:
		return fmt.Sprintf("%q, valid until %s", status.Certificate.Subject, status.Certificate.Expires.Format(time.DateOnly))
	}
	return ""
}

// printSystem ends a command that concerned one saved system.
func (p *program) printSystem(name string, text func(report.SystemStatus) string) error {
	saved, err := p.store.Load()
	if err != nil {
		return err
	}
	system, err := saved.System(name)
	if err != nil {
		return err
	}
	status := connect.Open(p.home, system, p.environment).Status()
	status.Current = strings.EqualFold(system.Name, saved.Current)
	return printResult(p, status, text(status))
}

func (p *program) useSystem(_ *cobra.Command, args []string) error {
	if err := p.store.Update(func(saved *settings.Settings) error { return saved.Use(args[0]) }); err != nil {
		return err
	}
	return p.printSystem(args[0], func(status report.SystemStatus) string {
		if p.environment.Get("SAP_HOST") != "" {
			return fmt.Sprintf("%s is chosen, but SAP_HOST overrides it wherever that is set.", status.Name)
		}
		return fmt.Sprintf("%s answers from the next call on.", status.Name)
	})
}

func (p *program) renameSystem(_ *cobra.Command, args []string) error {
	oldName, newName := args[0], strings.TrimSpace(args[1])
	if err := p.store.Update(func(saved *settings.Settings) error { return saved.Rename(oldName, newName) }); err != nil {
		return err
	}
	changes, repinErr := p.registry().RenameSystem(oldName, newName)
	lines := []string{fmt.Sprintf("Renamed %s to %s.", oldName, newName)}
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("Updated %s. %s", change.Path, change.Advice))
	}
	return errors.Join(
		p.printSystem(newName, func(report.SystemStatus) string { return strings.Join(lines, "\n") }),
		repinErr,
	)
}

func (p *program) removeSystem(_ *cobra.Command, args []string) error {
	if err := secrets.Open(p.home).RemoveSystem(p.store, args[0]); err != nil {
		return err
	}
	statuses, err := p.listSystemStatuses()
	if err != nil {
		return err
	}
	return printResult(p, statuses, fmt.Sprintf("Removed %s.", args[0]))
}

func (p *program) restoreSettings(command *cobra.Command, args []string) error {
	if err := p.store.Restore(); err != nil {
		return err
	}
	return p.listSystems(command, args)
}

func (p *program) systemSignInCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sign-in [NAME]",
		Short: "Sign in as yourself, in a browser",
		Args:  cobra.MaximumNArgs(1),
	}
	noBrowser := command.Flags().Bool("no-browser", false, "only print the address to open")
	command.RunE = func(command *cobra.Command, args []string) error {
		saved, err := p.store.Load()
		if err != nil {
			return err
		}
		system, err := saved.Resolve(cmp.Or(append(args, p.system)...), p.environment)
		if err != nil {
			return err
		}
		ctx, finish := p.showProgress(command.Context())
		defer finish()
		err = connect.Open(p.home, system, p.environment).SignIn(ctx, func(address string) {
			if message := "Sign in at " + address; p.format == answer.JSON {
				meter.From(ctx).Progress(message, 0, 0)
			} else {
				fmt.Fprintln(p.stderr, message)
			}
			if !*noBrowser {
				// Some openers stay until the browser closes; if none works, the address is shown anyway.
				browser.Stdout, browser.Stderr = nil, nil
				go func() { _ = browser.OpenURL(address) }()
			}
		})
		if err != nil {
			return err
		}
		return p.printSystem(system.Name, func(report.SystemStatus) string { return "Signed in to " + system.Name + "." })
	}
	return command
}
