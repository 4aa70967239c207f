// Package rawread answers get-sap-data. It reads a service document, $metadata or entity data, and nothing else:
// a function import can change data even by GET.
package rawread

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/catalog"
	"syrup/core/query/queryerr"
	"syrup/core/result"
	"syrup/core/value"
)

const (
	// Rows are retained up to maxRetainedBytes, or until they far exceed what the token budget has room for.
	maxRetainedBytes      = 8 << 20
	retainedBytesPerToken = 128
	// smallestServerCap is the fewest rows to which services limit a response.
	smallestServerCap = 100
)

// Request is one read.
type Request struct {
	Path string
	// IsRaw asks for SAP's own body.
	IsRaw       bool
	TokenBudget int
}

// Resource is what a path gave: cleaned rows, or else a body as SAP sent it.
type Resource struct {
	Result      *result.Result
	Body        string
	IsTruncated bool
}

type reader struct {
	service  *gateway.Service
	glossary *glossary.Glossary
	maxBytes int
}

// Read checks the path against the service's model, and reads it.
func Read(ctx context.Context, services *catalog.Catalog, request Request) (Resource, error) {
	finder, err := services.NewFinder(ctx)
	if err != nil {
		return Resource{}, err
	}
	endpoint, err := finder.ParseEndpoint(request.Path)
	if err != nil {
		return Resource{}, err
	}
	r := reader{
		glossary: finder.Schema.Glossary,
		maxBytes: min(request.TokenBudget, maxRetainedBytes/retainedBytesPerToken) * retainedBytesPerToken,
	}
	if r.service, err = finder.Services.Open(ctx, endpoint.Root); err != nil {
		return Resource{}, err
	}
	isMetadata := slices.Equal(endpoint.Segments, []gateway.Segment{{Name: "$metadata"}})
	switch {
	case (isMetadata || len(endpoint.Segments) == 0) && !request.IsRaw:
		return Resource{Result: listSets(r.service.Model)}, nil
	case isMetadata:
		return r.readBody(ctx, "$metadata", "", "application/xml")
	case len(endpoint.Segments) == 0:
		return r.readBody(ctx, "", "", "application/json, application/xml;q=0.9")
	}
	var set *odata.Set
	if r.service, set, err = finder.FindSet(ctx, r.service, endpoint.Segments[0].Name); err != nil {
		return Resource{}, fmt.Errorf("%w Only entity sets are read, never functions.", err)
	}
	found, err := resolvePath(r.service.Model, set, endpoint.Segments)
	if err == nil && found.isCollection {
		err = found.completeOptions(&endpoint, r.service.Model.Version, request.IsRaw)
	}
	switch {
	case err != nil:
		return Resource{}, err
	case found.isPlainText:
		return r.readBody(ctx, endpoint.Path(), endpoint.Query(), "text/plain, application/xml;q=0.9, */*;q=0.8")
	case request.IsRaw:
		return r.readBody(ctx, endpoint.Path(), endpoint.Query(), "application/json")
	}
	cleaned, err := r.readRows(ctx, endpoint, found)
	return Resource{Result: cleaned}, err
}

func (r reader) readBody(ctx context.Context, path, query, accept string) (Resource, error) {
	const sniffLength = 1024
	response, err := r.service.Get(ctx, path, query, accept)
	if err != nil {
		return Resource{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(r.maxBytes)))
	if err != nil {
		return Resource{}, &odata.BodyError{Err: err}
	}
	if slices.Contains(body[:min(len(body), sniffLength)], 0) {
		return Resource{}, queryerr.New(
			queryerr.Unsupported,
			"This is a file (%.60s), not text, and cannot be shown.",
			response.Header.Get("Content-Type"),
		)
	}
	return Resource{Body: strings.ToValidUTF8(string(body), "\uFFFD"), IsTruncated: len(body) == r.maxBytes}, nil
}

func (r reader) readRows(ctx context.Context, endpoint gateway.Endpoint, found target) (*result.Result, error) {
	read := &result.Result{Condition: endpoint.Option("$filter"), SkipParameter: "$skip"}
	read.Skip, _ = strconv.Atoi(endpoint.Option("$skip"))
	top, err := strconv.Atoi(endpoint.Option("$top"))
	if err != nil {
		top = maxTop
	}
	shape, size := odata.OpenShape(r.service.Model, found.rowType), 0
	onRow := func(row value.Row) error {
		if len(read.Rows) < top && size < r.maxBytes {
			read.Rows, size = append(read.Rows, row), size+row.EstimateSize()
		}
		return nil
	}
	page, err := r.service.ReadAll(
		ctx,
		endpoint.Path(),
		endpoint.Query(),
		max(top, 1),
		odata.Reader{Shape: shape, Single: !found.isCollection, OnRow: onRow},
	)
	if err != nil {
		return nil, err
	}
	if top == 0 && page.Count > 0 {
		count := &result.Result{
			Columns:   []result.Column{{Name: "count", Kind: value.Integer}},
			IsGrouped: true,
		}
		count.AddRow(strconv.Itoa(page.Count))
		return count, nil
	}
	reached := read.Skip + page.Rows
	read.Total, read.HasMore = page.Count, page.Count > reached || len(read.Rows) < page.Rows
	// The count can be missing, or be that of the page alone.
	if page.Rows > 0 &&
		(page.Count < reached || page.Count == reached && catalog.DescribeService(r.service).MayBeHandWritten()) {
		read.Total = reached
		if found.isCollection && (page.Rows == top || page.Next != "" || page.Rows%smallestServerCap == 0) {
			read.Total, read.HasMore = -1, true
		}
	}
	read.Layout = r.newLayout(shape, found.rowType.Keys)
	return read, nil
}

func (r reader) newLayout(shape *odata.Shape, keys []string) (layout result.Layout) {
	for i, column := range shape.Columns {
		layout.Columns = append(
			layout.Columns,
			result.Column{Name: column.Path, Kind: column.Kind, Meanings: r.glossary.Codes[column.Path].Meanings},
		)
		if layout.KeyCount == i && slices.Contains(keys, column.Path) {
			layout.KeyCount++
		}
	}
	for _, child := range shape.Children {
		layout.Children = append(
			layout.Children,
			result.Child{
				Layout:       r.newLayout(child, nil),
				Name:         child.Path,
				Continuation: "for all, read that navigation's own path",
			},
		)
	}
	return layout
}

// listSets replaces a service document or $metadata, which no small context could hold.
func listSets(model *odata.Model) *result.Result {
	sets := &result.Result{
		Layout: result.NewTextLayout("set", "keys"), Continuation: "ask find-sap-entities",
		Notices: []string{"list-entity-fields gives the fields of SERVICE/Set."},
	}
	for _, name := range catalog.ListMainSets(model) {
		sets.AddRow(name, strings.Join(model.Types[model.Set(name).Type].Keys, " "))
	}
	return sets
}
