package controller

import (
	"context"

	"syrup/app/coreclient"
	"syrup/app/state"
)

// HTTP runs a core that serves HTTP while the settings ask for one.
type HTTP struct {
	base
	core coreclient.Client

	address string
	cancel  context.CancelFunc
	stopped chan struct{}
}

func (c *HTTP) start() {
	state.Watch(func() {
		if c.state.Settings.Get().HTTPAddress != c.address {
			c.Restart()
		}
	}, &c.state.Settings)
}

// GetToken returns the server's token, after replacing it if renew is true. A new token takes effect at Restart.
func (c *HTTP) GetToken(ctx context.Context, renew bool) (string, error) {
	secret, err := c.core.GetToken(ctx, renew)
	return secret.Token, err
}

// Restart replaces the running server by one at the saved address, if there is one.
func (c *HTTP) Restart() {
	cancelPrevious, previousStopped := c.cancel, c.stopped
	ctx, cancel := context.WithCancel(c.scheduler.ctx)
	address, stopped := c.state.Settings.Get().HTTPAddress, make(chan struct{})
	c.address, c.cancel, c.stopped = address, cancel, stopped
	c.state.HTTP.Set(state.HTTPServer{})
	publish := func(server state.HTTPServer) {
		c.scheduler.Post(func() {
			if ctx.Err() == nil {
				c.state.HTTP.Set(server)
			}
		})
	}
	serve := func() error {
		return c.core.ServeHTTP(ctx, address, func(endpoint string) { publish(state.HTTPServer{URL: endpoint}) })
	}
	c.scheduler.Go(func() {
		defer close(stopped)
		if cancelPrevious != nil {
			cancelPrevious()
			<-previousStopped // It may hold the port.
		}
		if address != "" {
			coreclient.KeepRunning(ctx, serve, func(err error) { publish(state.HTTPServer{Err: err}) })
		}
	})
}
