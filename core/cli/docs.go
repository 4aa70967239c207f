package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"syrup/core/knowledge/docs"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// gitHubURL is a variable for the tests, which have a stand-in.
var gitHubURL = "https://github.com"

// maxSkippedShown keeps a directory of unreadable files from burying the result. --format json has them all.
const maxSkippedShown = 10

func (p *program) addDocsCommands(root *cobra.Command) {
	group := &cobra.Command{
		Use:   "docs",
		Short: "Manage the documentation that is searched offline",
		Args:  cobra.NoArgs,
		RunE:  p.listLibraries,
	}
	group.AddCommand(
		&cobra.Command{
			Use:   "list",
			Short: "List the libraries, installed or not",
			Args:  cobra.NoArgs,
			RunE:  p.listLibraries,
		},
		&cobra.Command{
			Use: "add NAME DIR", Short: "Index a folder of Markdown as a library", Args: cobra.ExactArgs(2),
			RunE: func(command *cobra.Command, args []string) error {
				return p.indexLibraries(command.Context(), func(ctx context.Context, index *docs.Index) (docs.Changes, error) {
					return index.Add(ctx, args[0], args[1])
				})
			},
		},
		p.syncCommand(),
		p.embedCommand(),
		&cobra.Command{
			Use: "remove NAME", Short: "Take a library out of the index; its folder stays", Args: cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				index := docs.Open(p.home.Data)
				defer index.Close()
				if err := index.Remove(command.Context(), args[0]); err != nil {
					return err
				}
				embedded := p.refreshEmbeddings(command.Context(), index)
				libraries, err := index.List(nil)
				if err != nil {
					return err
				}
				return printResult(p, libraries, "Removed "+args[0]+"."+embedded)
			},
		},
	)
	root.AddCommand(group, p.sourcesCommand())
}

func (p *program) syncCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sync [NAME…]",
		Short: "Download libraries from GitHub; with no name, update the installed ones",
	}
	recommended := command.Flags().Bool("recommended", false, "take the recommended libraries too")
	command.RunE = func(command *cobra.Command, names []string) error {
		saved, err := p.store.Load()
		if err != nil {
			return err
		}
		proxy, err := secrets.Open(p.home).ProxyURL(saved.Proxy)
		if err != nil {
			return err
		}
		client, err := web.NewClient(web.Options{Proxy: proxy, MaxBodyBytes: docs.MaxArchiveBytes})
		if err != nil {
			return err
		}
		if *recommended {
			names = append(names, docs.Recommended()...)
		}
		return p.indexLibraries(command.Context(), func(ctx context.Context, index *docs.Index) (docs.Changes, error) {
			return index.Sync(ctx, docs.GitHub{Client: client, URL: gitHubURL}, names...)
		})
	}
	return command
}

// indexLibraries runs work with progress. Whatever it indexed is reported and switched on, even if another library
// failed.
func (p *program) indexLibraries(
	ctx context.Context, work func(context.Context, *docs.Index) (docs.Changes, error),
) error {
	index := docs.Open(p.home.Data)
	defer index.Close()
	ctx, finish := p.showProgress(ctx)
	changes, failure := work(ctx, index)
	finish()
	if len(changes) == 0 {
		return failure
	}
	if err := p.switchSources(true, settings.SourceDocs); err != nil {
		return err
	}
	embedded := p.refreshEmbeddings(ctx, index)
	libraries, err := index.List(changes)
	if err != nil {
		return err
	}
	return errors.Join(printResult(p, libraries, describeLibraryChanges(libraries)+embedded), failure)
}

func describeLibraryChanges(libraries []report.Library) string {
	var lines []string
	for _, library := range libraries {
		change := library.Change
		if change == nil {
			continue
		}
		lines = append(
			lines,
			fmt.Sprintf("%s: %d indexed, %d unchanged, %d removed.", library.Name, change.Indexed, change.Unchanged,
				change.Removed),
		)
		for i, skipped := range change.Skipped {
			if i == maxSkippedShown {
				lines = append(lines, fmt.Sprintf("  Skipped %d more.", len(change.Skipped)-i))
				break
			}
			lines = append(lines, "  Skipped "+skipped+".")
		}
	}
	return strings.Join(lines, "\n")
}

func (p *program) listLibraries(*cobra.Command, []string) error {
	index := docs.Open(p.home.Data)
	defer index.Close()
	libraries, err := index.List(nil)
	if err != nil {
		return err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tPAGES\tUPDATED\tLICENCE\tFROM")
	for _, installed := range []bool{true, false} {
		for _, library := range libraries {
			if library.Installed != installed {
				continue
			}
			state, from := "-\t-", "github.com/"+library.Repository
			if installed {
				state = fmt.Sprintf("%d\t%s", library.Pages, library.Updated.Local().Format(time.DateOnly))
			}
			if library.Directory != "" {
				from = library.Directory
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", library.Name, state, library.Licence, from)
		}
	}
	_ = table.Flush() // A Builder takes every write.
	text.WriteString("\n`syrup-mcp docs sync NAME…` installs a library. Where no licence is shown, see the repository.")
	if status, err := index.ReadEmbeddings(); err == nil && status.Pages > 0 {
		text.WriteString("\n" + describeEmbeddings(status))
	}
	return printResult(p, libraries, text.String())
}
