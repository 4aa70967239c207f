// Package coreclient runs syrup-mcp for the app: as commands, as an MCP server on stdio, and as one over HTTP.
package coreclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"syrup/core/report"
	"syrup/core/settings"
)

// exitTimeout is how long a cancelled core may clean up before it is killed.
const exitTimeout = 6 * time.Second

var errCoreMissing = errors.New(
	"The program syrup-mcp is missing. It belongs beside the Syrup app; install Syrup again.")

// Client is the program syrup-mcp and the state directories that it works on.
type Client struct {
	Path string
	Home settings.Home
}

// ProgressFunc receives the steps of long work, on any goroutine.
type ProgressFunc = func(report.Progress)

// CommandError is a failure that the core has reported or caused. Only `ask` sets Code and Host.
type CommandError struct{ report.AskFailure }

func (e CommandError) Error() string { return e.AskFailure.Error }

type process struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout io.Reader
	stderr *stderrParser
}

// start closes the core's stdin when ctx ends, so that it can close a browser and log its calls. onProgress may be nil.
func (c Client) start(ctx context.Context, onProgress ProgressFunc, args ...string) (p process, err error) {
	if c.Path == "" {
		return p, errCoreMissing
	}
	if c.Home.Dir != "" {
		args = slices.Concat([]string{"--home", c.Home.Dir}, args)
	}
	p = process{Cmd: exec.CommandContext(ctx, c.Path, args...), stderr: &stderrParser{onProgress: onProgress}}
	p.Env, p.Stderr, p.WaitDelay = slices.DeleteFunc(os.Environ(), overridesSettings), p.stderr, exitTimeout
	hideConsole(p.Cmd)
	if p.stdin, err = p.StdinPipe(); err != nil {
		return p, err
	}
	if p.stdout, err = p.StdoutPipe(); err != nil {
		return p, err
	}
	p.Cancel = p.stdin.Close
	if err := p.Start(); err != nil {
		return p, fmt.Errorf("syrup-mcp does not start (%w).", err)
	}
	return p, nil
}

// startCommand starts a command that prints JSON and stops when stdin closes.
func (c Client) startCommand(ctx context.Context, onProgress ProgressFunc, args ...string) (process, error) {
	return c.start(ctx, onProgress, slices.Concat([]string{"--format", "json", "--exit-with-stdin"}, args)...)
}

// overridesSettings matches the variables that would make a core use another system or password than the app shows.
func overridesSettings(variable string) bool {
	prefix, _, _ := strings.Cut(strings.ToUpper(variable), "_")
	return prefix == "SAP" || prefix == "PFX"
}

// stderrParser reads the core's stderr line by line.
type stderrParser struct {
	onProgress  ProgressFunc
	partialLine []byte
	failure     report.AskFailure
	lastText    string
}

func (s *stderrParser) Write(data []byte) (int, error) {
	s.partialLine = append(s.partialLine, data...)
	for {
		line, rest, isComplete := bytes.Cut(s.partialLine, []byte("\n"))
		if !isComplete {
			return len(data), nil
		}
		s.partialLine = rest
		var decoded struct {
			report.Progress
			report.AskFailure
		}
		switch {
		case json.Unmarshal(line, &decoded) != nil:
			s.lastText = strings.TrimSpace(string(line))
			if strings.HasPrefix(s.lastText, "panic:") {
				s.failure.Error = "syrup-mcp stopped with a " + s.lastText
			}
		case decoded.Error != "":
			s.failure = decoded.AskFailure
		case s.onProgress != nil:
			s.onProgress(decoded.Progress)
		}
	}
}

// explainExit says why the process ended, in its own words if it had any. exitErr is the result of Wait.
func (s *stderrParser) explainExit(exitErr error) CommandError {
	failure := s.failure
	if status, exited := errors.AsType[*exec.ExitError](exitErr); exited && status.ExitCode() == 1 {
		failure.Error = cmp.Or(failure.Error, s.lastText)
	}
	if exitErr != nil {
		failure.Error = cmp.Or(failure.Error, fmt.Sprintf("syrup-mcp stopped (%v).", exitErr))
	}
	failure.Error = cmp.Or(failure.Error, "syrup-mcp stopped.")
	return CommandError{failure}
}

// KeepRunning calls run again whenever it ends, with exponential backoff while it keeps failing, until ctx ends.
func KeepRunning(ctx context.Context, run func() error, onStopped func(error)) {
	delays := backoff.NewExponentialBackOff()
	delays.MaxInterval = 15 * time.Second
	for {
		started := time.Now()
		err := run()
		if ctx.Err() != nil {
			return
		}
		onStopped(err)
		if time.Since(started) > delays.MaxInterval {
			delays.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delays.NextBackOff()):
		}
	}
}
