package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/value"
)

const (
	v2CatalogRoot = "/sap/opu/odata/IWFND/CATALOGSERVICE;v=2"
	v4CatalogRoot = "/sap/opu/odata4/iwfnd/config/default/iwfnd/catalog/0002"

	catalogMaxAge = 24 * time.Hour
	// A catalog that failed is asked again sooner, since a role may have been granted.
	partialCatalogMaxAge = 10 * time.Minute
	maxCatalogRows       = 100_000
)

// Catalog lists the services of a system.
type Catalog struct {
	Services []Listing
	// Unreadable names the catalogs that SAP would not give: "V2", "V4" or both.
	Unreadable []string
	Read       time.Time
}

// Listing is one service in a catalog.
type Listing struct {
	Root, Title string
}

type catalogEntry struct {
	lock   semaphore
	cached Catalog
}

func (c Catalog) isFresh() bool {
	age := time.Since(c.Read).Abs()
	return age < partialCatalogMaxAge || age < catalogMaxAge && len(c.Unreadable) == 0
}

// Catalog returns the allowed services of both Gateway catalogs, and those that the user added.
func (s *Services) Catalog(ctx context.Context) (Catalog, error) {
	if err := s.catalog.lock.acquire(ctx); err != nil {
		return Catalog{}, err
	}
	defer s.catalog.lock.release()
	if !s.catalog.cached.isFresh() {
		s.catalog.cached = readCache[Catalog](s, "catalog")
	}
	if !s.catalog.cached.isFresh() {
		catalog, err := s.readCatalogs(meter.Aside(ctx))
		if err != nil {
			return Catalog{}, err
		}
		s.catalog.cached = catalog
		writeCache(s, "catalog", catalog)
	}
	catalog := s.catalog.cached
	catalog.Services = nil
	for _, root := range s.ExtraRoots() {
		catalog.Services = append(catalog.Services, Listing{Root: root, Title: "added by the user"})
	}
	listed := map[string]bool{}
	catalog.Services = slices.DeleteFunc(
		append(catalog.Services, s.catalog.cached.Services...),
		func(listing Listing) bool {
			again := listed[listing.Root]
			listed[listing.Root] = true
			return again || !s.Allowed(listing.Root)
		},
	)
	return catalog, nil
}

// ExtraRoots returns the paths of the services that the user added.
func (s *Services) ExtraRoots() (roots []string) {
	for _, path := range s.Config().ExtraServices {
		path, _, _ = strings.Cut(path, "?")
		path = strings.TrimSuffix(strings.TrimSuffix(path, "$metadata"), "/")
		if endpoint, err := ParseEndpoint(path, []string{path}); err == nil {
			roots = append(roots, endpoint.Root)
		}
	}
	return roots
}

func (s *Services) readCatalogs(ctx context.Context) (Catalog, error) {
	meter.From(ctx).Progress("Reading the catalogs", 0, 0)
	versions := []odata.Version{odata.V2, odata.V4}
	listings, failures := make([][]Listing, len(versions)), make([]error, len(versions))
	var group errgroup.Group
	for i, version := range versions {
		group.Go(func() error {
			listings[i], failures[i] = s.readCatalog(ctx, version)
			if failure, answered := errors.AsType[*odata.Failure](
				failures[i],
			); answered &&
				failure.Status != http.StatusUnauthorized {
				return nil
			}
			return failures[i]
		})
	}
	if err := group.Wait(); err != nil {
		return Catalog{}, err
	}
	catalog := Catalog{Services: slices.Concat(listings...), Read: time.Now()}
	for i, failure := range failures {
		if failure != nil {
			catalog.Unreadable = append(catalog.Unreadable, fmt.Sprint("V", versions[i]))
		}
	}
	return catalog, nil
}

func (s *Services) readCatalog(ctx context.Context, version odata.Version) (listings []Listing, err error) {
	services := &odata.Shape{Path: "DefaultSystem/Services"}
	address, description, title := services.Add(
		"ServiceUrl",
		value.String,
	), services.Add(
		"Description",
		value.String,
	), services.Add(
		"Title",
		value.String,
	)
	add := func(rows ...value.Row) {
		for _, row := range rows {
			if root := catalogRoot(row.Values[address]); root != "" {
				listings = append(listings, Listing{Root: root, Title: cmp.Or(row.Values[description], row.Values[title])})
			}
		}
	}
	catalog := Service{Root: v2CatalogRoot, Model: &odata.Model{Version: version}, system: s.System}
	path, query, reader := "ServiceCollection", odata.Query{}, odata.Reader{Shape: services}
	reader.OnRow = func(service value.Row) error { add(service); return nil }
	if version == odata.V4 {
		catalog.Root, path, query.Expand = v4CatalogRoot, "ServiceGroups", "DefaultSystem($expand=Services)"
		reader.Shape = &odata.Shape{}
		reader.Shape.AddChild(services)
		reader.OnRow = func(group value.Row) error { add(group.Children[0].Rows...); return nil }
	}
	_, err = catalog.ReadAll(ctx, path, query.Encode(version), maxCatalogRows, reader)
	return listings, err
}

// catalogRoot keeps only the path of a listed URL, whose host may be internal. Each V4 group repeats one helper service.
func catalogRoot(address string) string {
	parsed, err := url.Parse(address)
	start := -1
	if err == nil {
		start = strings.Index(parsed.Path, "/sap/opu/")
	}
	if start < 0 || strings.Contains(parsed.Path, "/iwbep/common/") {
		return ""
	}
	endpoint, _ := ParseEndpoint(parsed.Path[start:], nil)
	return endpoint.Root
}
