package controller

import (
	"context"
	"sync/atomic"
	"time"

	"syrup/app/state"
	"syrup/core/activity"
)

// Activity reads the log that all cores write.
type Activity struct {
	base
	log    *activity.Log
	poller poller
	// contextWindow mirrors State.GetContextWindow for the poller.
	contextWindow atomic.Int64
}

// logVersion holds all that the figures in the state depend on.
type logVersion struct {
	revision      int64
	day           int
	contextWindow int
}

func (c *Activity) start() {
	state.Watch(func() { c.contextWindow.Store(int64(c.state.GetContextWindow())) }, &c.state.Settings)
	c.onReturn(c.poller.trigger)
	var published logVersion
	var wasBusy bool
	c.poller.start(c.scheduler, func() time.Duration {
		status, _ := c.log.ReadStatus() // The Activity screen reports an unusable log.
		version := logVersion{status.Revision, time.Now().YearDay(), int(c.contextWindow.Load())}
		if version != published && c.publishFigures(version) {
			published = version
		}
		if status.Busy || wasBusy {
			running, _ := c.log.ListRunning()
			c.scheduler.Post(func() {
				c.state.IsBusy.Set(status.Busy)
				c.state.RunningCalls.Set(running)
			})
		}
		wasBusy = status.Busy
		return c.chooseInterval(200*time.Millisecond, time.Second)
	})
}

// publishFigures reports whether the log could be read.
func (c *Activity) publishFigures(version logVersion) bool {
	savedToday, sumErr := c.log.SumSavedToday(version.contextWindow)
	contacts, contactsErr := c.log.ReadContacts()
	if sumErr != nil || contactsErr != nil {
		return false
	}
	c.scheduler.Post(func() {
		c.state.Contacts.Set(contacts)
		c.state.Log.Publish(state.Log{Revision: version.revision, SavedToday: savedToday})
	})
	return true
}

// CallPage is the newest calls that match a filter.
type CallPage struct {
	Entries    []activity.Entry
	MatchCount int
	Choices    activity.Choices
}

// ListCalls reads the calls that match filter.
func (c *Activity) ListCalls(filter activity.Filter) (page CallPage, err error) {
	if page.Entries, err = c.log.List(filter); err != nil {
		return page, err
	}
	page.MatchCount = len(page.Entries)
	if page.MatchCount == filter.Limit {
		if page.MatchCount, err = c.log.Count(filter); err != nil {
			return page, err
		}
	}
	page.Choices, err = c.log.Choices()
	return page, err
}

// Summarize computes the savings of the calls that match filter.
func (c *Activity) Summarize(filter activity.Filter) (activity.Summary, error) {
	return c.log.Summarize(filter, int(c.contextWindow.Load()))
}

// Export saves all calls that match filter as CSV.
func (c *Activity) Export(ctx context.Context, path string, filter activity.Filter) error {
	filter.Limit = 0
	return c.log.ExportFile(ctx, path, filter)
}

// Clear removes all calls.
func (c *Activity) Clear() error {
	defer c.poller.trigger()
	return c.log.Clear()
}
