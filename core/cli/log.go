package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"syrup/core/activity"
	"syrup/core/server"
	"syrup/core/tools"
)

// logReport is the result of `log`.
type logReport struct {
	Entries []activity.Entry `json:"entries"`
	// Matches counts all entries that pass the filter, and Totals all calls since the log was started or cleared.
	Matches int             `json:"matches"`
	Totals  activity.Totals `json:"totals"`
	// Running are the long calls that have not ended.
	Running []activity.RunningCall `json:"running,omitempty"`
	// Summary is the headline figure of the entries that pass the filter.
	Summary activity.Summary `json:"summary"`
}

func (p *program) logCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "log",
		Short: "Show, export or clear the activity log",
		Long: "Show the latest calls of all clients, with their tokens before and after. " +
			"--system and --demo filter by system.",
		Example: `  syrup-mcp log --errors
  syrup-mcp log --tool query-sap --text acme --requests
  syrup-mcp log export calls.csv`,
		Args: cobra.NoArgs,
	}
	filter := p.addLogFilter(command)
	limit := command.Flags().UintP("limit", "n", 20, "show the latest `N` calls; 0 shows all")
	requests := command.Flags().Bool("requests", false, "show each call's requests")
	command.RunE = p.withLog(func(log *activity.Log, _ []string) (err error) {
		chosen := filter()
		chosen.Limit = int(*limit)
		var result logReport
		if result.Entries, err = log.List(chosen); err != nil {
			return err
		}
		if result.Matches, err = log.Count(chosen); err != nil {
			return err
		}
		if result.Totals, err = log.Totals(); err != nil {
			return err
		}
		if result.Running, err = log.ListRunning(); err != nil {
			return err
		}
		saved, _ := p.store.Load() // The log stays readable while the settings are not.
		if result.Summary, err = log.Summarize(chosen, saved.ContextWindow); err != nil {
			return err
		}
		return printResult(p, result, result.describeRunning()+result.text(*requests))
	})
	command.AddCommand(p.logExportCommand(), &cobra.Command{
		Use:   "clear",
		Short: "Remove all entries and totals",
		Args:  cobra.NoArgs,
		RunE: p.withLog(func(log *activity.Log, _ []string) error {
			if p.system != "" {
				return errors.New("`log clear` clears the calls of all systems. Leave out --system and --demo.")
			}
			if err := log.Clear(); err != nil {
				return err
			}
			return printResult(p, logReport{Entries: []activity.Entry{}}, "The activity log is empty.")
		}),
	})
	return command
}

func (p *program) logExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the calls as CSV, to FILE or stdout",
		Args:  cobra.MaximumNArgs(1),
	}
	filter := p.addLogFilter(command)
	command.RunE = p.withLog(func(log *activity.Log, args []string) error {
		if len(args) == 0 {
			return log.Export(p.stdout, filter())
		}
		return log.ExportFile(command.Context(), args[0], filter())
	})
	return command
}

// addLogFilter returns a function that reads the flags once they are parsed.
func (p *program) addLogFilter(command *cobra.Command) func() activity.Filter {
	var filter activity.Filter
	flags := command.Flags()
	flags.StringVar(&filter.Client, "client", "", "only the calls of the client `NAME`")
	flags.StringVar(&filter.Tool, "tool", "", "only the calls of the tool `NAME`")
	flags.BoolVar(&filter.ErrorsOnly, "errors", false, "only the calls that failed")
	flags.StringVar(&filter.Text, "text", "", "only the calls with `TEXT` in their arguments, error or names")
	return func() activity.Filter {
		filter.System = p.system
		if tool, found := tools.Find(tools.All(), filter.Tool); found {
			filter.Tool = tool.Name
		}
		return filter
	}
}

func (p *program) withLog(use func(log *activity.Log, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		log := activity.Open(p.home)
		defer log.Close()
		return use(log, args)
	}
}

func (r logReport) describeRunning() string {
	var text strings.Builder
	for _, call := range r.Running {
		fmt.Fprintf(&text, "Running since %s: %s %s %s (%s)\n", call.Time.Format(time.TimeOnly),
			oneLine(call.Client), oneLine(call.Tool), oneLine(call.Arguments), server.DescribeProgress(call.Progress))
	}
	return text.String()
}

// text ends with the newest call, where a terminal leaves the eye.
func (r logReport) text(withRequests bool) string {
	if r.Totals.Calls == 0 {
		return "No call has been logged."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if len(r.Entries) > 0 {
		fmt.Fprintln(table, "TIME\tCLIENT\tSYSTEM\tTOOL\tOUTCOME\tMS\tBEFORE\tAFTER\tARGUMENTS")
	}
	const underArguments = "\t\t\t\t\t\t\t\t"
	for _, e := range slices.Backward(r.Entries) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%s\t%d\t%s\n", e.Time.Format(time.DateTime),
			oneLine(e.Client), oneLine(e.System), oneLine(e.Tool),
			e.Outcome, e.Duration.Milliseconds(), describeBefore(e.Savings), e.After, oneLine(e.Arguments))
		if e.Error != "" {
			fmt.Fprintln(table, underArguments+oneLine(e.Error))
		}
		if withRequests {
			for _, request := range e.Requests {
				fmt.Fprintf(table, "%s%d %s %s (%d bytes, %d ms)\n", underArguments,
					request.Status, request.Method, oneLine(request.URL),
					request.Bytes, request.Duration.Milliseconds())
			}
		}
	}
	_ = table.Flush() // A Builder takes every write.
	fmt.Fprintf(&text, "Shown: %d of %d. All calls so far: %d; failed: %d.",
		len(r.Entries), r.Matches, r.Totals.Calls, r.Totals.Errors)
	if r.Summary.CallCount > 0 {
		fmt.Fprintf(&text, "\nTokens saved in %d days: %d, over %d calls of models to real systems (median %.1f×).",
			activity.RetentionDays, r.Summary.Saved, r.Summary.CallCount, r.Summary.MedianFactor)
	}
	return text.String()
}

// oneLine keeps a client's text from posing as another entry or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
