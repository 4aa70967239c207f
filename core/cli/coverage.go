package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"syrup/core/activity"
	"syrup/core/connect"
	"syrup/core/coverage"
	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/problem"
	"syrup/core/report"
)

func (p *program) coverageCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "coverage",
		Short: "List what can be asked on a system, and which services are missing or forbidden",
		Long: `Read one row of each entity that Syrup knows by name, and list the outcomes by business area.
If services are missing or forbidden, a request to the SAP administrator follows.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			saved, err := p.store.Load()
			if err != nil {
				return err
			}
			if saved.Paused {
				return errors.New("Access to SAP is paused. `syrup-mcp resume` ends the pause.")
			}
			system, err := saved.Resolve(p.system, p.environment)
			if err != nil {
				return err
			}
			ctx, finish := p.showProgress(command.Context())
			result, err := p.checkCoverage(ctx, connect.Open(p.home, system, p.environment))
			finish()
			p.recordCoverageOutcome(system.Name, err)
			if err != nil {
				return err
			}
			return printResult(p, result, formatCoverage(result))
		},
	}
}

// recordCoverageOutcome tells health what the check showed about the system, if anything.
func (p *program) recordCoverageOutcome(system string, checkErr error) {
	fault, detail := gateway.Classify(checkErr), ""
	if checkErr != nil {
		if fault == problem.None {
			return
		}
		detail = checkErr.Error()
	}
	log := activity.Open(p.home)
	defer log.Close()
	_ = log.RecordContact(system, fault, detail) // An unusable log fails no command.
}

// checkCoverage checks the entities of the built-in glossary and of the user's.
func (p *program) checkCoverage(ctx context.Context, system *gateway.System) (report.Coverage, error) {
	terms, err := glossary.Load(filepath.Join(p.home.Config, glossary.FileName))
	if err != nil {
		return report.Coverage{}, err
	}
	return coverage.Check(ctx, gateway.NewServices(system), terms.Entities)
}

func formatCoverage(result report.Coverage) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "AREA\tENTITY\tSTATE\tSERVICE")
	for _, area := range result.Areas {
		for _, entity := range area.Entities {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", area.Name, entity.Name, entity.Availability, entity.Service)
		}
	}
	_ = table.Flush() // A Builder takes every write.
	return strings.TrimSpace(text.String() + "\n" + result.AdministratorRequest)
}
