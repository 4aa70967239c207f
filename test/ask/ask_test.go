// Package ask_test runs `syrup-mcp ask` against a scripted model server, and imprecise calls against their clean forms.
package ask_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"syrup/core/modelserver/modeltest"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const (
	countQuestion  = "How many sales orders were there in 2025?"
	countArguments = `{"entity":"sales orders","filter":"date in 2025","aggregate":"count"}`
)

// newCore disables discovery, so that no test dials a port that it does not own.
func newCore(t *testing.T, environment ...string) *harness.Core {
	return harness.New(t, append([]string{"SYRUP_MODEL_DISCOVERY=none"}, environment...)...)
}

// readRecording returns a response of llama.cpp; testdata/README.md describes each.
func readRecording(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "llama.cpp", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func startRecordedServer(t *testing.T, properties string, replies ...modeltest.Reply) *modeltest.Server {
	t.Helper()
	server := modeltest.Start(t, replies...)
	server.SetDocument("/v1/models", readRecording(t, "models.json"))
	server.SetDocument("/props", readRecording(t, properties))
	return server
}

func decodeLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value, report.JSONOptions); err != nil {
			t.Fatalf("line %q: %v", line, err)
		}
		values = append(values, value)
	}
	return values
}

// askForEvents asks one question on the demo, and returns its events.
func askForEvents(t *testing.T, server *modeltest.Server, args ...string) []report.AskEvent {
	t.Helper()
	args = append([]string{"ask", "--demo", "--format", "json", "--model-url", server.URL, countQuestion}, args...)
	output := newCore(t).Run(args...)
	events := decodeLines[report.AskEvent](t, output.Stdout)
	if len(events) == 0 {
		t.Fatalf("no events; stderr: %s", output.Stderr)
	}
	if failed := events[len(events)-1].Type != report.AskAnswered; failed != (output.Code == 1) {
		t.Errorf("exit code = %d after the event %q", output.Code, events[len(events)-1].Type)
	}
	return events
}

func selectEvents(events []report.AskEvent, eventType report.AskEventType) []report.AskEvent {
	return slices.DeleteFunc(slices.Clone(events), func(event report.AskEvent) bool { return event.Type != eventType })
}

func getAnswer(t *testing.T, events []report.AskEvent) *report.AskAnswer {
	t.Helper()
	last := events[len(events)-1]
	if last.Answer == nil {
		t.Fatalf("the last event is %q (%+v); expected an answer", last.Type, last.Failure)
	}
	return last.Answer
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("expected %q in:\n%s", part, text)
		}
	}
}

func TestModelReceivesTheToolsAndResultOfAnMCPClient(t *testing.T) {
	server := startRecordedServer(t, "props.json",
		modeltest.Reply{Body: readRecording(t, "call.sse")}, modeltest.Reply{Body: readRecording(t, "text.sse")})
	events := askForEvents(t, server)
	client := newCore(t).Serve("--demo")
	expected := client.Answer("query-sap",
		harness.Args{"entity": "sales orders", "filter": "date in 2025", "aggregate": "count"})

	requests := server.GetRequests()
	if len(requests) != 2 || len(requests[1].Messages) != 3 {
		t.Fatalf("requests = %+v; expected two, the second with a question, a call and a result", requests)
	}
	question, call, result := requests[1].Messages[0], requests[1].Messages[1], requests[1].Messages[2]
	if question.Role != "user" || question.Content != countQuestion {
		t.Errorf("first message = %+v; expected the question", question)
	}
	if result.Content != expected || result.ToolCallID != call.ToolCalls[0].ID {
		t.Errorf("result = %+v; expected %q for call %s", result, expected, call.ToolCalls[0].ID)
	}
	var expectedTools, actualTools []string
	for _, tool := range client.Tools() {
		expectedTools = append(expectedTools, tool.Name+": "+tool.Description)
	}
	for _, tool := range requests[0].Tools {
		actualTools = append(actualTools, tool.Function.Name+": "+tool.Function.Description)
	}
	if !slices.Equal(actualTools, expectedTools) {
		t.Errorf("tools = %q; expected %q", actualTools, expectedTools)
	}

	finished := selectEvents(events, report.AskCallFinished)[0].Call
	table := finished.Inspection.Table
	if finished.Text != expected || table == nil || !strings.Contains(expected, table.Rows[0][0]) {
		t.Errorf("call = %+v; expected the text and the table of %q", finished, expected)
	}
	var streamed string
	for _, event := range selectEvents(events, report.AskText) {
		streamed += event.Text
	}
	answer := getAnswer(t, events)
	if answer.Text == "" || answer.Text != strings.TrimSpace(streamed) {
		t.Errorf("answer = %q; expected the streamed text %q", answer.Text, streamed)
	}
	if answer.CallCount != 1 || answer.ContextWindow != 8192 || answer.PromptTokens == 0 || answer.CompletionTokens == 0 {
		t.Errorf("answer = %+v; expected one call, and the server's context length and token counts", answer)
	}
}

