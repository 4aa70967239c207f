package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"syrup/core/answer"
	"syrup/core/clients"
	"syrup/core/settings"
)

func (p *program) addClientCommands(root *cobra.Command) {
	root.AddCommand(p.registerCommand(), p.unregisterCommand(), p.clientsCommand())
}

func (p *program) registry() *clients.Registry { return clients.Open(p.home, clients.ThisHost()) }

func listClientIDs(listed []clients.Client) []string {
	ids := make([]string, len(listed))
	for i, client := range listed {
		ids[i] = client.ID
	}
	return ids
}

// parseClient returns the client of a command that takes exactly one.
func parseClient(args []string) (clients.Client, error) {
	if len(args) == 0 {
		return clients.Client{}, fmt.Errorf("Name the client: %s.", strings.Join(listClientIDs(clients.All), ", "))
	}
	// "LM Studio" without quotes is two arguments.
	return clients.Find(strings.Join(args, " "))
}

func (p *program) registerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "register [CLIENT]",
		Short: "Show the block that adds Syrup to an MCP client, or write it",
		Long: "Show the block that adds Syrup to an MCP client, or write it with --write.\n\n" +
			"CLIENT is one of " + strings.Join(listClientIDs(clients.All), ", ") + "; the first is the default.\n" +
			"For " + strings.Join(listClientIDs(clients.Manual), ", ") + " there is only a block to copy.\n" +
			"--max-tokens, --sources, --system, --demo and --env-file go into the entry.\n" +
			"A flag that is left out keeps what the entry has; an empty one (--system=) clears it.",
		Example:   "  syrup-mcp register --write\n  syrup-mcp register claude-desktop --write --system QAS --sources data,notes",
		ValidArgs: listClientIDs(slices.Concat(clients.All, clients.Manual)),
	}
	flags := command.Flags()
	write := flags.Bool("write", false, "change the client's config file, keeping a backup")
	var offer offerFlags
	flags.IntVar(&offer.budget, "max-tokens", 0, "keep each answer within `N` tokens (default: what suits the client)")
	offer.addSources(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		registry := p.registry()
		if len(args) == 0 {
			args = []string{selectInstalled(registry, clients.All[0]).ID}
		}
		client, err := parseClient(args)
		if err != nil {
			return err
		}
		status := registry.Status(client)
		sibling := selectInstalled(registry, client)
		options, err := p.mergeOptions(flags, offer, status.Options)
		if err != nil {
			return err
		}
		if !*write {
			return p.printBlock(status, options)
		}
		change, err := registry.Register(client, options)
		if err != nil {
			return err
		}
		lines := []string{
			describeChange(change, "Registered Syrup with "+client.Name, "Syrup is already registered with "+client.Name),
		}
		switch {
		case sibling.ID != client.ID:
			const message = "Only %s seems to be installed, which ignores this file. Run `syrup-mcp register %s --write`."
			lines = append(lines, fmt.Sprintf(message, sibling.Name, sibling.ID))
		case status.State == clients.NotInstalled:
			lines = append(lines, client.Name+" does not seem to be installed, or has never run; the entry waits for it.")
		case change.Changed && client.Caution != "":
			lines = append(lines, "If "+client.Name+" was running, it may erase the entry; `syrup-mcp clients` tells.")
		}
		return printResult(p, change, strings.Join(append(lines, p.listGaps(options)...), "\n"))
	}
	return command
}

// selectInstalled returns the client's sibling if only that one is installed, and otherwise the client.
func selectInstalled(registry *clients.Registry, client clients.Client) clients.Client {
	sibling, found := client.FindSibling()
	isInstalled := func(client clients.Client) bool { return registry.Status(client).State != clients.NotInstalled }
	if found && !isInstalled(client) && isInstalled(sibling) {
		return sibling
	}
	return client
}

// mergeOptions lays the flags that were given over the entry's options.
func (p *program) mergeOptions(
	flags *pflag.FlagSet, offer offerFlags, options clients.Options,
) (_ clients.Options, err error) {
	if flags.Changed("max-tokens") {
		if err := offer.checkBudget(); err != nil {
			return options, err
		}
		options.MaxTokens = offer.budget
	}
	if flags.Changed("sources") {
		if options.Sources, err = offer.readSources(); err != nil {
			return options, err
		}
	}
	if flags.Changed("env-file") {
		options.EnvFile = p.environment.File()
	}
	if flags.Changed("system") || flags.Changed("demo") {
		options.System = ""
	}
	if p.system == "" {
		return options, nil
	}
	saved, err := p.store.Load()
	if err != nil {
		return options, err
	}
	system, err := saved.System(p.system)
	options.System = system.Name
	return options, err
}

// listGaps says what the entry's core will lack, although this terminal may have it.
func (p *program) listGaps(options clients.Options) (gaps []string) {
	saved, _ := p.store.Load()
	switch {
	case options.EnvFile != "" || options.System == settings.DemoName:
	case p.environment.Get("SAP_HOST") != "":
		gaps = append(gaps, "Clients do not pass SAP_HOST on. "+
			"Save the system with `syrup-mcp system add`, or register with --env-file.")
	case cmp.Or(options.System, saved.Current) == "":
		gaps = append(gaps, "No SAP system is connected yet. "+
			"Run `syrup-mcp system add`, or `syrup-mcp system use demo`.")
	}
	for _, source := range options.Sources {
		if !saved.Enabled(source) {
			gaps = append(
				gaps,
				fmt.Sprintf("The source %s is switched off. `syrup-mcp sources on %[1]s` switches it on.", source),
			)
		}
	}
	return gaps
}

