package gateway

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"syrup/core/files"
	"syrup/core/settings"
)

const (
	logonFileVersion = 1
	maxLogonStates   = 16
	// hashRounds is paid by each process's first request. The mark's protection is its shortness.
	hashRounds = 10_000
	// legacyHashRounds applies to a file without Rounds.
	legacyHashRounds = 200_000
	// hashDigits keeps 12 bits: one password in 4,096 shares the mark, which therefore identifies none.
	hashDigits       = 3
	writeLockTimeout = 10 * time.Second
)

// credentials tells one attempt's secret from another's: by its revision, or by the password if it has none.
type credentials struct{ revision, password string }

// logonFile holds the states of one account's recent credentials.
type logonFile struct {
	Version int `json:"version"`
	// Sequence grows with each save, and so tells which of several copies is the latest.
	Sequence int          `json:"sequence,omitzero"`
	Salt     string       `json:"salt"`
	Rounds   int          `json:"rounds,omitzero"`
	States   []logonState `json:"states,omitempty"`
	// Refused is what 0.1.0 saved. It is read into States.
	Refused []markedRefusal `json:"refused,omitempty"`
}

type markedRefusal struct {
	Mark   string    `json:"mark"`
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
}

// logonStore shares the states of one account between all cores. Where the home directory
// cannot be written, it uses the user's temporary directory.
type logonStore struct {
	path string
	// fallbackName names the file in the temporary directory.
	fallbackName string

	mu sync.Mutex
	// unsaved is the latest content if no directory could be written.
	unsaved logonFile
	// cached is the content of path for as long as the file has cachedStamp.
	cached      logonFile
	cachedStamp files.Stamp
	// hashed spares warm requests the slow hash.
	hashed struct{ salt, mark string }
}

func newLogonStore(home settings.Home, system settings.System) *logonStore {
	// SAP's user names ignore letter case.
	account := []string{system.URL, system.Client, strings.ToUpper(system.User), string(system.Method()), system.TokenURL}
	path := filepath.Join(home.Data, "logons", formatDigest(fmt.Sprintf("%q", account))+".json")
	return &logonStore{path: path, fallbackName: "logon-" + formatDigest(path) + ".json"}
}

func formatDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// loadState takes no file lock.
func (s *logonStore) loadState(tried credentials) (logonState, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := s.readLatest()
	if err != nil || len(file.States) == 0 {
		return logonState{}, err
	}
	return file.findState(s.computeMark(tried, file)), nil
}

func (f logonFile) findState(mark string) logonState {
	if index := slices.IndexFunc(f.States, func(state logonState) bool { return state.Mark == mark }); index >= 0 {
		return f.States[index]
	}
	return logonState{Mark: mark}
}

// updateState applies change under a lock. After a *files.WriteError, the change holds in this process only.
func (s *logonStore) updateState(tried credentials, change func(*logonState)) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeLockTimeout)
	defer cancel()
	// Without the lock a concurrent update may be lost; without the save this one is.
	if unlock, err := files.PollLock(ctx, func() (func(), error) { return s.tryLock("write") }); err == nil {
		defer unlock()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := s.readLatest()
	if err != nil {
		return err
	}
	if file.Salt == "" {
		file = logonFile{Version: logonFileVersion, Salt: rand.Text(), Rounds: hashRounds}
	}
	before := file.findState(s.computeMark(tried, file))
	after := before
	change(&after)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(file.States), func(state logonState) bool { return state.Mark == after.Mark })
	file.States = append([]logonState{after}, others[:min(len(others), maxLogonStates-1)]...)
	file.Sequence++
	if err := s.writeFile(file); err != nil {
		s.unsaved = file
		return err
	}
	return nil
}

func (s *logonStore) writeFile(file logonFile) error {
	data, err := json.Marshal(file)
	if err != nil {
		return err
	}
	err = files.Write(s.path, data)
	if err == nil {
		if fallback, found := files.FindTemporaryPath(s.fallbackName); found {
			_ = files.Remove(fallback) // Its Sequence is lower in any case.
		}
		return nil
	}
	if fallback, tempErr := files.CreateTemporaryPath(
		s.fallbackName,
	); tempErr == nil &&
		files.Write(fallback, data) == nil {
		return nil
	}
	return err
}

func (s *logonStore) readLatest() (logonFile, error) {
	latest, err := s.readHomeFile()
	if err != nil {
		return logonFile{}, err
	}
	if path, found := files.FindTemporaryPath(s.fallbackName); found {
		if fallback, _ := readLogonFile(path); fallback.Sequence > latest.Sequence {
			latest = fallback
		}
	}
	if s.unsaved.Sequence > latest.Sequence {
		latest = s.unsaved
	}
	return latest, nil
}

// readHomeFile parses the file again only after it has changed, since each request reads it three times.
func (s *logonStore) readHomeFile() (logonFile, error) {
	stamp := files.ReadStamp(s.path)
	if stamp.Exists() && stamp.Equal(s.cachedStamp) {
		return s.cached, nil
	}
	isSettled := stamp.IsSettled()
	file, err := readLogonFile(s.path)
	if err == nil && isSettled && file.Salt != "" {
		s.cached, s.cachedStamp = file, stamp
	}
	return file, err
}

// readLogonFile treats a damaged file as a missing one. A newer Syrup's may hold a refusal, and is an error.
func readLogonFile(path string) (file logonFile, err error) {
	data, _ := files.Read(path)
	if len(data) == 0 {
		return logonFile{}, nil
	}
	if json.Unmarshal(data, &file) != nil || file.Version != logonFileVersion || file.Salt == "" {
		return logonFile{}, files.CheckVersion(path, data, logonFileVersion)
	}
	for _, refused := range file.Refused {
		file.States = append(file.States, logonState{
			Mark: refused.Mark, Failures: maxProvenFailures, Refusal: &refusal{Time: refused.Time, Reason: refused.Reason},
		})
	}
	file.Refused = nil
	return file, nil
}

// tryLock takes the account's lock of that name without waiting. unlock is nil if it is held.
func (s *logonStore) tryLock(name string) (unlock func(), err error) {
	directory, account := filepath.Split(s.path)
	unlock, err = files.TryLock(filepath.Join(directory, "locks", account+"."+name))
	if _, isUnwritable := errors.AsType[*files.WriteError](err); isUnwritable {
		if fallback, tempErr := files.CreateTemporaryPath(s.fallbackName + "." + name); tempErr == nil {
			return files.TryLock(fallback)
		}
	}
	return unlock, err
}

func (s *logonStore) computeMark(tried credentials, file logonFile) string {
	if tried.password == "" {
		return "revision " + tried.revision
	}
	if s.hashed.salt != file.Salt {
		rounds := legacyHashRounds
		if file.Rounds == hashRounds {
			rounds = hashRounds
		}
		// Key fails only for invalid lengths.
		sum, _ := pbkdf2.Key(sha256.New, tried.password, []byte(file.Salt), rounds, sha256.Size)
		s.hashed.salt, s.hashed.mark = file.Salt, "hash "+hex.EncodeToString(sum)[:hashDigits]
	}
	return s.hashed.mark
}