func TestTextOutputFlagsOnlyInventedFigures(t *testing.T) {
	core := newCore(t)
	count := core.MustRun("call", "--demo", "query-sap", "entity=sales orders", "filter=date in 2025", "aggregate=count")
	words := "In 2025: " + strings.TrimSpace(count) + " That is 987,654 more.\x1b[2J"
	server := modeltest.Start(t, modeltest.CallReply("query_sap", countArguments), modeltest.TextReply(words))
	actual := core.MustRun("ask", "--demo", "--model-url", server.URL, countQuestion)
	expected := strings.ReplaceAll(words, "\x1b", "") + "\n\nWarning: no result contains these figures: 987,654; 2\n" +
		"\nCall 1: query_sap " + countArguments + "\n" + count
	if actual != expected {
		t.Errorf("stdout = %q; expected %q", actual, expected)
	}
	assertContains(t, core.MustRun("log"), "Syrup Ask", "query-sap")
}

func TestAnswerWarnings(t *testing.T) {
	for expected, replies := range map[string][]modeltest.Reply{
		"called no tool":         {{Body: readRecording(t, "text.sse")}},
		"cut off":                {{Body: readRecording(t, "truncated.sse")}},
		"empty answer":           {modeltest.TextReply("<think>No idea.</think> ")},
		"Every tool call failed": {modeltest.CallReply("no-such-tool", "{}"), modeltest.TextReply("None.")},
	} {
		answer := getAnswer(t, askForEvents(t, startRecordedServer(t, "props.json", replies...)))
		assertContains(t, strings.Join(answer.Warnings, "\n"), expected)
	}
}

func TestModelCanCorrectInvalidArguments(t *testing.T) {
	server := modeltest.Start(t, modeltest.CallReply("query-sap", `{"entity": "sales`),
		modeltest.CallReply("query-sap", countArguments), modeltest.TextReply("Done."))
	events := askForEvents(t, server)
	calls := selectEvents(events, report.AskCallFinished)
	if len(calls) != 2 || !calls[0].Call.IsError || calls[1].Call.IsError || getAnswer(t, events).Warnings != nil {
		t.Fatalf("events = %+v; expected a failed call, a successful call and no warning", events)
	}
	messages := server.GetRequests()[2].Messages
	first, second := messages[1].ToolCalls[0], messages[3].ToolCalls[0]
	if first.Function.Arguments != "{}" || first.ID == "" || first.ID == second.ID {
		t.Errorf("calls in the history = %+v, %+v; expected valid arguments and distinct IDs", first, second)
	}
	assertContains(t, messages[2].Content, "JSON object")
}

