package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tools"
)

func (p *program) addServeCommands(root *cobra.Command) {
	serve := &cobra.Command{
		Use:   "serve",
		Short: "Speak MCP on stdio, or over HTTP",
		Long:  "Speak MCP on stdio, or over HTTP. With no command, syrup-mcp does the same.",
		Example: `  syrup-mcp serve --demo --max-tokens 1000
  syrup-mcp serve --http 127.0.0.1:3122`,
		Args: cobra.NoArgs,
	}
	p.makeServe(serve)
	p.makeServe(root)
	root.AddCommand(serve, p.callCommand(), p.toolsCommand(), p.tokenCommand(), p.logCommand())
}

func (p *program) makeServe(command *cobra.Command) {
	var offer offerFlags
	var http httpFlags
	offer.addBudget(command)
	offer.addSources(command)
	offer.addRowLimit(command)
	http.add(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := http.check(command); err != nil {
			return err
		}
		offer.isLocal = http.address == ""
		return p.withServer(offer, func(core *server.Server) error {
			warnOfSourcesOff(core, offer)
			if http.address != "" {
				return p.serveHTTP(command.Context(), core, http)
			}
			if file, isFile := p.stdin.(*os.File); isFile && isTerminal(file) {
				fmt.Fprintln(
					p.stderr,
					"Waiting for an MCP client on stdin; Ctrl+C ends this. To ask a question here, try `syrup-mcp call --demo get-sales-orders`, or see `syrup-mcp --help`.",
				)
			}
			// A client that dies closes stdout; the default of exiting at once would lose the rest of the log.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return core.ServeStdio(command.Context(), p.stdin, p.stdout)
		})
	}
}

// offerFlags are the flags that say which tools are offered, and how long their answers may be.
type offerFlags struct {
	budget   int
	sources  []string
	rowLimit int
	explain  bool
	// isLocal offers the tools that save files on this computer.
	isLocal bool
}

func (f *offerFlags) addRowLimit(command *cobra.Command) {
	command.Flags().
		IntVar(&f.rowLimit, "row-limit", 0, "read at most `N` rows for one total or export, in place of the saved limit")
}

func (f offerFlags) checkRowLimit() error {
	if f.rowLimit < 0 {
		return fmt.Errorf("--row-limit must be positive, not %d.", f.rowLimit)
	}
	return nil
}

func (f *offerFlags) addBudget(command *cobra.Command) {
	command.Flags().Var(newOptionalInt(&f.budget, answer.DefaultBudget), "max-tokens",
		"keep each answer within `N` tokens")
}

func (f *offerFlags) addSources(command *cobra.Command) {
	command.Flags().
		StringSliceVar(&f.sources, "sources", nil, "of the sources that are on, offer only this `LIST`: data,notes,docs,help,community")
}

func (f offerFlags) checkBudget() error {
	if f.budget < answer.MinBudget {
		return fmt.Errorf("--max-tokens must be at least %d, not %d.", answer.MinBudget, f.budget)
	}
	return nil
}

func (f offerFlags) readSources() ([]settings.Source, error) {
	var sources []settings.Source
	for _, name := range f.sources {
		source := settings.Source(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(settings.AllSources, source) {
			return nil, fmt.Errorf("--sources takes data, notes, docs, help and community, not %q.", name)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (p *program) withServer(offer offerFlags, use func(*server.Server) error) error {
	sources, err := offer.readSources()
	if err != nil {
		return err
	}
	if err := errors.Join(offer.checkBudget(), offer.checkRowLimit()); err != nil {
		return err
	}
	core := server.New(server.Options{
		Tools:       tools.All(),
		Home:        p.home,
		Environment: p.environment,
		System:      p.system,
		Sources:     sources,
		RowLimit:    offer.rowLimit,
		Explain:     offer.explain,
		LocalFiles:  offer.isLocal,
		Style:       answer.Style{Format: p.format, Budget: min(offer.budget, answer.Unlimited)},
	})
	defer func() {
		if err := core.Close(); err != nil {
			slog.Warn("Closing failed", "error", err)
		}
	}()
	return use(core)
}

func warnOfSourcesOff(core *server.Server, offer offerFlags) {
	asked, _ := offer.readSources()
	on := core.Sources()
	for _, source := range asked {
		if !slices.Contains(on, source) {
			slog.Warn(
				fmt.Sprintf("--sources names %s, which is switched off. `syrup-mcp sources on %[1]s` switches it on.", source),
			)
		}
	}
}
