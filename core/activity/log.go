package activity

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"syrup/core/files"
	"syrup/core/settings"
	"syrup/core/sqlitefile"
)

// RetentionDays is how long entries are kept. Totals are kept for good.
const RetentionDays = 30

const (
	damagedSuffix = ".damaged"
	// lockTimeout is how long one operation waits for another process.
	lockTimeout = 2 * time.Second
)

// migrations[n] upgrades the database from format n to format n+1.
// The index calls_by_time covers Filter and Summarize, so that neither loads the large rows.
var migrations = []string{`
CREATE TABLE calls (
	id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, client TEXT, system TEXT, tool TEXT, arguments TEXT,
	outcome TEXT, error TEXT, duration INTEGER, requests TEXT, request_count INTEGER,
	before INTEGER, after INTEGER, estimated INTEGER, words TEXT);
CREATE INDEX calls_by_time ON calls (time, client, system, tool, outcome, words);
CREATE TABLE days (
	day TEXT, client TEXT, system TEXT, tool TEXT,
	calls INTEGER, errors INTEGER, before INTEGER, after INTEGER, estimated INTEGER,
	PRIMARY KEY (day, client, system, tool)) WITHOUT ROWID;
CREATE TABLE pulse (revision INTEGER, busy_until INTEGER);
INSERT INTO pulse VALUES (0, 0);`, `
DROP INDEX calls_by_time;
CREATE INDEX calls_by_time ON calls (time, client, system, tool, outcome, words, before, after);
CREATE TABLE system_contacts (
	system TEXT PRIMARY KEY COLLATE NOCASE, time INTEGER, answered INTEGER, fault TEXT, detail TEXT) WITHOUT ROWID;
INSERT INTO system_contacts SELECT system, max(time), max(time), '', '' FROM calls
	WHERE system != '' AND outcome = 'answered' GROUP BY system COLLATE NOCASE;
CREATE TABLE client_contacts (client TEXT PRIMARY KEY, time INTEGER) WITHOUT ROWID;
INSERT INTO client_contacts SELECT client, max(time) FROM calls GROUP BY client;
CREATE TABLE running (process INTEGER, expires INTEGER, call TEXT);`,
}

// Log is the activity log. It is safe for concurrent use, also across processes.
type Log struct {
	path string

	mu     sync.Mutex
	db     *sql.DB
	opened fs.FileInfo
}

// Open touches no file; the log is opened, or started, at its first use.
func Open(home settings.Home) *Log {
	return &Log{path: filepath.Join(home.Data, "activity.db")}
}

// Close releases the file. A later use opens it again.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.disconnect()
}

// use runs work on the database. A damaged one is set aside, and work runs again on a new one.
func (l *Log) use(work func(*sql.DB) error) error {
	attempt := func() (fs.FileInfo, error) {
		db, file, err := l.connection()
		if err != nil {
			return file, err
		}
		return file, work(db)
	}
	file, err := attempt()
	if sqlitefile.IsCorrupt(err) {
		if err = l.renameDamaged(file); err == nil {
			_, err = attempt()
		}
	}
	if err != nil {
		return fmt.Errorf("The activity log %s cannot be used: %w", l.path, err)
	}
	return nil
}

func (l *Log) transact(work func(*sql.Tx) error) error {
	return l.use(func(db *sql.DB) error { return sqlitefile.Transact(context.Background(), db, work) })
}

// connection returns the open database, following the path if the file was deleted or set aside since.
func (l *Log) connection() (*sql.DB, fs.FileInfo, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db != nil && l.isCurrent(l.opened) {
		return l.db, l.opened, nil
	}
	_ = l.disconnect()
	err := l.withFileLock(l.connect)
	return l.db, l.opened, err
}

func (l *Log) isCurrent(file fs.FileInfo) bool {
	info, err := os.Stat(l.path)
	return err == nil && os.SameFile(info, file)
}

// withFileLock keeps other processes from starting or replacing the file meanwhile.
func (l *Log) withFileLock(work func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := files.Lock(ctx, l.path)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (l *Log) connect() (err error) {
	db, err := sqlitefile.Open(l.path, sqlitefile.Options{
		Create: true, BusyTimeout: lockTimeout, Pragmas: []string{"journal_mode(WAL)", "secure_delete(FAST)"},
	})
	if err != nil {
		return err
	}
	if l.opened, err = os.Stat(l.path); err != nil {
		db.Close()
		return err
	}
	if err := migrate(db); err != nil {
		db.Close()
		return err
	}
	l.db = db
	return nil
}

func migrate(db *sql.DB) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	if version > len(migrations) {
		return errors.New("it was written by a newer Syrup. Update Syrup.")
	}
	return sqlitefile.Transact(context.Background(), db, func(tx *sql.Tx) error {
		script := strings.Join(migrations[max(version, 0):], "\n")
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", script, len(migrations)))
		return err
	})
}

func (l *Log) disconnect() error {
	db := l.db
	if l.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

func (l *Log) renameDamaged(damaged fs.FileInfo) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.withFileLock(func() error {
		if !l.isCurrent(damaged) {
			return nil // Another user of the log was first.
		}
		_ = l.disconnect()
		return os.Rename(l.path, l.path+damagedSuffix)
	})
}

func getRetentionStart() time.Time { return time.Now().AddDate(0, 0, -RetentionDays) }
