package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/ask"
	"syrup/core/modelserver"
	"syrup/core/report"
	"syrup/core/server"
	"syrup/core/settings"
)

// maxAskInputBytes bounds one line of `ask --interactive`.
const maxAskInputBytes = 1 << 20

// askCommand holds the flags of `ask`.
type askCommand struct {
	*program
	command *cobra.Command
	offer   offerFlags

	modelURL      string
	modelName     string
	allowedHosts  []string
	contextWindow int
	save          bool
	listModels    bool
	interactive   bool
}

func (p *program) addAskCommand(root *cobra.Command) {
	a := &askCommand{program: p}
	a.command = &cobra.Command{
		Use:   "ask [QUESTION]",
		Short: "Have a local model answer a question from SAP data",
		Long: `Have a model answer a question through Syrup's tools. The model runs in LM Studio, Ollama, llama.cpp or
another OpenAI-compatible server. Without --model-url and --model, ask uses the saved choice, or finds LM Studio or
Ollama on this computer.`,
		Example: `  syrup-mcp ask --demo "Who were our five best customers last year?"
  syrup-mcp ask --interactive
  syrup-mcp ask --model-url http://127.0.0.1:8080/v1 --save`,
		RunE: func(command *cobra.Command, args []string) error {
			return a.run(command.Context(), strings.TrimSpace(strings.Join(args, " ")))
		},
	}
	flags := a.command.Flags()
	flags.StringVar(&a.modelURL, "model-url", "", "use the OpenAI-compatible server at `URL`")
	flags.StringVar(&a.modelName, "model", "", "use the model `NAME`")
	flags.StringSliceVar(&a.allowedHosts, "allow-host", nil, "allow a model on `HOST` to receive business data")
	flags.IntVar(&a.contextWindow, "context-window", 0,
		"assume a context length of `N` tokens (default: as the server reports, else 8192)")
	flags.BoolVar(&a.save, "save", false, "save --model-url, --model and --allow-host as the default")
	flags.BoolVar(&a.listModels, "list-models", false, "list the server's chat models")
	flags.BoolVarP(&a.interactive, "interactive", "i", false, "read follow-up questions from stdin, one a line")
	a.command.MarkFlagsMutuallyExclusive("list-models", "interactive")
	a.offer.isLocal = true
	a.offer.addBudget(a.command)
	a.offer.addSources(a.command)
	root.AddCommand(a.command)
}

func (a *askCommand) run(ctx context.Context, question string) error {
	hasQuestion := question != "" || a.interactive
	switch {
	case !hasQuestion && !a.save && !a.listModels:
		return errors.New(`Give a question, as in: syrup-mcp ask --demo "How many sales orders are open?"`)
	case hasQuestion && a.listModels:
		return errors.New("Give a question or --list-models, not both.")
	case a.contextWindow < 0:
		return fmt.Errorf("--context-window must be positive, not %d.", a.contextWindow)
	}
	for i, host := range a.allowedHosts {
		address, err := modelserver.ParseURL(host)
		if err != nil {
			return errors.New("--allow-host takes a host name or an IP address, such as llm.example.com.")
		}
		a.allowedHosts[i] = address.Hostname()
	}
	if a.save {
		if err := a.saveChoice(ctx); err != nil {
			return err
		}
	}
	if !hasQuestion {
		return a.printModels(ctx)
	}
	// The model reads text answers, whatever the format of this command's output.
	textProgram := *a.program
	textProgram.format = answer.Text
	return textProgram.withServer(a.offer, func(core *server.Server) error { return a.converse(ctx, core, question) })
}

// applyFlags replaces the saved choice by the flags that were given.
func (a *askCommand) applyFlags(choice *settings.Settings) error {
	flags := a.command.Flags()
	if flags.Changed("model-url") {
		modelURL := ""
		if a.modelURL != "" {
			address, err := modelserver.ParseURL(a.modelURL)
			if err != nil {
				return err
			}
			modelURL = address.String()
		}
		// The saved model belongs to the saved server.
		if modelURL != choice.ModelURL {
			choice.Model = ""
		}
		choice.ModelURL = modelURL
	}
	if flags.Changed("model") {
		choice.Model = strings.TrimSpace(a.modelName)
	}
	hosts := slices.Concat(choice.AllowedModelHosts, a.allowedHosts)
	choice.AllowedModelHosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	return nil
}

func (a *askCommand) loadChoice() (options modelserver.Options, modelName string, err error) {
	choice, err := a.store.Load()
	if err == nil {
		err = a.applyFlags(&choice)
	}
	return modelserver.NewOptions("", choice, a.environment), choice.Model, err
}

