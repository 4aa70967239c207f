package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/clients"
	"syrup/core/connect"
	"syrup/core/coverage"
	"syrup/core/gateway"
	"syrup/core/meter"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/web"
)

const (
	coverageStage   = "What can be asked"
	coverageTimeout = 2 * time.Minute
)

func (p *program) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Test the connection stage by stage, and say how to fix what fails",
		Long: `Test address, TLS, logon and each service, list what can be asked, then launch the core as a client would.

The test logs on once, even with credentials that SAP has refused before.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return p.runDoctor(command.Context()) },
	}
}

func (p *program) runDoctor(ctx context.Context) error {
	saved, err := p.store.Load()
	if err != nil {
		return err
	}
	metered, finish := p.showProgress(ctx)
	defer finish()
	var diagnosis report.Diagnosis
	addStage := func(stage report.Stage) {
		diagnosis.Stages = append(diagnosis.Stages, stage)
		if p.format == answer.JSON {
			meter.From(metered).Progress("Checked so far: "+stage.Name, int64(len(diagnosis.Stages)), 0)
		} else {
			fmt.Fprintln(p.stdout, formatStage(stage))
		}
	}

	system, err := saved.Resolve(p.system, p.environment)
	switch {
	case err == nil:
		p.diagnoseSystem(ctx, connect.Open(p.home, system, p.environment), &diagnosis, addStage)
	case errors.Is(err, settings.ErrNoSystem) && len(saved.Sources) > 0:
		const detail = "No SAP system is connected, so only the knowledge sources answer."
		addStage(report.Stage{Name: report.StageAddress, Outcome: report.Warning, Detail: detail})
	default:
		addStage(gateway.FailedStage(report.StageAddress, problem.Wrap(problem.Configuration, err)))
	}
	_, isDisconnected := findConnectionFailure(diagnosis)
	if slices.ContainsFunc(saved.Sources, func(source settings.Source) bool { return source != settings.SourceDocs }) {
		route := web.DescribeRoute(web.Options{Proxy: saved.Proxy}, &url.URL{Scheme: "https", Host: "help.sap.com"})
		addStage(report.Stage{Name: "Route of the knowledge sources", Outcome: report.Passed, Detail: route})
	}
	for _, stage := range p.noteStages(metered) {
		addStage(stage)
	}
	// A client can work without one of the services, but not without a logon.
	if !isDisconnected {
		addStage(p.testLaunch(ctx, saved, system))
	}

	failed, hasFailed := diagnosis.Failed()
	if err := printResult(p, diagnosis, formatSummary(diagnosis)); err != nil || !hasFailed {
		return err
	}
	return fmt.Errorf("The connection test failed at %q.", failed.Name)
}

// diagnoseSystem tests the connection and the coverage, and records the outcome for `status` and the tray.
func (p *program) diagnoseSystem(
	ctx context.Context, system *gateway.System, diagnosis *report.Diagnosis, addStage func(report.Stage),
) {
	diagnosis.System = system.Config().Name
	diagnosis.Untrusted = system.Diagnose(ctx, addStage)
	failure, isDisconnected := findConnectionFailure(*diagnosis)
	if ctx.Err() != nil {
		return
	}
	if !isDisconnected || failure.Kind != problem.None {
		log := activity.Open(p.home)
		detail := strings.TrimSpace(failure.Detail + " " + failure.Fix)
		if err := errors.Join(log.RecordContact(diagnosis.System, failure.Kind, detail), log.Close()); err != nil {
			slog.Warn("The outcome of the connection test was not recorded.", "error", err)
		}
	}
	if isDisconnected {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, coverageTimeout)
	defer cancel()
	result, err := p.checkCoverage(ctx, system)
	if err != nil {
		addStage(gateway.FailedStage(coverageStage, err))
		return
	}
	diagnosis.Coverage = &result
	for _, stage := range coverage.ListStages(result) {
		addStage(stage)
	}
}

// findConnectionFailure returns the failed stage after which no service can answer, if there is one.
func findConnectionFailure(diagnosis report.Diagnosis) (failure report.Stage, found bool) {
	for _, stage := range diagnosis.Stages {
		isConnectionStage := slices.Contains([]string{report.StageAddress, report.StageTLS, report.StageLogon}, stage.Name)
		isConnectionKind := stage.Kind != problem.None && stage.Kind != problem.ServiceRefused
		if stage.Outcome == report.Failed && (isConnectionStage || isConnectionKind) {
			return stage, true
		}
	}
	return report.Stage{}, false
}

var outcomeLabels = map[report.Outcome]string{report.Passed: "ok", report.Warning: "warn", report.Failed: "FAIL"}

func formatStage(stage report.Stage) string {
	const indent = "\n      "
	text := fmt.Sprintf(
		"%-5s %s: %s",
		outcomeLabels[stage.Outcome],
		stage.Name,
		strings.ReplaceAll(stage.Detail, "\n", indent),
	)
	if stage.Fix != "" {
		text += indent + stage.Fix
	}
	return text
}

func formatSummary(diagnosis report.Diagnosis) string {
	if certificate := diagnosis.Untrusted; certificate != nil {
		text := fmt.Sprintf("\nSubject  %q\nIssuer   %q\nExpires  %s\nSHA-256  %s",
			certificate.Subject, certificate.Issuer, certificate.Expires.Format(time.DateOnly), certificate.SHA256)
		if diagnosis.System == settings.EnvironmentName {
			return text + "\nOnly a saved system can pin a certificate: see `syrup-mcp system add --help`.\n"
		}
		pin := formatOwnCommand("system", "add", diagnosis.System, "--pin", certificate.SHA256)
		return text + "\nIf an administrator confirms it: " + pin + "\n"
	}
	if _, hasFailed := diagnosis.Failed(); hasFailed {
		return ""
	}
	return "\nSyrup is ready."
}

// formatOwnCommand returns a command line of syrup-mcp for the user to paste into a shell.
func formatOwnCommand(args ...string) string {
	return clients.FormatCommand(runtime.GOOS, append([]string{"syrup-mcp"}, args...))
}
