package server

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/gateway"
	"syrup/core/meter"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/tokens"
	"syrup/core/tools"
)

// ClippedErrorWarning is the message that is logged at level WARN whenever an error exceeds its token budget.
const ClippedErrorWarning = "An error message exceeded its token budget and was clipped"

const (
	errorBudget = 120
	// maxResultBytes stays under the 10 MiB at which MCP clients drop the connection.
	maxResultBytes   = 9 << 20
	progressInterval = 500 * time.Millisecond
	// terminalCleanupTimeout lets a cancelled export remove its temporary files before the process exits.
	terminalCleanupTimeout = 5 * time.Second
)

var (
	errPaused = errors.New("The user has paused Syrup's access to SAP. " +
		"They can end the pause in Syrup's tray menu, or with `syrup-mcp resume`.")
	errCancelled = errors.New("The call was cancelled.")
	errTooLarge  = fmt.Errorf("The answer is larger than the %d MB that clients accept. "+
		"Ask for fewer rows or fields, or for one page.", maxResultBytes>>20)
)

// Request is one call of a tool.
type Request struct {
	Client    string
	Tool      string
	Arguments jsontext.Value
	// Wait makes the call wait for slow work, instead of asking the caller to repeat it.
	Wait bool
	// Terminal implies Wait, and lets the answer be of any size.
	Terminal bool
	// OnProgress, unless nil, is called now and then while the call lasts, and never after it.
	OnProgress func(report.Progress)
}

// Result is a call's answer, or its error.
type Result struct {
	answer.Answer
	// Err is one short message that says how to fix the call.
	Err error
	// Savings counts the call. It is slow the first time.
	Savings func() report.Savings

	unknownTool bool
	system      string
	meter       *meter.Meter
}

// unfinishedError tells a caller that the work goes on without it.
type unfinishedError struct{ step report.Progress }

func (e unfinishedError) Error() string {
	return fmt.Sprintf(
		"No answer yet (%s). The work goes on: repeat this call with the same arguments to get the answer.",
		DescribeProgress(e.step))
}

// Call runs a tool and logs the call.
func (s *Server) Call(ctx context.Context, request Request) Result {
	defer s.recorder.Working()()
	entry := activity.Entry{
		Time:      time.Now(),
		Client:    shortName(request.Client),
		Tool:      shortName(request.Tool),
		Arguments: cmp.Or(string(request.Arguments), "{}"),
	}
	result := s.run(ctx, request, &entry)
	if result.Err == nil && !request.Terminal && tooLarge(result.Answer) {
		result.Err = errTooLarge
	}
	entry.Outcome, result.system = classifyOutcome(result.Err, entry.Fault), entry.System
	if result.Err != nil {
		entry.Error = clipError(result.Err)
		result.Answer, result.Err = answer.Answer{}, errors.New(entry.Error)
	}
	held := len(result.Body)
	if result.meter != nil {
		entry.Requests = result.meter.Requests()
		held += len(result.meter.Plain())
	}
	entry.Duration = time.Since(entry.Time)
	result.Savings = sync.OnceValue(result.count)
	s.recorder.Record(entry, held, result.Savings)
	if s.observe != nil {
		s.observe(entry)
	}
	slog.Debug("Call", "tool", entry.Tool, "outcome", entry.Outcome,
		"duration", entry.Duration, "requests", len(entry.Requests))
	return result
}

// run fills in the entry's tool and system as it learns them.
func (s *Server) run(ctx context.Context, request Request, entry *activity.Entry) Result {
	tool, found := tools.Find(s.options.Tools, request.Tool)
	if !found {
		return Result{
			Err: fmt.Errorf("No tool is named %q. Tools: %s.", entry.Tool, names(s.ListTools())), unknownTool: true,
		}
	}
	entry.Tool = tool.Name
	saved, err := s.store.Load()
	if err != nil {
		return Result{Err: err}
	}
	// A tool that needs a system reports by itself that there is none.
	system, resolveErr := saved.Resolve(s.options.System, s.options.Environment)
	needsSystem := slices.Contains(tool.Sources, settings.SourceData)
	if needsSystem {
		entry.System = system.Name
	}
	call := tools.Call{Style: s.options.Style, Settings: saved, Sources: s.sources(saved), Backends: s.backends}
	if saved.Paused {
		return Result{Err: errPaused}
	}
	if !tool.Enabled(call.Sources) {
		return Result{Err: s.switchedOff(tool)}
	}
	if call.Args, err = tool.ReadArgs(request.Arguments); err != nil {
		return Result{Err: err}
	}
	// The style is the same for all of a Server's calls.
	key := func() string { return fmt.Sprintf("%q %q %#v %q", tool.Name, call.Args, system, call.Sources) }
	job, err := s.jobs.resumeOrStart(key, *entry, func(ctx context.Context) (answer.Answer, error) {
		defer s.recorder.Working()()
		return tool.Run(ctx, call)
	})
	if err != nil {
		return Result{Err: err}
	}
	result := Result{meter: job.meter}
	result.Answer, result.Err = s.await(ctx, job, request)
	switch {
	case result.Err == nil || !needsSystem:
	case resolveErr == nil:
		entry.Fault = classifyFault(result.Err)
	case s.options.System == "":
		entry.Fault = problem.Configuration
	}
	return result
}

