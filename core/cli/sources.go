package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/report"
	"syrup/core/settings"
)

func (p *program) sourcesCommand() *cobra.Command {
	list := func(*cobra.Command, []string) error { return p.listSources() }
	group := &cobra.Command{
		Use:   "sources",
		Short: "Show what is searched, and switch sources on or off",
		Args:  cobra.NoArgs,
		RunE:  list,
	}
	group.AddCommand(&cobra.Command{Use: "list", Short: "List the sources", Args: cobra.NoArgs, RunE: list},
		p.sourceProxyCommand())
	for _, state := range []string{"on", "off"} {
		group.AddCommand(&cobra.Command{
			Use: state + " NAME…", Short: "Switch " + state + " notes, docs, help or community", Args: cobra.MinimumNArgs(1),
			RunE: func(_ *cobra.Command, names []string) error {
				sources, err := switchableSources(names)
				if err != nil {
					return err
				}
				if err := p.switchSources(state == "on", sources...); err != nil {
					return err
				}
				return p.listSources()
			},
		})
	}
	return group
}

func switchableSources(names []string) ([]settings.Source, error) {
	var sources []settings.Source
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(names, " "), ",", " ")) {
		source := settings.Source(strings.ToLower(name))
		if source == settings.SourceData {
			return nil, errors.New(
				"The source data has no switch. To keep it from one client, leave it out of that client's --sources.")
		} else if !slices.Contains(settings.AllSources, source) {
			return nil, fmt.Errorf("No source is named %q. Use notes, docs, help or community.", name)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (p *program) switchSources(on bool, sources ...settings.Source) error {
	return p.store.Update(func(saved *settings.Settings) error {
		for _, source := range sources {
			saved.Switch(source, on)
		}
		return nil
	})
}

func (p *program) listSources() error {
	saved, err := p.store.Load()
	if err != nil {
		return err
	}
	sources := []report.Source{
		{Name: string(settings.SourceData), Title: "SAP data", Notice: "Requests go to your SAP system only."},
		{
			Name:   string(settings.SourceNotes),
			Title:  "SAP Notes",
			Notice: "Search words go to SAP, under your sign-in. " + report.NotesNotice,
		},
		{Name: string(settings.SourceDocs), Title: "Documentation", Notice: report.DocsNotice},
		{Name: string(settings.SourceHelp), Title: "SAP Help", Notice: report.HelpNotice},
		{Name: string(settings.SourceCommunity), Title: "SAP Community", Notice: report.CommunityNotice},
	}
	var lines []string
	for i, source := range sources {
		state := "off"
		if sources[i].Enabled = saved.Enabled(settings.Source(source.Name)); sources[i].Enabled {
			state = "on"
		}
		lines = append(lines, fmt.Sprintf("%-9s  %-3s  %s", source.Name, state, source.Notice))
	}
	return printResult(p, sources, strings.Join(lines, "\n"))
}
