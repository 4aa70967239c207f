package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"syrup/core/report"
)

// askPrinter prints a question's events as text: the model's words as they arrive, then each call with its result.
type askPrinter struct {
	stdout, stderr io.Writer
	// printsFailures is false if the command returns the failure as its error.
	printsFailures bool
	printsPrompt   bool

	model string
	calls []*report.AskCall
	// isLineOpen is true if stdout does not end with a line break, and hasStatus if stderr shows a status line.
	isLineOpen bool
	hasStatus  bool
}

func (p *askPrinter) printEvent(event report.AskEvent) {
	switch event.Type {
	case report.AskStarted:
		p.model = event.Model
		p.showStatus("Asking " + event.Model)
	case report.AskReasoning:
		p.showStatus("Thinking")
	case report.AskText:
		p.printWords(event.Text)
	case report.AskCallStarted:
		p.endLine()
		p.showStatus("Calling " + event.Call.Tool)
	case report.AskProgress:
		p.showStatus(event.Progress.Message)
	case report.AskCallFinished:
		p.calls = append(p.calls, event.Call)
		p.showStatus("Asking " + p.model)
	case report.AskAnswered, report.AskCancelled, report.AskFailed:
		p.printSummary(event)
	}
}

func (p *askPrinter) printWords(text string) {
	p.showStatus("")
	if text = removeControlCharacters(text); text != "" {
		fmt.Fprint(p.stdout, text)
		p.isLineOpen = !strings.HasSuffix(text, "\n")
	}
}

func (p *askPrinter) endLine() {
	if p.isLineOpen {
		p.printWords("\n")
	}
}

func (p *askPrinter) printSummary(event report.AskEvent) {
	p.showStatus("")
	p.endLine()
	answer := event.Answer
	if answer != nil {
		if len(answer.UnverifiedFigures) > 0 {
			p.printWords("\nWarning: no result contains these figures: " + strings.Join(answer.UnverifiedFigures, "; ") + "\n")
		}
		for _, warning := range answer.Warnings {
			p.printWords("\nWarning: " + warning + "\n")
		}
	}
	for i, call := range p.calls {
		result := call.Text
		if call.IsError {
			result = "Error: " + result
		}
		p.printWords(fmt.Sprintf("\nCall %d: %s %s\n%s\n", i+1, call.Tool, call.Arguments, result))
	}
	p.calls = nil
	switch {
	case answer != nil:
		fmt.Fprintf(p.stderr, "\nModel: %s. Context: %d of %d tokens.\n",
			removeControlCharacters(p.model), answer.ContextTokens, answer.ContextWindow)
	case event.Failure != nil && p.printsFailures:
		fmt.Fprintln(p.stderr, removeControlCharacters(event.Failure.Error))
	}
	p.printPrompt()
}

func (p *askPrinter) printPrompt() {
	if p.printsPrompt {
		fmt.Fprint(p.stderr, "\n> ")
	}
}

// showStatus replaces the status line of a terminal. An empty status removes the line.
func (p *askPrinter) showStatus(status string) {
	const width = 60
	if p.hasStatus {
		fmt.Fprintf(p.stderr, "\r%*s\r", width+1, "")
	}
	p.hasStatus = status != "" && !p.isLineOpen && isTerminal(p.stderr)
	if p.hasStatus {
		fmt.Fprintf(p.stderr, "%.*s…", width, removeControlCharacters(status))
	}
}

// removeControlCharacters keeps a model's text from sending escape sequences to the terminal.
func removeControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

func formatModelList(list report.ModelList) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Models at %s:\n", list.URL)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, model := range list.Models {
		var details []string
		if model.Name == list.Selected {
			details = append(details, "selected")
		}
		if model.Loaded {
			details = append(details, "loaded")
		}
		if model.ContextWindow > 0 {
			details = append(details, fmt.Sprintf("%d tokens", model.ContextWindow))
		}
		if model.ToolsUnsupported {
			details = append(details, "cannot call tools")
		}
		fmt.Fprintf(table, "  %s\t%s\n", model.Name, strings.Join(details, ", "))
	}
	_ = table.Flush() // A strings.Builder never fails.
	if list.Selected == "" {
		text.WriteString("The chosen model is not among them. Select one with --model NAME --save.")
	}
	return removeControlCharacters(strings.TrimSpace(text.String()))
}
