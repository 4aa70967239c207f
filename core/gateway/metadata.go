package gateway

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/version"
	"syrup/core/web"
)

const (
	// cacheFormat changes with the layout of what is cached.
	cacheFormat = "3"
	// A model is revalidated at this age, and sooner when a call meets something that it lacks.
	metadataMaxAge = 12 * time.Hour
	// recheckInterval keeps a run of misspelt fields from revalidating each time.
	recheckInterval = 30 * time.Second
)

// Services knows the OData services of one system: their models, cached on disk, and the catalogs.
type Services struct {
	*System

	mu      sync.Mutex
	entries map[string]*serviceEntry
	opened  map[string]bool
	catalog catalogEntry
}

type serviceEntry struct {
	lock    semaphore
	service *Service
	cached  cachedModel
	// asked is when this process last asked SAP.
	asked time.Time
}

type cachedModel struct {
	Model              *odata.Model
	ETag, LastModified string
	Checked            time.Time
}

// NewServices does no I/O.
func NewServices(system *System) *Services {
	return &Services{
		System:  system,
		entries: map[string]*serviceEntry{},
		opened:  map[string]bool{},
		catalog: catalogEntry{lock: make(semaphore, 1)},
	}
}

// Allowed reports whether the user lets tools read a service.
func (s *Services) Allowed(root string) bool {
	allowed := s.Config().AllowedServices
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(entry string) bool {
		entry = strings.TrimSuffix(strings.TrimSpace(entry), "/")
		return strings.EqualFold(entry, root) || strings.EqualFold(entry, ShortPath(root)) ||
			strings.EqualFold(entry, ServiceName(root))
	})
}

// NotAllowedError is the refusal of a service that is missing from the user's list.
type NotAllowedError struct{ Root string }

func (e NotAllowedError) Error() string {
	return fmt.Sprintf(
		"%.100s is not among the services that the user allows for this system. find-sap-entities lists those.",
		ShortPath(e.Root),
	)
}

// Open returns the service at root. Every read starts here, so this is where the allowed services are enforced.
func (s *Services) Open(ctx context.Context, root string) (*Service, error) {
	return s.open(ctx, root, false)
}

// Recheck is Open, but asks SAP whether the model changed, unless it has just done so.
func (s *Services) Recheck(ctx context.Context, root string) (*Service, error) {
	return s.open(ctx, root, true)
}

// Opened returns the roots of the services that calls have opened successfully.
func (s *Services) Opened() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.opened))
}

func (s *Services) open(ctx context.Context, root string, recheck bool) (*Service, error) {
	if !s.Allowed(root) {
		return nil, NotAllowedError{root}
	}
	s.mu.Lock()
	entry := s.entries[root]
	if entry == nil {
		entry = &serviceEntry{lock: make(semaphore, 1)}
		s.entries[root] = entry
	}
	s.mu.Unlock()
	if err := entry.lock.acquire(ctx); err != nil {
		return nil, err
	}
	defer entry.lock.release()

	if entry.cached.Model == nil {
		entry.cached = readCache[cachedModel](s, root)
	}
	if entry.cached.Model == nil || time.Since(entry.cached.Checked).Abs() > metadataMaxAge ||
		recheck && time.Since(entry.asked) > recheckInterval {
		if err := s.download(ctx, root, &entry.cached); err != nil {
			return nil, err
		}
		entry.asked = time.Now()
		writeCache(s, root, entry.cached)
	}
	if entry.service == nil || entry.service.Model != entry.cached.Model {
		entry.service = s.NewService(root, entry.cached.Model)
		s.mu.Lock()
		s.opened[root] = true
		s.mu.Unlock()
	}
	return entry.service, nil
}

func (s *Services) download(ctx context.Context, root string, cached *cachedModel) error {
	err := s.downloadOnce(ctx, root, cached)
	if _, isInterrupted := errors.AsType[interruptedDownloadError](err); isInterrupted {
		return s.downloadOnce(ctx, root, cached)
	}
	return err
}

// interruptedDownloadError is a connection that was lost in the body of a response, which the transport cannot retry.
type interruptedDownloadError struct{ error }

func (e interruptedDownloadError) Unwrap() error { return e.error }

func (s *Services) downloadOnce(ctx context.Context, root string, cached *cachedModel) error {
	meter.From(ctx).Progress("Reading the model of "+ServiceName(root), 0, 0)
	header := http.Header{}
	if cached.Model != nil && cached.ETag != "" {
		header.Set("If-None-Match", cached.ETag)
	}
	if cached.Model != nil && cached.LastModified != "" {
		header.Set("If-Modified-Since", cached.LastModified)
	}
	response, err := s.Get(
		meter.Aside(ctx),
		Request{Path: escapeRoot(root) + "/$metadata", Accept: "application/xml", Header: header},
	)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNotModified || cached.Model == nil {
		model, err := odata.ParseMetadata(response.Body)
		if errors.Is(err, io.ErrUnexpectedEOF) || err != nil && web.ClassifyError(err).Kind == web.ConnectionLost {
			err = interruptedDownloadError{err}
		}
		if err != nil {
			return fmt.Errorf(
				"%.60s sent %.200w. Repeat the call; if it stays so, run the connection test.",
				ServiceName(root),
				err,
			)
		}
		*cached = cachedModel{
			Model:        model,
			ETag:         response.Header.Get("ETag"),
			LastModified: response.Header.Get("Last-Modified"),
		}
	}
	cached.Checked = time.Now()
	return nil
}

// escapeRoot keeps the slashes, and the semicolon of ";v=2".
func escapeRoot(root string) string {
	return strings.ReplaceAll(strings.ReplaceAll(odata.Escape(root), "%2F", "/"), "%3B", ";")
}

// cachePath differs by system, client, language and user, since each can change what SAP declares.
func (s *Services) cachePath(name string) string {
	config := s.Config()
	sum := sha256.Sum256(
		[]byte(
			strings.Join(
				[]string{cacheFormat, version.Number, config.URL, config.Client, config.Language, config.User, name},
				"\n",
			),
		),
	)
	return filepath.Join(s.Home().Cache, "metadata", hex.EncodeToString(sum[:16]))
}

// readCache returns the zero value for a file that is missing or damaged, which is then fetched again.
func readCache[T any](s *Services, name string) (value T) {
	data, err := os.ReadFile(s.cachePath(name))
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return value
	}
	var decoded T
	// The checksum has shown that the file is as it was written, so the check for duplicate names is skipped.
	if json.Unmarshal(data[sha256.Size:], &decoded, jsontext.AllowDuplicateNames(true)) != nil {
		return value
	}
	return decoded
}

// writeCache never fails a call. The demo's model is at hand without it.
func writeCache[T any](s *Services, name string, value T) {
	if s.Config().IsDemo() {
		return
	}
	var encoded bytes.Buffer
	path := s.cachePath(name)
	err := json.MarshalWrite(&encoded, value, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		sum := sha256.Sum256(encoded.Bytes())
		err = atomic.WriteFile(path, bytes.NewReader(append(sum[:], encoded.Bytes()...)))
	}
	if err != nil {
		slog.Warn("The cache cannot be written.", "error", err)
	}
}