// saveChoice saves nothing if the server does not answer or lacks the model, so that a typo keeps the working choice.
func (a *askCommand) saveChoice(ctx context.Context) error {
	if a.modelURL != "" || a.modelName != "" {
		if _, err := a.selectModel(ctx); err != nil {
			return err
		}
	}
	return a.store.Update(a.applyFlags)
}

func (a *askCommand) selectModel(ctx context.Context) (ask.Model, error) {
	options, name, err := a.loadChoice()
	if err != nil {
		return ask.Model{}, err
	}
	model, err := ask.SelectModel(ctx, options, name)
	model.ContextWindow = cmp.Or(a.contextWindow, model.ContextWindow)
	return model, err
}

func (a *askCommand) printModels(ctx context.Context) error {
	list, err := a.fetchModelList(ctx)
	if err != nil && a.save {
		// The choice has been saved, and a server need not be running for that.
		return printResult(a.program, report.ModelList{}, "Saved. "+err.Error())
	}
	if err != nil {
		return err
	}
	return printResult(a.program, list, formatModelList(list))
}

func (a *askCommand) fetchModelList(ctx context.Context) (report.ModelList, error) {
	options, name, err := a.loadChoice()
	if err != nil {
		return report.ModelList{}, err
	}
	client, err := modelserver.Connect(ctx, options, modelserver.KindChat)
	if err != nil {
		return report.ModelList{}, err
	}
	models, err := client.ListModels(ctx)
	if err != nil {
		return report.ModelList{}, err
	}
	list := report.ModelList{URL: client.URL()}
	for _, model := range models {
		if model.Kind != modelserver.KindChat {
			continue
		}
		list.Models = append(list.Models, report.Model{
			Name: model.Name, Loaded: model.Loaded, ContextWindow: model.ContextWindow,
			ToolsUnsupported: model.ToolsUnsupported,
		})
		if list.Selected == "" && (name == "" || model.HasName(name)) {
			list.Selected = model.Name
		}
	}
	if len(list.Models) == 0 {
		return list, &modelserver.Error{Code: modelserver.CodeNoModel, URL: list.URL, Detail: string(modelserver.KindChat)}
	}
	return list, nil
}

func (a *askCommand) converse(ctx context.Context, core *server.Server, question string) error {
	session := &ask.Session{Toolset: ask.ServerToolset{Server: core}, SelectModel: a.selectModel}
	stdin, isFile := a.stdin.(*os.File)
	printer := &askPrinter{
		stdout: a.stdout, stderr: a.stderr, printsFailures: a.interactive,
		printsPrompt: a.interactive && a.format == answer.Text && isFile && isTerminal(stdin),
	}
	session.Emit = printer.printEvent
	if a.format == answer.JSON {
		session.Emit = func(event report.AskEvent) { _ = writeJSONLine(a.stdout, event) }
	}
	if !a.interactive {
		err := session.Answer(ctx, question)
		if err != nil && ctx.Err() != nil {
			return errors.New("The question was cancelled.")
		}
		return err
	}
	if question == "" {
		printer.printPrompt()
	}
	inputs := make(chan report.AskInput, 1)
	inputs <- report.AskInput{Question: question}
	go a.readInputs(ctx, inputs)
	session.Run(ctx, inputs)
	return nil
}

// readInputs sends each line of stdin, and closes inputs at the end of stdin.
func (a *askCommand) readInputs(ctx context.Context, inputs chan<- report.AskInput) {
	defer close(inputs)
	scanner := bufio.NewScanner(a.stdin)
	scanner.Buffer(nil, maxAskInputBytes)
	for scanner.Scan() {
		line := strings.ToValidUTF8(strings.TrimPrefix(scanner.Text(), "\ufeff"), "\ufffd")
		input := report.AskInput{Question: line}
		if a.format == answer.JSON && strings.TrimSpace(line) != "" {
			input = report.AskInput{}
			if err := json.Unmarshal([]byte(line), &input, json.RejectUnknownMembers(true)); err != nil {
				slog.Warn("Ignoring an input line; expected a JSON object with question, cancel or reset", "error", err)
				continue
			}
		}
		select {
		case inputs <- input:
		case <-ctx.Done():
			return
		}
	}
	if err := scanner.Err(); err != nil {
		slog.Error("Reading stdin failed", "maxLineBytes", maxAskInputBytes, "error", err)
	}
}
