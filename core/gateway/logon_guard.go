package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"syrup/core/files"
	"syrup/core/meter"
	"syrup/core/settings"
)

const (
	// verdictTimeout is ample for a refusal, since SAP checks the logon before it starts to work.
	verdictTimeout = 2 * time.Second
	// slotTimeout is how long a request without a response keeps other cores from its slot.
	slotTimeout  = 5 * time.Second
	probeTimeout = 25 * time.Second
	attemptLock  = "attempt"
)

// reply is the result of one HTTP exchange. Exactly one of response and err is set.
type reply struct {
	response *http.Response
	err      error
	verdict  verdict
}

// guardedRequest is one exchange that waits for the guard's permission.
type guardedRequest struct {
	credentials credentials
	service     string
	// preferredProbe is the service to probe while none has accepted the credentials.
	preferredProbe string
	// send must send the credentials at most once if isAttempt is set.
	send func(ctx context.Context, isAttempt bool) reply
	// probe reads a service's document, and returns no response.
	probe func(ctx context.Context, service string) reply
}

// blockedError is a request that the guard did not send, or will not send again.
type blockedError struct {
	action action
	state  logonState
}

func (e *blockedError) Error() string { return "blocked by the lock guard" }

// logonGuard runs logonState across all cores, so that Syrup never locks an SAP user.
type logonGuard struct {
	store *logonStore
	// canLockUser is set for passwords. With other credentials only refusals count.
	canLockUser bool
	// hasAcceptance is set once SAP has accepted a request of this process.
	hasAcceptance atomic.Bool

	mu            sync.Mutex
	inFlightCount int
	// leaderDone is closed when the first request after an idle period has its response.
	leaderDone chan struct{}
	// leaderCall is the call that last sent such a request.
	leaderCall *meter.Meter
}

func newLogonGuard(home settings.Home, system settings.System) *logonGuard {
	return &logonGuard{store: newLogonStore(home, system), canLockUser: system.Method() == settings.LogonBasic}
}

// send returns the request's reply, or one with a *blockedError.
func (g *logonGuard) send(ctx context.Context, request guardedRequest) reply {
	for {
		state, release, err := g.admit(ctx, request.credentials)
		if err != nil {
			return reply{err: err}
		}
		var result reply
		next, probedService := state.selectAction(request.service, request.preferredProbe)
		switch next {
		case actionSendShared:
			result = request.send(ctx, false)
			g.recordReply(request.credentials, outcome{service: request.service}, result)
		case actionSendExclusive:
			result = g.sendExclusive(ctx, request, release)
		case actionProbe:
			result = g.sendProbe(ctx, request, probedService)
		case actionFailLogon, actionFailService:
			result.err = &blockedError{next, state}
		}
		release()
		// After a refusal or a successful probe, the new state decides.
		isRefused := result.verdict == verdictRefused || result.verdict == verdictRefusedForAll
		isProbePassed := next == actionProbe && (result.err == nil || result.verdict == verdictAccepted)
		if !isRefused && !isProbePassed {
			return result
		}
	}
}

// admit waits until the request may act on the returned state: in a slot if that is proven, and otherwise alone.
func (g *logonGuard) admit(ctx context.Context, tried credentials) (logonState, func(), error) {
	for {
		state, err := g.store.loadState(tried)
		if err != nil {
			return logonState{}, nil, err
		}
		wasProven := state.getPhase() == phaseProven
		var release func()
		if wasProven {
			release, err = g.acquireShared(ctx)
		} else {
			release, err = g.acquireExclusive(ctx, tried)
		}
		if err != nil {
			return logonState{}, nil, fmt.Errorf("SAP has not yet answered an earlier request (%w). Try again.", err)
		}
		state, err = g.store.loadState(tried)
		if err == nil && wasProven == (state.getPhase() == phaseProven) {
			return state, release, nil
		}
		release()
	}
}

// acquireExclusive takes the attempt lock once the shared requests in flight have their verdicts.
// It returns early, without the lock, if another attempt proves the credentials.
func (g *logonGuard) acquireExclusive(ctx context.Context, tried credentials) (release func(), err error) {
	isLocked := false
	release, err = g.pollLock(ctx, func() (func(), error) {
		if state, _ := g.store.loadState(tried); state.getPhase() == phaseProven {
			return func() {}, nil
		}
		unlock, err := g.store.tryLock(attemptLock)
		isLocked = unlock != nil
		return unlock, err
	})
	if err != nil || !isLocked || !g.canLockUser {
		return release, err
	}
	for slot := range maxRequests {
		unlock, err := g.pollLock(ctx, func() (func(), error) { return g.tryLockSlot(slot) })
		if err != nil {
			release()
			return nil, err
		}
		unlock()
	}
	return release, nil
}

// acquireShared takes one of the slots that all cores share, which bound the failures after a password change.
func (g *logonGuard) acquireShared(ctx context.Context) (release func(), err error) {
	if !g.canLockUser {
		return func() {}, nil
	}
	leave, err := g.awaitLeader(ctx)
	if err != nil {
		return nil, err
	}
	unlock, err := g.pollLock(ctx, func() (unlock func(), err error) {
		for slot := 0; slot < maxRequests && unlock == nil && err == nil; slot++ {
			unlock, err = g.tryLockSlot(slot)
		}
		return unlock, err
	})
	if err != nil {
		leave()
		return nil, err
	}
	expiry := time.AfterFunc(slotTimeout, unlock)
	return func() {
		expiry.Stop()
		unlock()
		leave()
	}, nil
}

func (g *logonGuard) tryLockSlot(slot int) (unlock func(), err error) {
	return g.store.tryLock("slot" + strconv.Itoa(slot))
}

