package data_test

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"sync"
	"testing"

	"syrup/core/server"
)

// clippedErrors holds each message that a core in this process had to cut to its token budget.
var clippedErrors sync.Map

// clipRecorder is a log handler that fills clippedErrors.
type clipRecorder struct{ slog.Handler }

func (r clipRecorder) Handle(ctx context.Context, record slog.Record) error {
	if record.Message == server.ClippedErrorWarning {
		for attribute := range record.Attrs {
			if attribute.Key == "start" {
				clippedErrors.Store(attribute.Value.String(), true)
			}
		}
	}
	return r.Handler.Handle(ctx, record)
}

// wasClipped reports whether message is what the server left of an error above 120 tokens.
// Counting its tokens would prove nothing, since the server clips every error.
func wasClipped(message string) bool {
	_, isClipped := clippedErrors.Load(message)
	return isClipped
}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(clipRecorder{slog.NewTextHandler(os.Stderr, nil)}))
	// The property tests repeat from run to run. -rapid.seed=0 draws a new seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