func (s *Server) await(ctx context.Context, job *job, request Request) (answer.Answer, error) {
	var deadline, tick <-chan time.Time
	if !request.Terminal && !request.Wait {
		deadline = time.After(s.callLimit)
	}
	if request.OnProgress != nil {
		tick = time.Tick(progressInterval)
	}
	for {
		select {
		case <-job.done:
			return job.answer, job.err
		case <-tick:
			request.OnProgress(job.progress())
		case <-deadline:
			s.jobs.park(job)
			return answer.Answer{}, unfinishedError{job.progress()}
		case <-ctx.Done():
			job.stop(errCancelled)
			if request.Terminal {
				job.waitForCleanup(terminalCleanupTimeout)
			}
			return answer.Answer{}, errCancelled
		}
	}
}

func (r Result) count() report.Savings {
	if r.Err != nil {
		return report.Savings{After: tokens.Count(r.Err.Error())}
	}
	savings := r.meter.Savings(r.Body)
	savings.After += tokens.Count(r.Remarks)
	return savings
}

// clipError enforces errorBudget. An error that needs clipping may lose its fix, so each one is logged as a defect.
func clipError(err error) string {
	message := err.Error()
	clipped := tokens.Clip(message, errorBudget)
	if clipped != message {
		slog.Warn(ClippedErrorWarning, "budget", errorBudget, "bytes", len(message), "start", clipped)
	}
	return clipped
}

func classifyOutcome(err error, fault problem.Kind) activity.Outcome {
	switch {
	case err == nil:
		return activity.Answered
	case errors.Is(err, errCancelled):
		return activity.Cancelled
	case errors.As(err, new(unfinishedError)):
		return activity.Unfinished
	case fault == problem.LogonRefused:
		return activity.LogonRefused
	}
	return activity.Failed
}

// classifyFault returns problem.None for an error that leaves other calls to the system unaffected.
func classifyFault(err error) problem.Kind {
	if kind := gateway.Classify(err); kind != problem.ServiceRefused {
		return kind
	}
	return problem.None
}

func tooLarge(a answer.Answer) bool {
	const longestEscape = len(`\u003c`)
	if (len(a.Body)+len(a.Remarks))*longestEscape <= maxResultBytes {
		return false
	}
	encoded, err := json.Marshal(a, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	return err != nil || len(encoded) > maxResultBytes
}

// DescribeProgress gives the share done and the time left, as far as they are known.
func DescribeProgress(step report.Progress) string {
	switch {
	case step.Total > 0:
		const percent = 100
		share := min(percent*step.Done/step.Total, percent)
		return fmt.Sprintf("%s: %d of %d, %d%%%s", step.Message, step.Done, step.Total, share, describeTimeLeft(step))
	case step.Done > 0:
		return fmt.Sprintf("%s: %d", step.Message, step.Done)
	}
	return step.Message
}

func describeTimeLeft(step report.Progress) string {
	switch left := time.Duration(step.SecondsLeft) * time.Second; {
	case left == 0:
		return ""
	case left < 2*time.Minute:
		return fmt.Sprintf(", about %d s left", step.SecondsLeft)
	default:
		return fmt.Sprintf(", about %.0f minutes left", left.Minutes())
	}
}

// shortName bounds a name that a client chose.
func shortName(name string) string {
	const maxBytes = 64
	return strings.ToValidUTF8(name[:min(len(name), maxBytes)], "")
}