// pollLock returns an idempotent unlock. It fails only when ctx ends: where no lock file can be
// created, no attempt can be counted either, and countAttempt fails the request.
func (g *logonGuard) pollLock(ctx context.Context, tryLock func() (func(), error)) (unlock func(), err error) {
	unlock, err = files.PollLock(ctx, tryLock)
	if err == nil {
		return sync.OnceFunc(unlock), nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return func() {}, nil
}

// awaitLeader sends the first request after an idle period ahead of the others, so that a password
// changed in the meantime fails once and not four times. A call's later requests do not wait.
func (g *logonGuard) awaitLeader(ctx context.Context) (leave func(), err error) {
	g.mu.Lock()
	leaderDone, call := g.leaderDone, meter.From(ctx)
	isLeader := g.inFlightCount == 0 && (call == nil || call != g.leaderCall)
	if isLeader {
		g.leaderDone, g.leaderCall = make(chan struct{}), call
	}
	g.inFlightCount++
	g.mu.Unlock()

	unlock := func() {}
	leave = func() {
		unlock()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.inFlightCount--
		if isLeader {
			close(g.leaderDone)
			g.leaderDone = nil
		}
	}
	waiting, cancel := context.WithTimeout(ctx, verdictTimeout)
	defer cancel()
	if isLeader && !g.hasAcceptance.Load() {
		// Clients start their cores together, so a process's first request also follows those of the others.
		if held, err := g.pollLock(waiting, func() (func(), error) { return g.store.tryLock(attemptLock) }); err == nil {
			unlock = held
			time.AfterFunc(verdictTimeout, held)
		}
	} else if leaderDone != nil {
		select {
		case <-leaderDone:
		case <-waiting.Done():
		}
	}
	if ctx.Err() != nil {
		leave()
		return nil, context.Cause(ctx)
	}
	return leave, nil
}

// sendExclusive sends the first attempt. If it is slow, a probe proves the credentials and releases the other cores.
func (g *logonGuard) sendExclusive(ctx context.Context, request guardedRequest, release func()) reply {
	if err := g.countAttempt(request.credentials); err != nil {
		return reply{err: err}
	}
	isProven, probeDone := false, make(chan struct{})
	probeTimer := time.AfterFunc(verdictTimeout, func() {
		defer close(probeDone)
		isProven = g.sendProbe(ctx, request, request.preferredProbe).verdict == verdictAccepted
		if isProven {
			release()
		}
	})
	result := request.send(ctx, true)
	if !probeTimer.Stop() {
		<-probeDone
	}
	pending := outcome{service: request.service, exclusive: !isProven, counted: !isProven && g.canLockUser}
	g.recordReply(request.credentials, pending, result)
	return result
}

// sendProbe outlives a cancellation by verdictTimeout, since a probe without a verdict may be the last attempt.
func (g *logonGuard) sendProbe(ctx context.Context, request guardedRequest, service string) reply {
	if ctx.Err() != nil {
		return reply{err: context.Cause(ctx)}
	}
	if err := g.countAttempt(request.credentials); err != nil {
		return reply{err: err}
	}
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(verdictTimeout, cancel) })()
	result := request.probe(meter.Aside(detached), service)
	g.recordReply(request.credentials, outcome{service: service, exclusive: true, counted: g.canLockUser}, result)
	return result
}

// countAttempt fails if the attempt cannot be saved, because the next process would repeat it.
func (g *logonGuard) countAttempt(tried credentials) error {
	if !g.canLockUser {
		return nil
	}
	err := g.store.updateState(tried, func(state *logonState) { state.countAttempt(time.Now()) })
	if _, isUnsaved := errors.AsType[*files.WriteError](err); isUnsaved {
		g.recordReply(tried, outcome{counted: true}, reply{verdict: verdictNotChecked})
		return newUncountedError(err)
	}
	return err
}

func (g *logonGuard) recordReply(tried credentials, pending outcome, result reply) {
	pending.verdict = result.verdict
	switch result.verdict {
	case verdictAccepted:
		g.hasAcceptance.Store(true)
		// Warm requests change nothing, and take no write lock.
		if state, _ := g.store.loadState(
			tried,
		); !pending.exclusive &&
			slices.Contains(state.AcceptedServices, pending.service) {
			return
		}
	case verdictRefused, verdictRefusedForAll:
		pending.refusal = newRefusal(result.err)
	case verdictForeignLogonPage:
		if !g.canLockUser {
			return
		}
	case verdictUnknown, verdictNotChecked:
		if !pending.counted {
			return
		}
	}
	if err := g.store.updateState(tried, func(state *logonState) { state.applyOutcome(pending) }); err != nil {
		slog.Warn("The logon's outcome is recorded in this process only.", "error", err)
	}
}

// allowOneAttempt fails only for a file of a newer Syrup.
func (g *logonGuard) allowOneAttempt(tried credentials) error {
	err := g.store.updateState(tried, (*logonState).allowOneAttempt)
	if errors.Is(err, files.ErrNewerFormat) {
		return err
	}
	return nil
}

// findRefusal returns why the credentials are not being sent, or nil.
func (g *logonGuard) findRefusal(tried credentials) (*refusal, error) {
	state, err := g.store.loadState(tried)
	if err != nil || state.Refusal != nil || state.getPhase() != phaseBlocked {
		return state.Refusal, err
	}
	unlock, err := g.store.tryLock(attemptLock)
	if unlock != nil {
		unlock()
	} else if err == nil {
		return nil, nil // The last attempt is still in flight.
	}
	return &refusal{Time: state.LastAttempt, Reason: unconfirmedReason}, nil
}
