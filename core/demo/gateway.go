package demo

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	v2Root        = "/sap/opu/odata/"
	v4Root        = "/sap/opu/odata4/"
	sessionCookie = "SAP_SESSIONID_DMO_100"
)

// Gateway serves OData services and their catalogs. It is safe for concurrent use.
type Gateway struct {
	options Options
	mounts  []*mount
	session string

	// beforeRequest, if set, runs at the start of each request.
	beforeRequest func()

	requestCount, rowCount atomic.Int64

	mu       sync.Mutex
	requests []string
}

// Statistics is the work that a Gateway has done.
type Statistics struct {
	// RequestCount includes refused requests.
	RequestCount int
	// RowCount is the number of rows in the collections that were sent, without expanded children.
	RowCount int
}

// TakeStatistics returns the work done since the previous call.
func (g *Gateway) TakeStatistics() Statistics {
	return Statistics{RequestCount: int(g.requestCount.Swap(0)), RowCount: int(g.rowCount.Swap(0))}
}

// source is a service whose document and rows are made when first needed.
type source struct {
	path, title string
	// describe returns the service without its rows.
	describe func() Service
	rows     map[string]func() []Row
	// newVirtualTables, if set, returns the current state of the entity sets that are computed on demand.
	newVirtualTables func() map[string]*virtualTable
}

// mount is a source being served.
type mount struct {
	source
	metadata []byte
	modified time.Time

	mu   sync.Mutex
	data *snapshot
}

// NewGateway returns a gateway for the services. It does not copy their rows,
// which must not change afterwards; use SetRows. A document that cannot be read
// makes its service answer 500.
func NewGateway(options Options, services ...Service) *Gateway {
	sources := make([]source, len(services))
	for i, service := range services {
		sources[i] = source{
			path: strings.TrimSuffix(service.Path, "/"), title: service.Title,
			describe: func() Service { return service }, rows: map[string]func() []Row{},
		}
		for set, rows := range service.Rows {
			sources[i].rows[set] = func() []Row { return rows }
		}
	}
	return newGateway(options, sources)
}

func newGateway(options Options, sources []source) *Gateway {
	g := &Gateway{options: options, session: rand.Text()}
	for _, s := range slices.Concat(sources, buildCatalogs(sources)) {
		g.mounts = append(g.mounts, &mount{source: s})
	}
	return g
}

// Requests returns the path and query, as sent, of each request so far. It is
// empty unless Options.Record is set.
func (g *Gateway) Requests() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.requests)
}

// SetRows replaces the rows of an entity set for all later requests. It panics
// if there is no such service or its document cannot be read.
func (g *Gateway) SetRows(servicePath, set string, rows []Row) {
	m, _ := g.route(servicePath)
	if m == nil {
		panic("demo: no service at " + servicePath)
	}
	if _, err := m.loadSnapshot(g.options); err != nil {
		panic(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.data = m.data.withRows(set, slices.Clone(rows))
}

func (m *mount) loadSnapshot(options Options) (*snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.data != nil {
		return m.data, nil
	}
	service := m.describe()
	parsed, err := readModel(service)
	if err != nil {
		return nil, fmt.Errorf("service %s: %w", m.path, err)
	}
	// The time follows from the content, so a cached copy is good across processes
	// until the document changes.
	const yearInSeconds = 365 * 24 * 60 * 60
	m.metadata = service.Metadata
	parsed.applyOptions(m.path, options)
	m.modified = time.Date(2024, 1, 1, 0, 0, int(crc32.ChecksumIEEE(m.metadata)%yearInSeconds), 0, time.UTC)
	m.data = &snapshot{model: parsed, options: options, tables: map[string]*table{}}
	for set, load := range m.rows {
		m.data.tables[set] = newTable(load)
	}
	if m.newVirtualTables != nil {
		m.data = m.data.withVirtualTables(m.newVirtualTables())
	}
	return m.data, nil
}

// reloadVirtualTables makes later requests see the current state of the virtual tables.
func (m *mount) reloadVirtualTables() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.data != nil && m.newVirtualTables != nil {
		m.data = m.data.withVirtualTables(m.newVirtualTables())
	}
}

// route finds the service of an escaped path, and the decoded segments below it.
func (g *Gateway) route(path string) (*mount, []string) {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range segments {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segments[i] = decoded
		}
	}
	for _, m := range g.mounts {
		depth := strings.Count(m.path, "/") + 1
		if depth <= len(segments) && strings.EqualFold(strings.Join(segments[:depth], "/"), m.path) {
			return m, segments[depth:]
		}
	}
	return nil, nil
}

