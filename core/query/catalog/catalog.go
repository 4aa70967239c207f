// Package catalog finds the entity behind a name on one system: in the glossary, by path, or in SAP's catalogs.
// It reads $metadata, and no rows.
package catalog

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"syrup/core/files"
	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/textmatch"
)

// unavailableDuration is how long a glossary path that SAP refused is not requested again.
const unavailableDuration = time.Minute

// Catalog knows the services of one system. It is safe for concurrent use.
type Catalog struct {
	Services *gateway.Services

	mutex sync.Mutex
	// servedPaths holds the path that answered for each entity that has several.
	servedPaths   map[string]string
	refusals      map[string]refusal
	glossary      *glossary.Glossary
	glossaryStamp files.Stamp
}

type refusal struct {
	err    error
	expiry time.Time
}

// New performs no I/O.
func New(services *gateway.Services) *Catalog {
	return &Catalog{Services: services, servedPaths: map[string]string{}, refusals: map[string]refusal{}}
}

// loadGlossary reads the user's file again after it has changed.
func (c *Catalog) loadGlossary() (*glossary.Glossary, error) {
	path := filepath.Join(c.Services.Home().Config, glossary.FileName)
	stamp := files.ReadStamp(path)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.glossary == nil || !stamp.Equal(c.glossaryStamp) {
		loaded, err := glossary.Load(path)
		if err != nil {
			return nil, err
		}
		c.glossary, c.glossaryStamp = loaded, stamp
	}
	return c.glossary, nil
}

// Finder finds entities for one call, with the glossary as it was when the call began.
type Finder struct {
	*Catalog
	Schema *schema.Schema
	opened map[*glossary.Entity]*schema.Entity
}

// NewFinder returns the Finder of a call. Its schema opens related services with ctx.
func (c *Catalog) NewFinder(ctx context.Context) (*Finder, error) {
	words, err := c.loadGlossary()
	if err != nil {
		return nil, err
	}
	finder := &Finder{Catalog: c, Schema: &schema.Schema{Glossary: words}, opened: map[*glossary.Entity]*schema.Entity{}}
	finder.Schema.Open = func(entry *glossary.Entity) (*schema.Entity, error) { return finder.openEntry(ctx, entry) }
	return finder, nil
}

// Find accepts a plain name, the name of a set, SERVICE/Set or a path.
func (f *Finder) Find(ctx context.Context, name string) (*schema.Entity, error) {
	if entry := f.Schema.Glossary.FindEntity(name); entry != nil {
		return f.openEntry(ctx, entry)
	}
	if strings.Contains(name, "/") {
		return f.openPath(ctx, name, nil)
	}
	return f.search(ctx, name)
}

