package ask_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"testing"

	"syrup/core/modelserver/modeltest"
	"syrup/core/report"
	"syrup/core/tokens"
)

func listQuestions(request modeltest.Request) []string {
	var questions []string
	for _, message := range request.Messages {
		if message.Role == "user" {
			questions = append(questions, message.Content)
		}
	}
	return questions
}

func TestFollowUpCancellationFailureAndReset(t *testing.T) {
	server := modeltest.Start(t, modeltest.TextReply("One."), modeltest.BlockingReply("Two"),
		modeltest.Reply{Status: 500, Body: "out of memory"}, modeltest.TextReply("Four."), modeltest.TextReply("Five."))
	command := newCore(t).Command("ask", "--demo", "--interactive", "--format", "json", "--model-url", server.URL)
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	if err := command.Start(); err != nil || stdinErr != nil || stdoutErr != nil {
		t.Fatal(err, stdinErr, stdoutErr)
	}
	decoder := jsontext.NewDecoder(stdout)
	for _, step := range []struct {
		input    string
		expected report.AskEventType
	}{
		{`{"cancel":true}` + "\nnot JSON\n" + `{"question":"first"}`, report.AskAnswered},
		{`{"question":"cancelled"}`, report.AskText},
		{`{"cancel":true}`, report.AskCancelled},
		{`{"question":"failed"}`, report.AskFailed},
		{`{"question":"follow-up"}`, report.AskAnswered},
		{`{"reset":true}` + "\n" + `{"question":"new"}`, report.AskAnswered},
	} {
		fmt.Fprintln(stdin, step.input)
		for event := (report.AskEvent{}); event.Type != step.expected; {
			if event.Answer != nil || event.Failure != nil || event.Type == report.AskCancelled {
				t.Fatalf("%s: event = %+v; expected %s", step.input, event, step.expected)
			}
			event = report.AskEvent{}
			if err := json.UnmarshalDecode(decoder, &event, report.JSONOptions); err != nil {
				t.Fatal(err)
			}
		}
	}
	stdin.Close()
	if err := command.Wait(); err != nil {
		t.Error(err)
	}
	requests := server.GetRequests()
	for index, expected := range map[int][]string{3: {"first", "follow-up"}, 4: {"new"}} {
		if actual := listQuestions(requests[index]); !slices.Equal(actual, expected) {
			t.Errorf("request %d has the questions %q; expected %q", index, actual, expected)
		}
	}
}

func TestLongConversationStaysInsideTheContextWindow(t *testing.T) {
	const questionCount = 30
	var replies []modeltest.Reply
	var input strings.Builder
	for i := range questionCount {
		fmt.Fprintf(&input, "Show page %d\r\n", i)
		replies = append(replies, modeltest.CallReply("get-sales-orders", fmt.Sprintf(`{"top":100,"skip":%d}`, 100*i)),
			modeltest.TextReply(strings.Repeat("Here they are. ", 40)))
	}
	server := modeltest.Start(t, replies...)
	output := newCore(t).RunWithInput(input.String(), "ask", "--demo", "-i", "--model-url", server.URL)
	assertContains(t, output.Stdout, "Earlier results were removed")
	requests := server.GetRequests()
	if len(requests) != len(replies) {
		t.Fatalf("%d requests; expected %d. stderr: %s", len(requests), len(replies), output.Stderr)
	}
	for i, request := range requests {
		size := request.MaxTokens
		for _, tool := range request.Tools {
			size += tokens.Cost(tool.Function.Description + string(tool.Function.Parameters))
		}
		for _, message := range request.Messages {
			size += tokens.Cost(message.Content)
		}
		if size > 8192 || request.MaxTokens < 512 || request.Messages[0].Role != "user" {
			t.Errorf("request %d: %d tokens, %d for the reply, first role %q", i, size, request.MaxTokens,
				request.Messages[0].Role)
		}
		if i%2 == 1 {
			assertContains(t, request.Messages[len(request.Messages)-1].Content, fmt.Sprintf("Rows %d-", 100*(i/2)+1))
		}
	}
	if kept := listQuestions(requests[len(requests)-1]); len(kept) < 2 || len(kept) == questionCount {
		t.Errorf("the last request has the questions %q; expected only the latest ones", kept)
	}
}
