package controller

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"syrup/app/coreclient"
	"syrup/app/state"
	"syrup/core/report"
)

const (
	// modelSearchInterval is the time between searches while Ask is shown and has no model.
	modelSearchInterval = 5 * time.Second
	// eventInterval is the shortest time between two notifications about streamed text.
	eventInterval = 80 * time.Millisecond
)

// Conversation puts questions to the user's model through `syrup-mcp ask`.
type Conversation struct {
	base
	core    coreclient.Client
	queries *Queries
	poller  poller
	// isShown mirrors whether Ask is shown, for the poller.
	isShown atomic.Bool

	// process is nil until the first question.
	process *askProcess
	// cancelTurn stops the running turn.
	cancelTurn     func()
	isNotifyQueued bool
}

type askProcess struct {
	system string
	inputs chan report.AskInput
	cancel context.CancelFunc
}

func (c *Conversation) start() {
	state.Watch(func() {
		c.isShown.Store(c.state.IsShown(state.ScreenAsk))
		c.poller.trigger()
	}, &c.state.Screen, &c.state.IsVisible, &c.state.IsFocused, &c.state.Settings)
	c.poller.start(c.scheduler, func() time.Duration {
		if c.isShown.Load() && !c.searchModels() {
			return modelSearchInterval
		}
		return time.Hour
	})
}

// searchModels reports whether a model is usable.
func (c *Conversation) searchModels() bool {
	list, err := c.core.ListModels(c.scheduler.ctx)
	models := state.Models{IsKnown: true, ModelList: list, Failure: convertFailure(err)}
	c.scheduler.Post(func() { c.state.Models.Set(models) })
	return models.IsUsable()
}

func convertFailure(err error) report.AskFailure {
	if commandErr, fromCore := errors.AsType[coreclient.CommandError](err); fromCore || err == nil {
		return commandErr.AskFailure
	}
	return report.AskFailure{Error: err.Error()}
}

// SaveServer checks and saves the model server; see coreclient.Client.SaveModelServer.
func (c *Conversation) SaveServer(ctx context.Context, address, allowedHost string) error {
	defer c.poller.trigger()
	_, err := c.core.SaveModelServer(ctx, address, allowedHost)
	return err
}

// Ask starts a turn, unless one is running. After a change of system, the model starts a new conversation.
func (c *Conversation) Ask(question string) {
	if c.state.GetRunningTurn() != nil {
		return
	}
	system := c.state.GetCurrentSystem()
	if c.process == nil || c.process.system != system {
		c.startProcess(system)
	}
	process := c.process
	process.inputs <- report.AskInput{Question: question}
	c.cancelTurn = sync.OnceFunc(func() { process.inputs <- report.AskInput{Cancel: true} })
	c.state.Turns.Publish(append(c.state.Turns.Get(), &state.Turn{Question: question}))
}

// RunSample answers a sample question with its own call, and without a model.
func (c *Conversation) RunSample(question string, call report.Call) {
	if c.state.GetRunningTurn() != nil {
		return
	}
	turn := &state.Turn{Question: question, Call: &call}
	ctx, cancel := context.WithCancel(c.scheduler.ctx)
	c.cancelTurn = cancel
	c.state.Turns.Publish(append(c.state.Turns.Get(), turn))
	c.scheduler.Go(func() {
		defer cancel()
		outcome, err := c.queries.Run(ctx, "", call, func(step report.Progress) {
			c.scheduler.Post(func() {
				turn.Progress = step
				c.state.Turns.Notify()
			})
		})
		isCancelled := ctx.Err() != nil
		c.scheduler.Post(func() {
			turn.HasEnded, turn.IsCancelled, turn.Call = true, isCancelled, nil
			if err == nil {
				turn.Results = []state.Result{outcome}
			} else if !isCancelled {
				turn.Failure = convertFailure(err)
			}
			c.state.Turns.Notify()
		})
	})
}

// Stop cancels the running turn. The conversation remains.
func (c *Conversation) Stop() {
	if c.state.GetRunningTurn() != nil {
		c.cancelTurn()
	}
}

// Reset discards all turns.
func (c *Conversation) Reset() {
	c.Stop()
	c.stopProcess()
	c.state.Turns.Publish(nil)
}

func (c *Conversation) stopProcess() {
	if c.process != nil {
		c.process.cancel()
		c.process = nil
	}
}

func (c *Conversation) startProcess(system string) {
	c.stopProcess()
	// A turn sends one question and one cancellation at most, so a send never blocks the UI thread.
	const inputCapacity = 4
	ctx, cancel := context.WithCancel(c.scheduler.ctx)
	process := &askProcess{system, make(chan report.AskInput, inputCapacity), cancel}
	c.process = process
	c.scheduler.Go(func() {
		err := c.core.Converse(ctx, system, process.inputs, func(event report.AskEvent) {
			c.scheduler.Post(func() { c.applyEvent(process, event) })
		})
		c.scheduler.Post(func() {
			c.applyEvent(process, report.AskEvent{Type: report.AskFailed, Failure: new(convertFailure(err))})
			if c.process == process {
				c.stopProcess()
			}
		})
	})
}

func (c *Conversation) applyEvent(source *askProcess, event report.AskEvent) {
	turn := c.state.GetRunningTurn()
	if source != c.process || turn == nil || event.Type == report.AskReasoning {
		return
	}
	turn.Apply(event)
	if event.Type == report.AskFailed {
		c.poller.trigger()
	}
	if event.Type != report.AskText {
		c.state.Turns.Notify()
	} else if !c.isNotifyQueued {
		c.isNotifyQueued = true
		time.AfterFunc(eventInterval, func() {
			c.scheduler.Post(func() {
				c.isNotifyQueued = false
				c.state.Turns.Notify()
			})
		})
	}
}
