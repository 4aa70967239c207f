package meter

import (
	"math"
	"time"

	"syrup/core/report"
)

// minRateSample is how long a phase must have run before its rate is extrapolated.
const minRateSample = time.Second

// progressTracker estimates the time left of the current phase, which is a run of steps that count towards one total.
type progressTracker struct {
	latest      report.Progress
	lastAdvance time.Time

	phaseStart     time.Time
	phaseStartDone int64
}

// record stores step and returns it with SecondsLeft set.
func (t *progressTracker) record(step report.Progress, now time.Time) report.Progress {
	// Parallel readers report slightly out of order, so only a large drop of Done starts a new phase.
	if t.latest.Total == 0 || step.Done < t.phaseStartDone || step.Done < t.latest.Done/2 {
		t.phaseStart, t.phaseStartDone = now, step.Done
	}
	if step.Done != t.latest.Done || step.Message != t.latest.Message {
		t.lastAdvance = now
	}
	elapsed, doneInPhase := now.Sub(t.phaseStart), step.Done-t.phaseStartDone
	if elapsed >= minRateSample && doneInPhase > 0 && step.Total > step.Done {
		step.SecondsLeft = int(math.Ceil(elapsed.Seconds() * float64(step.Total-step.Done) / float64(doneInPhase)))
	}
	t.latest = step
	return step
}
