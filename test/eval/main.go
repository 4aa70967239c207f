// Command eval has a model answer a question set through an MCP server, and scores the answers against values that it
// computes from the demo's rows. `make eval` runs it; docs/ask.md explains the scores.
package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"syrup/core/ask"
	"syrup/core/demo"
	"syrup/core/modelserver"
	"syrup/core/settings"
)

type options struct {
	// commands start the MCP servers whose tools the model gets.
	commands       [][]string
	modelURL       string
	modelName      string
	set            string
	only           *regexp.Regexp
	maxReplyTokens int
	usesReference  bool
	transcriptPath string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	config, err := parseFlags(os.Args[1:])
	if err == nil {
		err = evaluate(ctx, config, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (config options, err error) {
	flags := flag.NewFlagSet("eval", flag.ExitOnError)
	syrup := flags.String("syrup", "bin/syrup-mcp", "the `PATH` of the syrup-mcp to score")
	flags.Func("server", "score the stdio server that `COMMAND` starts instead; {host} is the demo's URL (repeatable)",
		func(command string) error {
			if strings.TrimSpace(command) == "" {
				return errors.New("the command is empty")
			}
			config.commands = append(config.commands, strings.Fields(command))
			return nil
		})
	flags.StringVar(&config.modelURL, "model-url", "", "the `URL` of the model server (default: LM Studio or Ollama)")
	flags.StringVar(&config.modelName, "model", "", "the `NAME` of the model")
	flags.StringVar(&config.set, "set", "held-out", "the questions: held-out, tuning or all")
	only := flags.String("only", "", "ask only the questions that match `REGEXP`")
	flags.IntVar(&config.maxReplyTokens, "max-reply-tokens", 0, "bound each reply to `N` tokens")
	flags.BoolVar(&config.usesReference, "reference", false, "use no model, and score each question's reference call")
	flags.StringVar(&config.transcriptPath, "transcripts", os.DevNull, "write one JSON line for each question to `FILE`")
	_ = flags.Parse(args) // ExitOnError handles a failure.
	if !slices.Contains([]string{"held-out", "tuning", "all"}, config.set) {
		return config, fmt.Errorf("-set takes held-out, tuning or all, not %q", config.set)
	}
	if config.commands == nil {
		config.commands = [][]string{{*syrup}}
	}
	config.only, err = regexp.Compile("(?i)" + *only)
	return config, err
}

func (o options) excludes(q question) bool {
	isInSet := o.set == "all" || q.isHeldOut == (o.set == "held-out")
	return !isInSet || !o.only.MatchString(strings.Join(q.turns, " ")) || o.usesReference && q.expected == nil
}

func evaluate(ctx context.Context, config options, output io.Writer) error {
	today := time.Now()
	services := demo.Services(today)
	questions := slices.DeleteFunc(listQuestions(newCompany(today, services)), config.excludes)
	if len(questions) == 0 {
		return errors.New("no question matches -set and -only")
	}
	gateway := httptest.NewServer(demo.NewGateway(demo.Options{DisableCompression: true}, services...))
	defer gateway.Close()
	home, err := os.MkdirTemp("", "syrup-eval")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	toolset, err := startServers(ctx, config.commands, gateway.URL, home)
	if err != nil {
		return err
	}
	defer toolset.stopServers()
	answer := func(q question) (outcome, error) { return sendReferenceCall(ctx, toolset, q), ctx.Err() }
	if !config.usesReference {
		model, err := selectModel(ctx, config)
		if err != nil {
			return err
		}
		fmt.Fprintf(output, "%s at %s, with %d tools\n", model.Name, model.Client.URL(), len(toolset.tools))
		answer = func(q question) (outcome, error) { return askModel(ctx, toolset, model, q) }
	}
	return scoreQuestions(questions, answer, config.transcriptPath, output)
}

func selectModel(ctx context.Context, config options) (ask.Model, error) {
	environment, err := settings.ReadEnvironment("")
	if err != nil {
		return ask.Model{}, err
	}
	// The demo's data is invented, so a server on any host may receive it.
	var choice settings.Settings
	if address, err := modelserver.ParseURL(config.modelURL); err == nil {
		choice.AllowedModelHosts = []string{address.Hostname()}
	}
	model, err := ask.SelectModel(ctx, modelserver.NewOptions(config.modelURL, choice, environment), config.modelName)
	if err != nil {
		return model, err
	}
	if model.ContextWindow < ask.DefaultContextWindow {
		return model, fmt.Errorf("%s has a context length of %d tokens; load it with at least %d",
			model.Name, model.ContextWindow, ask.DefaultContextWindow)
	}
	model.ContextWindow = ask.DefaultContextWindow
	model.MaxReplyTokens = config.maxReplyTokens
	// The client library omits a temperature of 0, which would select the server's default.
	model.Temperature = 0.01
	model.Seed = new(1)
	return model, nil
}

func scoreQuestions(
	questions []question, answer func(question) (outcome, error), transcriptPath string, output io.Writer,
) error {
	transcripts, err := os.Create(transcriptPath)
	if err != nil {
		return err
	}
	defer transcripts.Close()
	encoder := jsontext.NewEncoder(transcripts, jsontext.AllowInvalidUTF8(true))
	var outcomes []outcome
	for _, q := range questions {
		result, err := answer(q)
		if err != nil {
			return fmt.Errorf("stopped after %d of %d questions: %w", len(outcomes), len(questions), err)
		}
		if err := json.MarshalEncode(encoder, result); err != nil {
			return err
		}
		outcomes = append(outcomes, result)
		fmt.Fprintf(output, "%-8s%s\n", result.Verdict, strings.Join(q.turns, " → "))
	}
	fmt.Fprintln(output)
	return printSummary(output, outcomes)
}
