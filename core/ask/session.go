package ask

import (
	"context"
	"strings"

	"syrup/core/report"
)

// Session answers a stream of inputs with a stream of events.
type Session struct {
	Toolset Toolset
	// SelectModel is called for each question, so that a model that was loaded or chosen meanwhile is used.
	SelectModel func(context.Context) (Model, error)
	// Emit receives the events. Its calls do not overlap.
	Emit func(report.AskEvent)

	conversation *Conversation
}

// Answer answers one question, emits its final event, and returns the error of a failed or cancelled question.
func (s *Session) Answer(ctx context.Context, question string) error {
	if s.conversation == nil {
		s.conversation = NewConversation(s.Toolset)
	}
	var answer report.AskAnswer
	model, err := s.SelectModel(ctx)
	if err == nil {
		answer, err = s.conversation.Ask(ctx, model, question, s.Emit)
	}
	switch {
	case err == nil:
		s.Emit(report.AskEvent{Type: report.AskAnswered, Answer: &answer})
	case ctx.Err() != nil:
		s.Emit(report.AskEvent{Type: report.AskCancelled})
	default:
		s.Emit(report.AskEvent{Type: report.AskFailed, Failure: DescribeFailure(err)})
	}
	return err
}

// Run handles inputs in order, except that a cancellation applies at once. It returns when ctx is done, or when inputs
// is closed and every question has been answered.
func (s *Session) Run(ctx context.Context, inputs <-chan report.AskInput) {
	var queue []report.AskInput
	// finished is nil while no question is being answered.
	var finished chan struct{}
	cancelQuestion := func() {}
	for inputs != nil || len(queue) > 0 || finished != nil {
		if finished == nil && len(queue) > 0 {
			finished, cancelQuestion = s.startInput(ctx, queue[0])
			queue = queue[1:]
			continue
		}
		select {
		case <-ctx.Done():
			if finished != nil {
				<-finished
			}
			return
		case <-finished:
			finished = nil
		case input, isOpen := <-inputs:
			switch {
			case !isOpen:
				inputs = nil
			case input.Cancel:
				cancelQuestion()
			default:
				queue = append(queue, input)
			}
		}
	}
}

// startInput applies a reset, or starts to answer a question. finished is nil if there is nothing to wait for.
func (s *Session) startInput(ctx context.Context, input report.AskInput) (finished chan struct{}, cancel func()) {
	if input.Reset {
		s.conversation = nil
	}
	question := strings.TrimSpace(input.Question)
	if question == "" {
		return nil, func() {}
	}
	ctx, cancel = context.WithCancel(ctx)
	finished = make(chan struct{})
	go func() {
		defer close(finished)
		defer cancel()
		_ = s.Answer(ctx, question) // The error has been emitted as an event.
	}()
	return finished, cancel
}