func TestFailuresNameTheFix(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	empty := modeltest.Start(t)
	empty.SetDocument("/v1/models", `{"data":[]}`)
	overflow := modeltest.Reply{Status: http.StatusBadRequest, Body: readRecording(t, "context-exceeded.json")}
	loop := slices.Repeat([]modeltest.Reply{modeltest.CallReply("query-sap", countArguments)}, 20)
	for _, c := range []struct {
		code, fix, url string
		args           []string
	}{
		{code: "noServer", fix: "lms server start"},
		{code: "noServer", fix: "correct --model-url", url: closed.URL},
		{code: "noModel", fix: "Load one", url: empty.URL},
		{code: "unknownModel", fix: modeltest.ModelName, url: modeltest.Start(t).URL, args: []string{"--model", "other"}},
		{code: "toolsUnsupported", fix: "trained for tool use", url: startRecordedServer(t, "props-without-tools.json").URL},
		{code: "contextExceeded", fix: "8192", url: startRecordedServer(t, "props.json", overflow).URL},
		{code: "contextExceeded", fix: "8192", url: modeltest.Start(t).URL, args: []string{"--context-window", "1024"}},
		{code: "stepLimit", fix: "8 steps", url: modeltest.Start(t, loop...).URL},
	} {
		args := append([]string{"ask", "--demo", "--format", "json", "--model-url", c.url, countQuestion}, c.args...)
		output := newCore(t).Run(args...)
		failures := decodeLines[report.AskFailure](t, output.Stderr)
		if output.Code != 1 || len(failures) != 1 || failures[0].Code != c.code {
			t.Errorf("%s: exit code %d, stderr %s", c.code, output.Code, output.Stderr)
		}
		assertContains(t, output.Stderr, c.fix)
	}
}

func TestSavedChoiceIsUsedAndSurvivesATypo(t *testing.T) {
	server := modeltest.Start(t, modeltest.TextReply("Hello."))
	server.SetDocument("/v1/models", `{"data":[{"id":"nomic-embed-text"},{"id":"small"},{"id":"large"}]}`)
	core := newCore(t)
	typedURL := strings.TrimSuffix(strings.TrimPrefix(server.URL, "http://"), "/v1")
	core.MustRun("ask", "--model-url", typedURL, "--model", "large", "--save")
	if output := core.Run("ask", "--model", "lrage", "--save"); output.Code != 1 {
		t.Errorf("saving an unknown model: %+v; expected a failure", output)
	}
	list := decodeLines[report.ModelList](t, core.MustRun("ask", "--list-models", "--format", "json"))[0]
	if expected := fmt.Sprint(report.ModelList{
		URL: server.URL, Models: []report.Model{{Name: "small"}, {Name: "large"}}, Selected: "large",
	}); fmt.Sprint(list) != expected {
		t.Errorf("list = %v; expected %s", list, expected)
	}
	core.MustRun("ask", "--demo", "Hello")
	if model := server.GetRequests()[0].Model; model != "large" {
		t.Errorf("model = %q; expected large", model)
	}
	core.MustRun("ask", "--model-url", "", "--save")
	assertContains(t, core.Run("ask", "--demo", "Hello").Stderr, "No model server was found")
}

func TestDiscoveryFindsAServer(t *testing.T) {
	server := modeltest.Start(t, modeltest.TextReply("Hello."))
	assertContains(t, newCore(t, "SYRUP_MODEL_DISCOVERY="+server.URL).MustRun("ask", "--demo", "Hello"), "Hello.")
}

func TestRemoteHostReceivesNothingUntilAllowed(t *testing.T) {
	server := modeltest.Start(t, modeltest.TextReply("Hello."))
	// The test's server is the proxy, so the host name is never resolved or dialled.
	core := newCore(t, "HTTP_PROXY="+strings.TrimSuffix(server.URL, "/v1"))
	args := []string{"ask", "--demo", "--model-url", "http://llm.test/v1", "Hello"}
	assertContains(t, core.Run(args...).Stderr, "--allow-host llm.test --save")
	if requests := server.GetRequests(); len(requests) != 0 {
		t.Errorf("requests = %+v; expected none", requests)
	}
	core.MustRun("ask", "--allow-host", "LLM.test:80", "--save")
	assertContains(t, core.MustRun(args...), "Hello.")
}
