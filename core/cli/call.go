package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/meter"
	"syrup/core/report"
	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tools"
)

func (p *program) callCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "call TOOL [key=value]...",
		Short: "Run one tool call",
		Long: `Run one tool call, as a model would. The answer goes to stdout and the savings to stderr.
With --format json, remarks go to stderr too, and there is no budget unless --max-tokens is given.`,
		Example: `  syrup-mcp call --demo get-sales-orders top=3
  syrup-mcp call --demo query-sap entity="sales orders" filter="status = open" aggregate=count`,
	}
	var offer offerFlags
	offer.addBudget(command)
	offer.addSources(command)
	offer.addRowLimit(command)
	command.Flags().BoolVar(&offer.explain, "explain", false, "print the plan and its first requests, and read no rows")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("Name a tool, as in `syrup-mcp call get-sales-orders top=3`. `syrup-mcp tools` lists them.")
		}
		arguments, err := argumentObject(args[1:])
		if err != nil {
			return err
		}
		if tool, _ := tools.Find(tools.All(), args[0]); offer.explain && tool.NewRequest == nil {
			return errors.New("--explain applies to query-sap and the three typed tools.")
		}
		if p.format == answer.JSON && !command.Flags().Changed("max-tokens") {
			offer.budget = answer.Unlimited
		}
		return p.withServer(offer, func(core *server.Server) error {
			return p.printAnswer(p.callWithProgress(command.Context(), core, args[0], arguments))
		})
	}
	return command
}

func (p *program) callWithProgress(
	ctx context.Context,
	core *server.Server,
	tool string,
	arguments jsontext.Value,
) server.Result {
	ctx, finish := p.showProgress(ctx)
	defer finish()
	return core.Call(ctx, server.Request{
		Client: activity.ClientTerminal, Tool: tool, Arguments: arguments, Terminal: true,
		OnProgress: func(step report.Progress) { meter.From(ctx).Progress(step.Message, step.Done, step.Total) },
	})
}

func argumentObject(pairs []string) (jsontext.Value, error) {
	object := map[string]string{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, fmt.Errorf(`%q is not key=value. Quote a value that has spaces, as in filter="status = open".`, pair)
		}
		if _, twice := object[key]; twice {
			return nil, fmt.Errorf("%s is given twice. Give it once.", key)
		}
		object[key] = value
	}
	return json.Marshal(object, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

func (p *program) printAnswer(result server.Result) error {
	if result.Err != nil {
		return result.Err
	}
	if _, err := fmt.Fprintln(p.stdout, result.Body); err != nil {
		return err
	}
	if result.Remarks != "" {
		fmt.Fprintln(p.stderr, result.Remarks)
	}
	fmt.Fprintln(p.stderr, describeSavings(result.Savings()))
	return nil
}

func describeSavings(savings report.Savings) string {
	if savings.Before == 0 {
		return fmt.Sprintf("Tokens: %d", savings.After)
	}
	return fmt.Sprintf("Tokens: %s before, %d after (%.1f×)", describeBefore(savings), savings.After, savings.Factor())
}

func describeBefore(savings report.Savings) string {
	if savings.Estimated {
		return "≈" + strconv.Itoa(savings.Before)
	}
	return strconv.Itoa(savings.Before)
}

func (p *program) toolsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tools",
		Short: "List the tools, and what the list costs a model in tokens",
		Args:  cobra.NoArgs,
	}
	offer := offerFlags{budget: answer.DefaultBudget, isLocal: true}
	offer.addSources(command)
	all := command.Flags().Bool("all", false, "list the tools as if every source were on")
	command.RunE = func(*cobra.Command, []string) error {
		return p.withServer(offer, func(core *server.Server) error {
			sources := core.Sources()
			if *all {
				sources = slices.DeleteFunc(
					slices.Clone(settings.AllSources),
					func(source settings.Source) bool { return !core.Allows(source) },
				)
			}
			offered := server.Offered(tools.All(), sources)
			list := server.Describe(offered)
			var text strings.Builder
			table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "TOOL\tTOKENS\tPARAMETERS")
			for i, tool := range offered {
				var params []string
				for _, param := range tool.Params {
					if !param.Unlisted {
						params = append(params, param.Name)
					}
				}
				fmt.Fprintf(table, "%s\t%d\t%s\n", tool.Name, list.Tools[i].Tokens, strings.Join(params, ", "))
			}
			_ = table.Flush() // A Builder takes every write.
			return printResult(p, list, fmt.Sprintf("%sThe list takes %d tokens.", &text, list.Tokens))
		})
	}
	return command
}