// printBlock keeps stdout to the block alone, so that it can be piped to the clipboard.
func (p *program) printBlock(status clients.Status, options clients.Options) error {
	block, err := p.registry().Block(status.Client, options)
	if err != nil {
		return err
	}
	err = printResult(p, map[string]string{"path": status.Path, "block": block}, block)
	if err != nil || p.format == answer.JSON {
		return err
	}
	remark := fmt.Sprintf("Nothing was changed. --write puts this into %s. %s", status.Path, status.Client.Caution)
	if !status.Client.HasConfigFile() {
		remark = status.Client.Restart
	} else if status.State == clients.Unreadable {
		remark = status.Problem
	}
	_, err = fmt.Fprintln(p.stderr, strings.TrimSpace(remark))
	return err
}

func describeChange(change clients.Change, done, needless string) string {
	if !change.Changed {
		return fmt.Sprintf("%s (%s).", needless, change.Path)
	}
	text := fmt.Sprintf("%s (%s).\n", done, change.Path)
	if change.Backup != "" {
		text += "Backup: " + change.Backup + "\n"
	}
	return text + change.Advice
}

func (p *program) unregisterCommand() *cobra.Command {
	command := &cobra.Command{
		Use:       "unregister CLIENT",
		Short:     "Remove Syrup from an MCP client",
		ValidArgs: listClientIDs(clients.All),
	}
	all := command.Flags().Bool("all", false, "remove it from every client")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *all {
			if len(args) > 0 {
				return errors.New("Name a client or give --all, not both.")
			}
			return p.unregisterAll()
		}
		client, err := parseClient(args)
		if err != nil {
			return err
		}
		change, err := p.registry().Unregister(client)
		if err != nil {
			return err
		}
		return printResult(p, change, describeRemoval(client, change))
	}
	return command
}

func describeRemoval(client clients.Client, change clients.Change) string {
	return describeChange(change, "Removed Syrup from "+client.Name, "Syrup is not registered with "+client.Name)
}

// unregisterAll goes on past a config that it cannot change.
func (p *program) unregisterAll() error {
	registry := p.registry()
	changes := []clients.Change{}
	var lines []string
	var failures error
	for _, client := range clients.All {
		change, err := registry.Unregister(client)
		failures = errors.Join(failures, err)
		if change.Changed {
			changes, lines = append(changes, change), append(lines, describeRemoval(client, change))
		}
	}
	return errors.Join(printResult(p, changes, cmp.Or(strings.Join(lines, "\n"), "Nothing was removed.")), failures)
}

func (p *program) clientsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "clients",
		Short: "Show which MCP clients are installed, registered or in need of repair",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			statuses := p.registry().Statuses()
			return printResult(p, statuses, describeStatuses(statuses)+p.describeLostPins(statuses))
		},
	}
	command.AddCommand(&cobra.Command{
		Use:       "undo CLIENT",
		Short:     "Take back Syrup's last change to a client's config",
		ValidArgs: listClientIDs(clients.All),
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := parseClient(args)
			if err != nil {
				return err
			}
			change, err := p.registry().Undo(client)
			if err != nil {
				return err
			}
			text := describeChange(change, "Undid the last change for "+client.Name, "The file is gone already")
			return printResult(p, change, text)
		},
	})
	return command
}

// describeLostPins names the clients that are pinned to a system that was removed or renamed.
func (p *program) describeLostPins(statuses []clients.Status) (text string) {
	saved, err := p.store.Load()
	if err != nil {
		return "\n\n" + err.Error()
	}
	for _, status := range statuses {
		_, err := saved.System(status.Options.System)
		if err != nil && status.Options.System != "" && status.State == clients.Registered {
			const message = "\n\n%s is pinned to %q, which is no longer saved. " +
				"`syrup-mcp register %s --write --system=` ends the pin."
			text += fmt.Sprintf(message, status.Client.Name, status.Options.System, status.Client.ID)
		}
	}
	return text
}

func describeStatuses(statuses []clients.Status) string {
	var text, problems strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CLIENT\tSTATE\tFLAGS\tCONFIG")
	for _, status := range statuses {
		flags := "-"
		if status.State == clients.Registered || status.State == clients.NeedsRepair {
			flags = strings.Join(status.Options.Flags(), " ")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", status.Client.ID, status.State, flags, status.Path)
		if status.Problem != "" {
			fmt.Fprintf(&problems, "\n%s: %s", status.Client.Name, status.Problem)
		}
		if status.State == clients.NeedsRepair {
			fmt.Fprintf(&problems, " To repair it, run `syrup-mcp register %s --write`.", status.Client.ID)
		}
	}
	_ = table.Flush()
	return strings.TrimSpace(text.String() + problems.String())
}
