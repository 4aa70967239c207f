package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/knowledge"
	"syrup/core/knowledge/notes"
	"syrup/core/report"
	"syrup/core/settings"
)

func (p *program) addNoteCommands(root *cobra.Command) {
	root.AddCommand(p.noteCommand(), p.notesCommand())
}

// printedNote is the result of `note`.
type printedNote struct {
	knowledge.Document
	// Attachments are the paths of the files that were saved.
	Attachments []string `json:"attachments,omitempty"`
}

func (p *program) noteCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "note ID",
		Short: "Print an SAP Note, whole",
		Example: `  syrup-mcp note 2744792 --section all --attachments ./files
  syrup-mcp note --demo 9900001`,
		Args: cobra.MinimumNArgs(1),
	}
	lang := command.Flags().String("lang", "EN", "the note's language: EN, DE, JA, PT, ES, FR, IT, RU, ZH or KO")
	section := command.Flags().String("section", "", "print the section `NAME`, such as validity, or all")
	directory := command.Flags().String("attachments", "", "save the note's files in `DIR`")
	command.RunE = func(command *cobra.Command, args []string) error {
		language, err := notes.ParseLanguage(*lang)
		if err != nil {
			return err
		}
		library, closeLibrary, err := p.openNoteLibrary()
		if err != nil {
			return err
		}
		defer closeLibrary()
		ctx, finish := p.showProgress(command.Context())
		defer finish()
		// "SAP Note 2744792" needs no quotes.
		note, err := library.Get(ctx, strings.Join(args, " "), language)
		if err != nil {
			return err
		}
		var printed printedNote
		if printed.Document, err = note.Document(ctx, *section); err != nil {
			return err
		}
		text := printed.Title + "\n" + printed.URL + "\n\n" + printed.Text
		var notSaved error
		if *directory != "" {
			printed.Attachments, notSaved = note.SaveAttachments(ctx, *directory)
			text += "\n\n" + strings.Join(
				append([]string{fmt.Sprintf("Attachments saved: %d", len(printed.Attachments))}, printed.Attachments...),
				"\n")
		}
		finish()
		if err := printResult(p, printed, text); err != nil {
			return err
		}
		return notSaved
	}
	return command
}

// notesConfig also tells whether the source is switched on, and whether the demo's notes stand in for SAP's.
func (p *program) notesConfig() (config notes.Config, enabled, demo bool, err error) {
	saved, err := p.store.Load()
	if err != nil {
		return config, false, false, err
	}
	enabled = saved.Enabled(settings.SourceNotes) || p.environment.Get("PFX_PATH") != ""
	config, err = notes.Configure(notes.SAP, p.home, saved, p.environment)
	system, _ := saved.Resolve(p.system, p.environment) // SAP Notes needs no system.
	return config, enabled, config.RequestsDemo(system), err
}

func (p *program) openNoteLibrary() (library *notes.Library, closeLibrary func(), err error) {
	if saved, _ := p.store.Load(); saved.Paused {
		return nil, nil, errors.New("Access to SAP is paused. `syrup-mcp resume` ends the pause.")
	}
	config, _, demo, err := p.notesConfig()
	if err != nil {
		return nil, nil, err
	}
	if demo {
		return notes.Demo(), func() {}, nil
	}
	account, err := notes.Open(config)
	if err != nil {
		return nil, nil, err
	}
	return account.Library(), account.Close, nil
}

// noteStages traces a sign-in to SAP Notes for doctor. It returns nothing while that source is off.
func (p *program) noteStages(ctx context.Context) []report.Stage {
	const name = "SAP Notes"
	config, enabled, demo, err := p.notesConfig()
	if !enabled {
		return nil
	}
	if demo {
		return []report.Stage{
			{Name: name, Outcome: report.Passed, Detail: "Not set up, so the demo's invented notes are served."},
		}
	}
	var account *notes.Account
	if err == nil {
		account, err = notes.Open(config)
	}
	if err != nil {
		return []report.Stage{{Name: name, Outcome: report.Failed, Detail: err.Error()}}
	}
	defer account.Close()
	return account.Diagnose(ctx)
}