// ServeHTTP answers one request.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if g.options.Record {
		g.mu.Lock()
		g.requests = append(g.requests, r.URL.RequestURI())
		g.mu.Unlock()
	}
	g.requestCount.Add(1)
	x := &exchange{gateway: g, writer: w, request: r, v4: strings.HasPrefix(r.URL.Path, v4Root)}
	x.sleep(g.options.RequestDelay)
	if g.beforeRequest != nil {
		g.beforeRequest()
	}
	switch {
	case g.options.MaxURLLength > 0 && len(r.URL.RequestURI()) > g.options.MaxURLLength:
		x.sendPage(http.StatusRequestURITooLong, "Request-URI Too Long", "The URL exceeds the configured maximum.")
	case !g.logOn(w, r):
		w.Header().Set("WWW-Authenticate", `Basic realm="SAP NetWeaver Application Server [DMO/100]"`)
		x.sendPage(http.StatusUnauthorized, "Logon failed", "Check the client, user and password.")
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("X-CSRF-Token", "Required")
		x.send(http.StatusForbidden, textType, "CSRF token validation failed")
	default:
		if err := g.dispatch(x); err != nil {
			x.sendError(err)
		}
	}
}

// logOn accepts the session cookie, or else the password, which earns the cookie.
func (g *Gateway) logOn(w http.ResponseWriter, r *http.Request) bool {
	if g.options.User == "" {
		return true
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil && cookie.Value == g.session {
		return true
	}
	user, password, _ := r.BasicAuth()
	if !strings.EqualFold(user, g.options.User) || password != g.options.Password {
		return false
	}
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: g.session, Path: "/", HttpOnly: true})
	return true
}

func (g *Gateway) dispatch(x *exchange) error {
	var err error
	if x.parameters, err = parseParameters(x.request.URL.RawQuery); err != nil {
		return err
	}
	var segments []string
	path := x.request.URL.Path
	switch x.mount, segments = g.route(x.request.URL.EscapedPath()); {
	case x.mount == nil && (x.v4 || strings.HasPrefix(path, v2Root)):
		return &gatewayError{http.StatusForbidden, "/IWFND/MED/170",
			fmt.Sprintf("No service found for namespace '', name '%s', version '0001'", parseServiceName(path))}
	case x.mount == nil:
		x.sendPage(http.StatusNotFound, "Service cannot be reached", "There is nothing at this path.")
		return nil
	case x.mount.path == v2CatalogPath && g.options.ForbidV2Catalog,
		x.mount.path == v4CatalogPath && g.options.ForbidV4Catalog:
		return &gatewayError{http.StatusForbidden, "/IWFND/CM_CONSUMER/101",
			"No authorization to access the catalog service"}
	}
	if x.data, err = x.mount.loadSnapshot(g.options); err != nil {
		return err
	}
	x.v4 = x.data.model.v4
	return x.serve(segments)
}

// parseServiceName returns the V2 service or the V4 service group that a path names.
func parseServiceName(path string) string {
	segments := strings.Split(path, "/")
	const position = 5 // /sap/opu/odata/namespace/NAME
	name, _, _ := strings.Cut(segments[min(position, len(segments)-1)], ";")
	return strings.ToUpper(name)
}
