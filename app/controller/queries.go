package controller

import (
	"context"
	"strings"
	"sync"

	"syrup/app/coreclient"
	"syrup/app/state"
	"syrup/core/report"
	"syrup/core/settings"
)

// Queries runs tool calls on the core that the app keeps running.
type Queries struct {
	base
	core  coreclient.Client
	store *settings.Store

	// started is closed once the first core runs or has failed.
	started chan struct{}
	mu      sync.Mutex
	session *coreclient.Session
	// sessionErr says why session is nil.
	sessionErr error
}

func (c *Queries) start() {
	markStarted := sync.OnceFunc(func() { close(c.started) })
	var tools []report.Tool
	publish := func(session *coreclient.Session, err error) {
		c.mu.Lock()
		c.session, c.sessionErr = session, err
		c.mu.Unlock()
		markStarted()
		server := state.Server{IsRunning: err == nil, Tools: tools, Err: err}
		c.scheduler.Post(func() { c.state.Server.Set(server) })
	}
	serve := func() error {
		list, err := c.core.ListTools(c.scheduler.ctx)
		if err != nil {
			return err
		}
		session, err := c.core.Serve(c.scheduler.ctx, "")
		if err != nil {
			return err
		}
		tools = list.Tools
		publish(session, nil)
		return session.Wait()
	}
	c.scheduler.Go(func() { coreclient.KeepRunning(c.scheduler.ctx, serve, func(err error) { publish(nil, err) }) })
}

// Run runs call on the named system, or on the one in use if system is empty.
// A call that the tool refuses is a Result with IsError, and no error.
func (c *Queries) Run(
	ctx context.Context, system string, call report.Call, onProgress coreclient.ProgressFunc,
) (state.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	session, err := c.getSession(ctx, system)
	if err != nil {
		return state.Result{}, err
	}
	reply, err := session.Call(ctx, call, onProgress)
	return state.Result{Call: call, Text: reply.Text, IsError: reply.IsError, Inspection: reply.Inspection}, err
}

// getSession starts a core that ends with ctx if system is not the one in use.
func (c *Queries) getSession(ctx context.Context, system string) (*coreclient.Session, error) {
	if saved, _ := c.store.Load(); system != "" && !strings.EqualFold(system, saved.Current) {
		return c.core.Serve(ctx, system)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.started:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session, c.sessionErr
}

// Export saves all rows of call on the named system. It keeps top only for groups, where it is part of the question.
func (c *Queries) Export(
	ctx context.Context, system string, call report.Call, path string, onProgress coreclient.ProgressFunc,
) (report.Export, error) {
	call = call.WithArgument("skip", "")
	if call.GetArgument("groupBy") == "" {
		call = call.WithArgument("top", "")
	}
	return c.core.Export(ctx, system, call, path, onProgress)
}

// ListFields returns the fields of entity on the named system, or on the one in use if system is empty.
func (c *Queries) ListFields(
	ctx context.Context, system, entity string, onProgress coreclient.ProgressFunc,
) ([]coreclient.Field, error) {
	return c.core.ListFields(ctx, system, entity, onProgress)
}
