package state

import "syrup/core/report"

// Models is what the model server offers.
type Models struct {
	// IsKnown is false until the first search has ended.
	IsKnown bool
	report.ModelList
	// Failure has an empty Error if the server answered.
	Failure report.AskFailure
}

// IsUsable reports whether a question can go to a model.
func (m Models) IsUsable() bool { return m.Selected != "" }

// Result is the outcome of one tool call.
type Result struct {
	Call report.Call
	// Text is what a model reads: the answer, or the error if IsError is true.
	Text    string
	IsError bool
	report.Inspection
}

// Turn is one question and what has come of it so far.
type Turn struct {
	Question string
	// Model is empty for a sample question that ran without one.
	Model string
	// Text is the model's words.
	Text string
	// Call is the running call, or nil. Progress is its latest step.
	Call     *report.Call
	Progress report.Progress
	Results  []Result

	HasEnded, IsCancelled bool
	// Answer is set if the model has answered, and Failure.Error if the question has failed.
	Answer  report.AskAnswer
	Failure report.AskFailure
}

// Apply updates the turn with an event of `ask`.
func (t *Turn) Apply(event report.AskEvent) {
	switch event.Type {
	case report.AskStarted:
		t.Model = event.Model
	case report.AskText:
		t.Text += event.Text
	case report.AskCallStarted:
		call, _ := report.ParseCall(event.Call.Tool, event.Call.Arguments)
		t.Text, t.Call, t.Progress = "", &call, report.Progress{}
	case report.AskProgress:
		t.Progress = *event.Progress
	case report.AskCallFinished:
		finished := Result{Text: event.Call.Text, IsError: event.Call.IsError}
		finished.Call, _ = report.ParseCall(event.Call.Tool, event.Call.Arguments)
		if event.Call.Inspection != nil {
			finished.Inspection = *event.Call.Inspection
		}
		t.Call, t.Results = nil, append(t.Results, finished)
	case report.AskAnswered:
		t.HasEnded, t.Answer, t.Text = true, *event.Answer, event.Answer.Text
	case report.AskCancelled:
		t.HasEnded, t.IsCancelled = true, true
	case report.AskFailed:
		t.HasEnded, t.Failure = true, *event.Failure
	}
}

// GetRunningTurn returns the turn that has not ended, or nil.
func (s *State) GetRunningTurn() *Turn {
	turns := s.Turns.Get()
	if len(turns) == 0 || turns[len(turns)-1].HasEnded {
		return nil
	}
	return turns[len(turns)-1]
}
