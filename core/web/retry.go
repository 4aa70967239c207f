package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxTries       = 3
	initialBackOff = 200 * time.Millisecond
	// maxRetryTime is how long after the first try another may start.
	maxRetryTime = 30 * time.Second
)

// TransientError marks an error after which the same request may safely be sent again.
type TransientError struct {
	Err error
	// RetryAfter is the delay that the server asked for. Nil selects exponential back-off.
	RetryAfter *time.Duration
}

func (e *TransientError) Error() string { return e.Err.Error() }

func (e *TransientError) Unwrap() []error {
	if e.RetryAfter == nil {
		return []error{e.Err}
	}
	return []error{e.Err, &backoff.RetryAfterError{Duration: *e.RetryAfter}}
}

// IsTransient reports whether err's chain holds a TransientError.
func IsTransient(err error) bool {
	_, found := errors.AsType[*TransientError](err)
	return found
}

// Retry runs operation up to three times, while it returns a TransientError.
func Retry[T any](ctx context.Context, operation func() (T, error)) (T, error) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = initialBackOff, 3
	return backoff.Retry(ctx, func() (T, error) {
		result, err := operation()
		if err != nil && !IsTransient(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(maxRetryTime))
}

// ParseRetryAfter returns the delay of a Retry-After header, given in seconds or as a date, or nil if there is none.
func ParseRetryAfter(header http.Header) *time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return new(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(value); err == nil {
		return new(max(time.Until(date), 0))
	}
	return nil
}