// openEntry tries the paths of an entry in turn, since a system can offer only the V4 service.
func (f *Finder) openEntry(ctx context.Context, entry *glossary.Entity) (*schema.Entity, error) {
	if entity := f.opened[entry]; entity != nil {
		return entity, nil
	}
	paths := entry.Paths
	f.mutex.Lock()
	if index := slices.Index(paths, f.servedPaths[entry.Name]); index > 0 {
		paths = slices.Concat(paths[index:], paths[:index])
	}
	f.mutex.Unlock()
	var firstErr error
	for _, path := range paths {
		entity, err := f.openEntryPath(ctx, entry, path)
		if err == nil {
			f.mutex.Lock()
			f.servedPaths[entry.Name], f.opened[entry] = path, entity
			f.mutex.Unlock()
		}
		if !queryerr.HasCode(err, queryerr.ServiceUnavailable) {
			return entity, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

func (f *Finder) openEntryPath(ctx context.Context, entry *glossary.Entity, path string) (*schema.Entity, error) {
	f.mutex.Lock()
	known := f.refusals[path]
	f.mutex.Unlock()
	if time.Now().Before(known.expiry) {
		return nil, known.err
	}
	entity, err := f.openPath(ctx, path, entry)
	if !IsUnavailable(err) && !queryerr.HasCode(err, queryerr.UnknownEntity) {
		return entity, err
	}
	cause := err.Error()
	if endpoint, _ := f.ParseEndpoint(path); !strings.Contains(cause, gateway.ServiceName(endpoint.Root)) {
		cause = gateway.ServiceName(endpoint.Root) + ": " + cause
	}
	err = queryerr.New(queryerr.ServiceUnavailable, "%s", cause).Wrap(err)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.refusals[path] = refusal{err, time.Now().Add(unavailableDuration)}
	return nil, err
}

// FindV4Alternative returns the same rows in a V4 service, which can total them with $apply, or nil.
func (f *Finder) FindV4Alternative(ctx context.Context, entity *schema.Entity) *schema.Entity {
	for _, path := range ListV4Paths(entity) {
		if alternative, err := f.openEntryPath(ctx, entity.Entry, path); err == nil {
			return alternative
		}
	}
	return nil
}

// ListV4Paths returns the V4 paths of a V2 entity's glossary entry.
func ListV4Paths(entity *schema.Entity) []string {
	if entity.Service.Model.Version == odata.V4 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(entity.Entry.Paths), func(path string) bool {
		return !strings.Contains(path, "/odata4/")
	})
}

// IsUnavailable distinguishes a service that this user cannot have from a fault that would affect every service.
func IsUnavailable(err error) bool {
	failure, isAnswer := errors.AsType[*odata.Failure](err)
	_, isNotAllowed := errors.AsType[gateway.NotAllowedError](err)
	isRefused := isAnswer && (failure.Status == http.StatusForbidden || failure.Status == http.StatusNotFound)
	return isNotAllowed || isRefused || queryerr.HasCode(err, queryerr.ServiceUnavailable)
}

// ParseEndpoint also knows the services that the user named, and drops the system's own path prefix.
func (f *Finder) ParseEndpoint(text string) (gateway.Endpoint, error) {
	roots := f.Services.ExtraRoots()
	for _, entry := range f.Schema.Glossary.Entities {
		for _, path := range entry.Paths {
			if strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "/sap/opu/") {
				roots = append(roots, path[:strings.LastIndexByte(path, '/')])
			}
		}
	}
	config := f.Services.Config()
	if parts := strings.SplitN(config.URL, "/", 4); len(parts) == 4 && strings.HasPrefix(text, "/"+parts[3]+"/sap/") {
		text = text[len(parts[3])+1:]
	}
	endpoint, err := gateway.ParseEndpoint(text, roots)
	if client := endpoint.Option("sap-client"); err == nil && client != "" && client != config.Client {
		err = queryerr.New(queryerr.Unsupported, "The SAP client is set with the system.").WithFix("Leave out sap-client.")
	}
	return endpoint, err
}

func (f *Finder) openPath(ctx context.Context, path string, entry *glossary.Entity) (*schema.Entity, error) {
	endpoint, err := f.ParseEndpoint(path)
	if err != nil {
		return nil, err
	}
	if endpoint.Query() != "" {
		return nil, queryerr.New(queryerr.Unsupported, "entity takes no query options.").
			WithFix("Use filter, fields and sort.")
	}
	service, err := f.Services.Open(ctx, endpoint.Root)
	if err != nil {
		return nil, err
	}
	if len(endpoint.Segments) == 0 {
		const maxListed = 6
		sets := ListMainSets(service.Model)
		return nil, queryerr.New(queryerr.UnknownEntity, "%s is a service.", gateway.ServiceName(service.Root)).
			WithFix("Add a slash and one of its sets: %s.", strings.Join(sets[:min(len(sets), maxListed)], ", "))
	}
	service, set, err := f.FindSet(ctx, service, endpoint.Segments[0].Name)
	if err != nil {
		return nil, err
	}
	entity, err := f.newEntity(service, set, entry)
	switch {
	case err != nil:
		return nil, err
	case entity.View != nil && len(endpoint.Segments) <= 2:
		entity.View.KeyPredicate = endpoint.Segments[0].Key
	case len(endpoint.Segments) > 1 || endpoint.Segments[0].Key != "":
		return nil, queryerr.New(queryerr.Unsupported, "entity takes a whole set.").
			WithFix("Use entity=%s with filter and expand, or get-sap-data.", entity)
	}
	return entity, nil
}

// FindSet revalidates the model before it reports a set as unknown.
func (f *Finder) FindSet(
	ctx context.Context,
	service *gateway.Service,
	name string,
) (*gateway.Service, *odata.Set, error) {
	if service.Model.Set(name) == nil {
		if current, err := f.Services.Recheck(ctx, service.Root); err == nil {
			service = current
		}
	}
	if set := service.Model.Set(name); set != nil {
		return service, set, nil
	}
	return nil, nil, queryerr.New(queryerr.UnknownEntity, "%s has no set %.40q.", gateway.ServiceName(service.Root), name).
		WithFix("Nearest: %s.", strings.Join(textmatch.FindNearest(name, ListMainSets(service.Model), 4), ", "))
}

// HasModelChanged revalidates the model of entity, which can be older than an upgrade or a new custom field.
func (f *Finder) HasModelChanged(ctx context.Context, entity *schema.Entity) bool {
	current, err := f.Services.Recheck(ctx, entity.Service.Root)
	return err == nil && current.Model != entity.Service.Model
}

// DescribeService returns the schema's view of a service.
func DescribeService(service *gateway.Service) schema.Service {
	return schema.Service{
		Root: service.Root, ShortPath: gateway.ShortPath(service.Root), Name: gateway.ServiceName(service.Root),
		Model: service.Model,
	}
}

// newEntity returns the entity behind a set: the results of a view, or the set itself. A set that declares itself not
// addressable is tried all the same, since custom services declare that of sets which they serve.
func (f *Finder) newEntity(service *gateway.Service, set *odata.Set, entry *glossary.Entity) (*schema.Entity, error) {
	model, described := service.Model, DescribeService(service)
	for _, other := range model.Sets {
		parameters := model.Types[other.Type]
		if !parameters.Parameters {
			continue
		}
		for _, navigation := range parameters.Navigations {
			isResults := navigation.Many && (navigation.Name == "Results" || navigation.Name == "Set" ||
				len(parameters.Navigations) == 1)
			if isResults && (other == set || navigation.Type == set.Type) {
				entity := f.Schema.NewEntity(described, model.Target(other, navigation), entry)
				entity.View = &schema.View{Set: other, Parameters: parameters, Results: navigation.Name}
				return entity, nil
			}
		}
	}
	if set.Singleton {
		return nil, queryerr.New(queryerr.Unsupported, "%s is one record.", set.Name).WithFix("Read it with get-sap-data.")
	}
	return f.Schema.NewEntity(described, set, entry), nil
}
