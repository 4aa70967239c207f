package activity

import (
	"database/sql"
	"encoding/json/v2"
	"os"
	"slices"
	"time"

	"syrup/core/report"
)

// RunningCall is long work that has not ended. It is listed only while its process keeps renewing it.
type RunningCall struct {
	Time      time.Time       `json:"time"`
	Client    string          `json:"client"`
	System    string          `json:"system,omitempty"`
	Tool      string          `json:"tool"`
	Arguments string          `json:"arguments"`
	Progress  report.Progress `json:"progress"`
}

// NewRunningCall describes the work behind entry.
func NewRunningCall(entry Entry, progress report.Progress) RunningCall {
	return RunningCall{entry.Time, entry.Client, entry.System, entry.Tool, entry.truncate().Arguments, progress}
}

// ListRunning returns the running calls of all processes, oldest first.
func (l *Log) ListRunning() (calls []RunningCall, err error) {
	err = l.query("SELECT call FROM running WHERE expires > ?",
		[]any{time.Now().UnixNano()}, func(rows *sql.Rows) error {
			var encoded []byte
			if err := rows.Scan(&encoded); err != nil {
				return err
			}
			calls = append(calls, RunningCall{})
			return json.Unmarshal(encoded, &calls[len(calls)-1])
		})
	slices.SortFunc(calls, func(a, b RunningCall) int { return a.Time.Compare(b.Time) })
	return calls, err
}

// publishRunning replaces this process's running calls, and marks the log as busy.
func (l *Log) publishRunning(calls []RunningCall) error {
	now := time.Now()
	expires := now.Add(busyDuration).UnixNano()
	return l.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM running WHERE process = ? OR expires < ?",
			os.Getpid(), now.UnixNano()); err != nil {
			return err
		}
		for _, call := range calls {
			encoded, err := json.Marshal(call, report.JSONOptions)
			if err != nil {
				return err
			}
			if _, err := tx.Exec("INSERT INTO running VALUES (?, ?, ?)",
				os.Getpid(), expires, string(encoded)); err != nil {
				return err
			}
		}
		_, err := tx.Exec("UPDATE pulse SET busy_until = ?", expires)
		return err
	})
}
