package gateway

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// simulation interleaves the exchanges of several cores with one SAP account, under the guard's locking rules.
type simulation struct {
	state    logonState
	inFlight []simulatedExchange
	// isPasswordValid is whether SAP accepts the credentials now.
	isPasswordValid bool
	// failedLogons is SAP's counter.
	failedLogons int
}

type simulatedExchange struct {
	outcome
	isRefused bool
}

// start sends a request if the guard admits one. SAP checks the logon on arrival.
func (s *simulation) start(service string) {
	next, probedService := s.state.selectAction(service, service)
	isExclusive := next == actionSendExclusive || next == actionProbe
	hasExclusive := slices.ContainsFunc(s.inFlight, func(sent simulatedExchange) bool { return sent.exclusive })
	switch {
	case isExclusive && len(s.inFlight) == 0:
		s.state.countAttempt(time.Time{})
	case next != actionSendShared || hasExclusive || len(s.inFlight) == maxRequests:
		return
	}
	if next == actionProbe {
		service = probedService
	}
	if !s.isPasswordValid {
		s.failedLogons++
	}
	sent := outcome{service: service, exclusive: isExclusive, counted: isExclusive}
	s.inFlight = append(s.inFlight, simulatedExchange{sent, !s.isPasswordValid})
}

// finish ends an exchange. A killed core records nothing; a cancellation or a front end gives verdictUnknown.
func (s *simulation) finish(index int, isKilled, isHidden bool) {
	ended := s.inFlight[index]
	s.inFlight = slices.Delete(s.inFlight, index, index+1)
	switch {
	case isKilled:
		return
	case isHidden:
		ended.verdict = verdictUnknown
	case ended.isRefused:
		ended.verdict, ended.refusal = verdictRefused, &refusal{}
	default:
		ended.verdict = verdictAccepted
	}
	s.state.applyOutcome(ended.outcome)
}

// step starts or finishes one exchange. mayLose says which of them may end without a verdict.
func (s *simulation) step(t *rapid.T, mayLose func(simulatedExchange) bool) {
	if len(s.inFlight) == 0 || rapid.Bool().Draw(t, "start") {
		s.start(rapid.SampledFrom([]string{"/a", "/b", "/c", "/d", "/e", "/f"}).Draw(t, "service"))
		return
	}
	index := rapid.IntRange(0, len(s.inFlight)-1).Draw(t, "exchange")
	isLost := mayLose(s.inFlight[index]) && rapid.Bool().Draw(t, "lost")
	s.finish(index, isLost && rapid.Bool().Draw(t, "killed"), isLost)
}

func newProvenSimulation() *simulation {
	s := &simulation{isPasswordValid: true}
	s.start("/a")
	s.finish(0, false, false)
	return s
}

func TestWrongPasswordFailsTwiceAndOncePerUserAction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, limit := &simulation{}, 2
		for range 80 {
			if len(s.inFlight) == 0 && rapid.IntRange(0, 19).Draw(t, "user action") == 19 {
				s.state.allowOneAttempt()
				limit++
			}
			s.step(t, func(simulatedExchange) bool { return true })
			if s.failedLogons > limit {
				t.Fatalf("%d failed logons, expected at most %d", s.failedLogons, limit)
			}
		}
	})
}

func TestChangedPasswordFailsAtMostFourTimes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newProvenSimulation()
		changeStep := rapid.IntRange(0, 40).Draw(t, "change")
		for step := range 120 {
			s.isPasswordValid = step < changeStep
			// A shared request's hidden refusal cannot be told from an outage, which must not block.
			s.step(t, func(sent simulatedExchange) bool { return sent.exclusive || !sent.isRefused })
		}
		if s.failedLogons > 4 {
			t.Fatalf("%d failed logons, expected at most 4", s.failedLogons)
		}
	})
}

func TestOutagesNeverBlockProvenCredentials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newProvenSimulation()
		for range 80 {
			s.step(t, func(simulatedExchange) bool { return true })
			if next, _ := s.state.selectAction("/a", "/a"); next != actionSendShared {
				t.Fatalf("action %d in state %+v", next, s.state)
			}
		}
	})
}

func TestServicesThatCheckNoLogonDoNotAllowUnboundedFailures(t *testing.T) {
	var state logonState
	state.applyOutcome(outcome{service: "/public", verdict: verdictAccepted, exclusive: true})
	refusalCount := 0
	for _, service := range []string{"/a", "/b", "/c", "/d", "/e", "/f"} {
		if next, _ := state.selectAction(service, service); next == actionSendShared {
			refusalCount++
			state.applyOutcome(outcome{service: service, verdict: verdictRefused})
			state.applyOutcome(outcome{service: "/public", verdict: verdictAccepted, exclusive: true})
		}
	}
	if refusalCount != 4 {
		t.Errorf("%d refusals, expected 4", refusalCount)
	}
}
