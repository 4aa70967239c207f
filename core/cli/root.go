// Package cli holds the commands of syrup-mcp.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"syrup/core/answer"
	"syrup/core/ask"
	"syrup/core/settings"
	"syrup/core/version"
)

// program is what all commands share: the streams and the global flags, read before a command runs.
type program struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	home        settings.Home
	store       *settings.Store
	environment settings.Environment
	// system is the name given by --system or --demo, or empty for the current one.
	system string
	format answer.Format
	// understood is set once cobra has accepted the command line. Its own errors do not say what is right.
	understood bool
}

// Run carries out one command line and returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	p := &program{stdin: stdin, stdout: stdout, stderr: stderr}
	root := p.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !p.understood {
		err = fmt.Errorf("%w\nUsage: %s\nSee `%s --help`.", err, command.UseLine(), command.CommandPath())
	}
	switch {
	case err == nil:
		return 0
	case p.format == answer.JSON:
		_ = writeJSONLine(stderr, ask.DescribeFailure(err))
	default:
		fmt.Fprintln(stderr, err)
	}
	return 1
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "syrup-mcp",
		Short:         "Answers from SAP data, SAP Notes and SAP documentation, over MCP or in a terminal",
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	homeDir := flags.String("home", "", "keep all state in `DIR`")
	envFile := flags.String("env-file", "", "read SAP_HOST and the other variables from `FILE`")
	format := flags.String("format", string(answer.Text), "text, or json for programs")
	demo := flags.Bool("demo", false, "use the built-in demo system")
	exitWithStdin := flags.Bool("exit-with-stdin", false, "stop, as on Ctrl+C, when stdin closes")
	flags.StringVar(&p.system, "system", "", "use the saved system `NAME`")

	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
			return err
		}
		p.understood = true
		if p.format = answer.Format(*format); p.format != answer.Text && p.format != answer.JSON {
			return fmt.Errorf("--format takes text or json, not %q.", *format)
		}
		if *demo && p.system != "" {
			return errors.New("Give --demo or --system, not both.")
		} else if *demo {
			p.system = settings.DemoName
		}
		if *exitWithStdin {
			if err := p.stopWithStdin(command); err != nil {
				return err
			}
		}
		if p.environment, err = settings.ReadEnvironment(*envFile); err != nil {
			return err
		}
		if *homeDir == "" {
			*homeDir = p.environment.Get("SYRUP_HOME")
		}
		p.home = settings.NewHome(*homeDir)
		p.store = settings.NewStore(p.home)
		return p.startLogging()
	}
	p.addServeCommands(root)
	p.addSystemCommands(root)
	p.addClientCommands(root)
	p.addAskCommand(root)
	p.addExportCommand(root)
	p.addNoteCommands(root)
	p.addDocsCommands(root)
	root.AddCommand(p.statusCommand(), p.coverageCommand())
	return root
}

// stopWithStdin lets a parent cancel the command on Windows too, which has no signal for it. The pipe also closes if the parent is killed.
func (p *program) stopWithStdin(command *cobra.Command) error {
	// Unlike io.Pipe, this one takes input that the command never reads.
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(command.Context())
	command.SetContext(ctx)
	go func(stdin io.Reader) {
		defer writer.Close()
		defer stop()
		_, _ = io.Copy(writer, stdin)
	}(p.stdin)
	p.stdin = reader
	return nil
}

func (p *program) startLogging() error {
	level := slog.LevelWarn
	if name := p.environment.Get("LOG_LEVEL"); name != "" && level.UnmarshalText([]byte(name)) != nil {
		return fmt.Errorf("LOG_LEVEL takes debug, info, warn or error, not %q.", name)
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(p.stderr, &slog.HandlerOptions{Level: level})))
	return nil
}
