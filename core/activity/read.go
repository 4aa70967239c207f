package activity

import (
	"cmp"
	"database/sql"
	"encoding/json/v2"
	"slices"
	"strings"
	"time"

	"syrup/core/report"
)

const matching = `FROM calls WHERE time >= :oldest
	AND (:client = '' OR client = :client COLLATE NOCASE) AND (:tool = '' OR tool = :tool)
	AND (:system = '' OR system = :system COLLATE NOCASE)
	AND (NOT :errors OR outcome IN ('` + string(Failed) + `', '` + string(LogonRefused) + `'))
	AND (:text = '' OR instr(words, :text))`

const sums = "coalesce(sum(calls), 0), coalesce(sum(errors), 0), coalesce(sum(before), 0), coalesce(sum(after), 0), " +
	"coalesce(max(estimated), 0)"

func (f Filter) parameters() []any { return f.parametersSince(getRetentionStart()) }

func (f Filter) parametersSince(oldest time.Time) []any {
	return []any{
		sql.Named("oldest", oldest.UnixNano()),
		sql.Named("client", f.Client), sql.Named("tool", f.Tool), sql.Named("system", f.System),
		sql.Named("errors", f.ErrorsOnly), sql.Named("text", strings.ToLower(strings.TrimSpace(f.Text))),
	}
}

// List returns the entries that match, newest first.
func (l *Log) List(filter Filter) ([]Entry, error) {
	entries := []Entry{}
	err := l.each(filter, func(entry Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func (l *Log) each(filter Filter, visit func(Entry) error) error {
	const query = `SELECT id, time, client, system, tool, arguments, outcome, error, duration,
		requests, request_count, before, after, estimated ` +
		matching + ` ORDER BY time DESC LIMIT :limit OFFSET :offset`
	const noLimit = -1
	parameters := append(filter.parameters(), sql.Named("limit", cmp.Or(filter.Limit, noLimit)),
		sql.Named("offset", filter.Offset))
	return l.query(query, parameters, func(rows *sql.Rows) error {
		var e Entry
		var started int64
		var requests []byte
		if err := rows.Scan(&e.ID, &started, &e.Client, &e.System, &e.Tool, &e.Arguments, &e.Outcome, &e.Error,
			&e.Duration, &requests, &e.RequestCount, &e.Before, &e.After, &e.Estimated); err != nil {
			return err
		}
		e.Time = time.Unix(0, started)
		if err := json.Unmarshal(requests, &e.Requests, report.JSONOptions); err != nil {
			return err
		}
		return visit(e)
	})
}

// Count returns how many entries match, whatever the filter's Offset and Limit.
func (l *Log) Count(filter Filter) (count int, err error) {
	err = l.query("SELECT count(*) "+matching, filter.parameters(),
		func(rows *sql.Rows) error { return rows.Scan(&count) })
	return count, err
}

// Totals sums every call since the log was started or cleared.
func (l *Log) Totals() (t Totals, err error) {
	err = l.query("SELECT "+sums+" FROM days", nil, func(rows *sql.Rows) error {
		return rows.Scan(&t.Calls, &t.Errors, &t.Before, &t.After, &t.Estimated)
	})
	return t, err
}

// Choices returns the clients, tools and systems of the entries that are kept.
func (l *Log) Choices() (Choices, error) {
	var c Choices
	err := l.query("SELECT DISTINCT client, tool, system FROM days WHERE day >= ?",
		[]any{getRetentionStart().Format(time.DateOnly)}, func(rows *sql.Rows) error {
			var client, tool, system string
			err := rows.Scan(&client, &tool, &system)
			c = Choices{withName(c.Clients, client), withName(c.Tools, tool), withName(c.Systems, system)}
			return err
		})
	return c, err
}

func withName(sorted []string, name string) []string {
	if index, found := slices.BinarySearch(sorted, name); !found && name != "" {
		return slices.Insert(sorted, index, name)
	}
	return sorted
}

// ReadStatus tells whether the log has changed, and whether a call is under way.
func (l *Log) ReadStatus() (status Status, err error) {
	err = l.query("SELECT revision, busy_until > ? FROM pulse",
		[]any{time.Now().UnixNano()}, func(rows *sql.Rows) error {
			return rows.Scan(&status.Revision, &status.Busy)
		})
	return status, err
}

func (l *Log) query(query string, parameters []any, scan func(*sql.Rows) error) error {
	return l.use(func(db *sql.DB) error {
		rows, err := db.Query(query, parameters...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}
