package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"syrup/core/knowledge/docs"
	"syrup/core/knowledge/vectors"
	"syrup/core/modelserver"
	"syrup/core/report"
)

func (p *program) embedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "embed",
		Short: "Add vectors from a model server, so that search finds pages by meaning",
		Long: "Add vectors from a model server, so that search finds pages by meaning.\n\n" +
			"The recommended model is " + report.RecommendedEmbeddingModel + ". Ctrl+C cancels, and the next run resumes.",
		Args: cobra.NoArgs,
	}
	var selection vectors.Selection
	flags := command.Flags()
	flags.StringVar(&selection.URL, "model-url", "",
		"OpenAI-compatible base `URL` (default: the one used before, the saved one, or LM Studio or Ollama on "+
			"this computer)")
	flags.StringVar(&selection.Model, "model", "",
		"embedding model `NAME` (default: the one used before, or the server's)")
	showsStatus := flags.Bool("status", false, "only describe the stored vectors")
	removes := flags.Bool("remove", false, "delete the vectors, and search by keywords only")
	command.MarkFlagsMutuallyExclusive("status", "remove", "model")
	command.MarkFlagsMutuallyExclusive("status", "remove", "model-url")
	command.RunE = func(command *cobra.Command, _ []string) error {
		index := docs.Open(p.home.Data)
		defer index.Close()
		if !*showsStatus && !*removes {
			return p.embedLibraries(command.Context(), index, selection)
		}
		if *removes {
			if err := index.RemoveEmbeddings(command.Context()); err != nil {
				return err
			}
		}
		status, err := index.ReadEmbeddings()
		if err != nil {
			return err
		}
		return printResult(p, status, describeEmbeddings(status))
	}
	return command
}

func (p *program) embedLibraries(ctx context.Context, index *docs.Index, selection vectors.Selection) (err error) {
	if selection.Options, err = p.loadModelOptions(); err != nil {
		return err
	}
	ctx, finish := p.showProgress(ctx)
	status, err := index.Embed(ctx, selection)
	finish()
	if err != nil {
		return err
	}
	return printResult(p, status, fmt.Sprintf("Vectors added: %d.\n%s", status.Added, describeEmbeddings(status)))
}

func (p *program) loadModelOptions() (modelserver.Options, error) {
	saved, err := p.store.Load()
	return modelserver.NewOptions("", saved, p.environment), err
}

// refreshEmbeddings returns a line to append to the output of a command that changed pages, or "". A failure does not
// fail that command, since its pages are found by keywords.
func (p *program) refreshEmbeddings(ctx context.Context, index *docs.Index) string {
	addedCount := 0
	options, err := p.loadModelOptions()
	if err == nil {
		ctx, finish := p.showProgress(ctx)
		addedCount, err = index.RefreshEmbeddings(ctx, options)
		finish()
	}
	switch {
	case err != nil:
		return "\nThe vectors were not updated; `syrup-mcp docs embed` does that later. " + err.Error()
	case addedCount > 0:
		return fmt.Sprintf("\nVectors added: %d.", addedCount)
	}
	return ""
}

func describeEmbeddings(status report.Embeddings) string {
	if !status.Enabled {
		return "Search by meaning is off. `syrup-mcp docs embed` turns it on."
	}
	text := fmt.Sprintf("Search by meaning is on for %d of %d pages, with %s at %s (%.1f MB).",
		status.EmbeddedPages, status.Pages, status.Model, status.URL, float64(status.Bytes)/(1<<20))
	if status.EmbeddedPages < status.Pages {
		text += " `syrup-mcp docs embed` adds the rest."
	}
	return text
}
