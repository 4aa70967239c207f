package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/export"
	"syrup/core/report"
	"syrup/core/server"
	"syrup/core/tools"
)

func (p *program) addExportCommand(root *cobra.Command) {
	command := &cobra.Command{
		Use:   "export [TOOL] key=value... --out FILE",
		Short: "Save a whole result as .csv or .xlsx",
		Long: `Save a whole result as .csv or .xlsx. The arguments are those of query-sap,
or of the typed tool that is named first.`,
		Example: `  syrup-mcp export --demo entity="sales orders" filter="date in last year" --out orders.xlsx`,
		Args:    cobra.MinimumNArgs(1),
	}
	out := command.Flags().String("out", "", "write to `FILE`, which ends in .csv or .xlsx")
	_ = command.MarkFlagRequired("out") // It fails only for a flag that does not exist.
	var offer offerFlags
	offer.addRowLimit(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := offer.checkRowLimit(); err != nil {
			return err
		}
		name := "query-sap"
		if !strings.Contains(args[0], "=") {
			name, args = args[0], args[1:]
		}
		result, err := p.export(command.Context(), name, args, *out, offer.rowLimit)
		if err != nil {
			return err
		}
		return printResult(
			p,
			result,
			strings.Join(append([]string{fmt.Sprintf("Wrote %d rows to %s.", result.Rows, result.File)}, result.Notes...), "\n"),
		)
	}
	root.AddCommand(command)
}

// export runs as a tool call whose answer is a file, so that it is paused, limited and logged like any other.
func (p *program) export(
	ctx context.Context,
	name string,
	pairs []string,
	path string,
	rowLimit int,
) (report.Export, error) {
	result := report.Export{File: path}
	tool, found := tools.Find(tools.All(), name)
	if !found || tool.NewRequest == nil {
		return result, fmt.Errorf("%q is neither key=value nor a tool that lists rows.", name)
	}
	arguments, err := argumentObject(pairs)
	if err != nil {
		return result, err
	}
	if err := export.CheckPath(path); err != nil {
		return result, err
	}
	tool.Name = "export"
	tool.Run = func(ctx context.Context, call tools.Call) (_ answer.Answer, err error) {
		result, err = tool.Export(ctx, call, path)
		return answer.Answer{}, err
	}
	core := server.New(
		server.Options{
			Tools:       []tools.Tool{tool},
			Home:        p.home,
			Environment: p.environment,
			System:      p.system,
			RowLimit:    rowLimit,
		},
	)
	defer core.Close()
	if err := p.callWithProgress(ctx, core, tool.Name, arguments).Err; err != nil {
		return report.Export{}, err
	}
	return result, nil
}
