package server

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

const (
	stdioWorkers = 32
	// maxQueuedCalls is the most that mcp-go allows. Beyond its queue it rejects calls, and soon ends the session.
	maxQueuedCalls = 10_000
	// lastCallGracePeriod lets the calls that came just before the end of input finish, as when requests are piped in.
	lastCallGracePeriod = 2 * time.Second
)

// ServeStdio speaks MCP on the two streams until the input ends or ctx does.
func (s *Server) ServeStdio(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	input := &endTrackingReader{Reader: &shortener{Reader: stdin}}
	stdio := mcpserver.NewStdioServer(
		s.protocol(ctx, &mcpserver.Hooks{}, mcpserver.WithToolHandlerMiddleware(input.delayCancellation)))
	stdio.SetErrorLogger(slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn))
	mcpserver.WithWorkerPoolSize(stdioWorkers)(stdio)
	mcpserver.WithQueueSize(maxQueuedCalls)(stdio)
	if err := stdio.Listen(ctx, input, stdout); ctx.Err() == nil {
		return err
	}
	return nil
}

// endTrackingReader notes when its reader ends.
type endTrackingReader struct {
	io.Reader
	ended atomic.Pointer[time.Time]
}

func (in *endTrackingReader) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	if err != nil {
		in.ended.CompareAndSwap(nil, new(time.Now()))
	}
	return n, err
}

// delayCancellation delays the cancellation that mcp-go deals to all calls when the input ends.
func (in *endTrackingReader) delayCancellation(next mcpserver.ToolHandlerFunc) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() {
			if ended := in.ended.Load(); ended != nil {
				time.Sleep(time.Until(ended.Add(lastCallGracePeriod)))
			}
			cancel()
		})()
		return next(extended, call)
	}
}
