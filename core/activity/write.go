package activity

import (
	"context"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"strings"
	"time"

	"syrup/core/report"
	"syrup/core/sqlitefile"
)

const (
	maxLoggedBytes    = 4 << 10
	maxLoggedRequests = 50
	// busyDuration is how long a write keeps Status.Busy and the running calls valid.
	busyDuration = 2 * time.Second
)

const insertCall = `
INSERT INTO calls (time, client, system, tool, arguments, outcome, error, duration,
	requests, request_count, before, after, estimated, words)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

const addToDay = `
INSERT INTO days VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
	calls = calls + excluded.calls, errors = errors + excluded.errors,
	before = before + excluded.before, after = after + excluded.after, estimated = estimated OR excluded.estimated`

// Add writes entries, all or none, and drops those that have grown too old.
func (l *Log) Add(entries ...Entry) error {
	return l.transact(func(tx *sql.Tx) error {
		if err := insertCalls(tx, entries); err != nil {
			return err
		}
		if err := addToDays(tx, entries); err != nil {
			return err
		}
		if err := updateContacts(tx, entries); err != nil {
			return err
		}
		if _, err := tx.Exec("DELETE FROM calls WHERE time < ?", getRetentionStart().UnixNano()); err != nil {
			return err
		}
		now := time.Now()
		_, err := tx.Exec("UPDATE pulse SET revision = max(revision + 1, ?), busy_until = ?",
			now.UnixNano(), now.Add(busyDuration).UnixNano())
		return err
	})
}

func insertCalls(tx *sql.Tx, entries []Entry) error {
	insert, err := tx.Prepare(insertCall)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, e := range entries {
		// Clients may send ü as \u00fc, which nobody would search for.
		if arguments := jsontext.Value(e.Arguments); arguments.Format(jsontext.AllowDuplicateNames(true)) == nil {
			e.Arguments = string(arguments)
		}
		e = e.truncate()
		requests, err := json.Marshal(e.Requests, report.JSONOptions)
		if err != nil {
			return err
		}
		words := strings.ToLower(strings.Join([]string{e.Client, e.System, e.Tool, e.Arguments, e.Error}, "\n"))
		if _, err := insert.Exec(e.Time.UnixNano(), e.Client, e.System, e.Tool, e.Arguments, string(e.Outcome), e.Error,
			int64(e.Duration), string(requests), e.RequestCount, e.Before, e.After, e.Estimated, words); err != nil {
			return err
		}
	}
	return nil
}

// truncate bounds what one call can add to the log.
func (e Entry) truncate() Entry {
	if len(e.Arguments) > maxLoggedBytes {
		e.Arguments = strings.ToValidUTF8(e.Arguments[:maxLoggedBytes-len("…")], "") + "…"
	}
	e.RequestCount = max(e.RequestCount, len(e.Requests))
	e.Requests = e.Requests[:min(len(e.Requests), maxLoggedRequests)]
	return e
}

func addToDays(tx *sql.Tx, entries []Entry) error {
	type row struct{ day, client, system, tool string }
	sums := map[row]Totals{}
	for _, e := range entries {
		key := row{e.Time.Local().Format(time.DateOnly), e.Client, e.System, e.Tool}
		sum := sums[key]
		sum.Calls++
		if e.Outcome.IsError() {
			sum.Errors++
		}
		if e.Before > 0 {
			sum.Before += e.Before
			sum.After += e.After
			sum.Estimated = sum.Estimated || e.Estimated
		}
		sums[key] = sum
	}
	for key, sum := range sums {
		if _, err := tx.Exec(addToDay, key.day, key.client, key.system, key.tool, sum.Calls,
			sum.Errors, sum.Before, sum.After, sum.Estimated); err != nil {
			return err
		}
	}
	return nil
}

// Clear removes all entries and totals, and gives their space back, so that no argument lingers in the file.
// The systems' contacts stay, so that clearing the log hides no fault.
func (l *Log) Clear() error {
	return l.use(func(db *sql.DB) error {
		if err := sqlitefile.Transact(context.Background(), db, func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM calls; DELETE FROM days; DELETE FROM running; DELETE FROM client_contacts;
				UPDATE pulse SET revision = revision + 1`)
			return err
		}); err != nil {
			return err
		}
		_ = os.Remove(l.path + damagedSuffix)
		_, err := db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}
