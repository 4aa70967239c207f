package coreclient

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"syrup/core/report"
)

// Converse runs `ask --interactive` on system until ctx ends or the process does, and returns why it ended.
// It sends each value of inputs, and calls onEvent with each event in order.
func (c Client) Converse(
	ctx context.Context, system string, inputs <-chan report.AskInput, onEvent func(report.AskEvent),
) error {
	running, err := c.startCommand(ctx, nil, "ask", "--interactive", "--system="+system)
	if err != nil {
		return err
	}
	exited := make(chan struct{})
	defer close(exited)
	go func() {
		for encoder := jsontext.NewEncoder(running.stdin, report.JSONOptions); ; {
			select {
			case input := <-inputs:
				_ = json.MarshalEncode(encoder, input) // A core that has ended reports why.
			case <-exited:
				return
			}
		}
	}()
	for decoder := jsontext.NewDecoder(running.stdout, report.JSONOptions); ; {
		var event report.AskEvent
		if json.UnmarshalDecode(decoder, &event) != nil {
			break
		}
		onEvent(event)
	}
	_ = running.stdin.Close()
	return running.stderr.explainExit(running.Wait())
}
