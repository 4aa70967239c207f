package odatasource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/value"
	"syrup/core/web"
)

// setReader sends the requests of one scan. It is safe for concurrent use.
type setReader struct {
	*Source
	scan   plan.Scan
	entity *schema.Entity
	// fields are the scan's fields, followed by those that paging and verification need.
	fields             []plan.Field
	shape              *odata.Shape
	selected, expanded string
}

// options are the parts in which the requests of one scan differ.
type options struct {
	// filter is the whole filter, and keyRange the part of a page that is added to it.
	filter, keyRange plan.Predicate
	order            []plan.SortKey
	skip, top        int
	includesCount    bool
}

func (s *Source) newSetReader(scan plan.Scan, needed []plan.Field) *setReader {
	r := &setReader{Source: s, scan: scan, entity: scan.Entity, fields: slices.Clone(scan.Fields)}
	// A further column would be a further grouping where the service aggregates.
	if !r.isAggregated() {
		r.fields = plan.AppendUnique(r.fields, needed...)
		filters := []plan.Expr{scan.Filter}
		if len(scan.Batches) > 0 {
			filters = append(filters, scan.Batches[0])
		}
		r.fields = plan.AppendUnique(r.fields, plan.Collect[plan.Field](filters...)...)
		if len(r.fields) == 0 {
			r.fields = r.listIdentity()
		}
	}
	var root selection
	r.shape = root.add(r.fields, scan.Children)
	for i, subtotal := range scan.Subtotals {
		r.shape.Add(getAlias(i), subtotal.Kind())
	}
	if scan.Subtotals == nil {
		r.selected, r.expanded = root.format(r.entity.Service.Model.Version)
	}
	return r
}

func (r *setReader) isAggregated() bool { return r.entity.Type.Analytical || r.scan.Subtotals != nil }

// listIdentity returns the fields that distinguish the rows of the scan.
func (r *setReader) listIdentity() []plan.Field {
	if r.isAggregated() {
		return plan.ListDimensions(r.scan.Fields)
	}
	return plan.ListKeyFields(r.entity)
}

func getAlias(index int) string { return fmt.Sprint("SyrupTotal", index) }

// trim removes the values that only the source needed.
func (r *setReader) trim(rows []value.Row) []value.Row {
	width := len(r.scan.Fields) + len(r.scan.Subtotals)
	for i := range rows {
		rows[i].Values = rows[i].Values[:width:width]
	}
	return rows
}

// getPath returns the escaped path of the rows below the service's root.
func (r *setReader) getPath() string {
	view := r.entity.View
	if view == nil {
		return odata.Escape(r.entity.Set.Name)
	}
	pairs := make([]string, len(view.Arguments))
	for i, argument := range view.Arguments {
		name := view.Parameters.Keys[i]
		pairs[i] = name + "=" + r.entity.Service.Model.Version.FormatLiteral(view.Parameters.Property(name), argument)
	}
	return odata.Escape(view.Set.Name+"("+strings.Join(pairs, ",")+")") + "/" + odata.Escape(view.Results)
}

// formatQuery returns the query options, and the optional features that they use.
func (r *setReader) formatQuery(request options) (query odata.Query, used schema.Capabilities) {
	capabilities := r.scan.Capabilities
	writer := filterWriter{version: r.entity.Service.Model.Version, canCompareNull: capabilities.Has(schema.NullLiteral)}
	query = odata.Query{
		Select: r.selected, Expand: r.expanded, Filter: writer.write(plan.And(request.filter, request.keyRange), ""),
		OrderBy: formatOrder(request.order), Top: request.top, Skip: request.skip,
		Count: request.includesCount && capabilities.Has(schema.Count),
	}
	if r.scan.Subtotals != nil {
		query.Apply, query.Filter = r.formatApply(query.Filter), ""
	}
	used = writer.used
	addIf := func(isUsed bool, capability schema.Capabilities) {
		if isUsed {
			used |= capability
		}
	}
	addIf(query.Apply != "", schema.Apply)
	addIf(!plan.IsTrue(request.keyRange), schema.KeyRange)
	addIf(query.Count, schema.Count)
	addIf(query.Skip > 0, schema.Skip)
	addIf(query.OrderBy != "", schema.OrderBy)
	addIf(query.Top > 0, schema.Top)
	return query, used
}

func formatOrder(keys []plan.SortKey) string {
	var parts []string
	for i, key := range keys {
		if plan.IndexOf(plan.ListSortExprs(keys[:i]), key.Expr) < 0 {
			parts = append(parts, key.String())
		}
	}
	return strings.Join(parts, ",")
}

func (r *setReader) formatApply(filter string) string {
	aggregates := make([]string, len(r.scan.Subtotals))
	for i, subtotal := range r.scan.Subtotals {
		aggregates[i] = "$count as " + getAlias(i)
		if subtotal.Value != nil {
			aggregates[i] = fmt.Sprintf("%s with %s as %s", subtotal.Value, subtotal.Function, getAlias(i))
		}
	}
	apply := "aggregate(" + strings.Join(aggregates, ",") + ")"
	if len(r.scan.Fields) > 0 {
		apply = "groupby((" + plan.JoinStrings(r.scan.Fields, ",") + ")," + apply + ")"
	}
	if filter != "" {
		apply = "filter(" + filter + ")/" + apply
	}
	return apply
}

// encode returns the query string. If the URL would be too long, it asks for all fields instead of naming them.
func (r *setReader) encode(query odata.Query) (string, error) {
	const clientAndLanguageLength = len("?&sap-client=100&sap-language=EN")
	version := r.entity.Service.Model.Version
	room := plan.MaxURLLength - len(
		r.services.Config().URL+r.entity.Service.Root+"/"+r.getPath(),
	) - clientAndLanguageLength
	encoded := query.Encode(version)
	if len(encoded) > room && !r.entity.Type.Analytical {
		query.Select = ""
		encoded = query.Encode(version)
	}
	if len(encoded) > room {
		return "", queryerr.New(queryerr.Unsupported, "The request would exceed the URL limit of %d bytes.", plan.MaxURLLength).
			WithFix("Ask for fewer fields, or shorten the filter.")
	}
	return encoded, nil
}

// send reads a response, and follows its next links until it has minRowCount rows, or all if that is 0.
func (r *setReader) send(
	ctx context.Context,
	request options,
	minRowCount int,
	reader odata.Reader,
) (odata.Page, error) {
	query, used := r.formatQuery(request)
	encoded, err := r.encode(query)
	if err != nil {
		return odata.Page{}, err
	}
	verify, onRow := r.newVerifier(request.filter), reader.OnRow
	reader.Shape = r.shape
	hasRows := false
	reader.OnRow = func(row value.Row) error {
		if err := verify(row); err != nil {
			return err
		}
		hasRows = hasRows || r.scan.Subtotals == nil || row.Values[len(r.fields)] != "0"
		return onRow(row)
	}
	service := r.services.NewService(r.entity.Service.Root, r.entity.Service.Model)
	page, err := service.ReadAll(ctx, r.getPath(), encoded, minRowCount, reader)
	if err == nil && hasRows && used.Has(schema.PathFilter) {
		return page, r.verifyPathFilters(ctx, request.filter)
	}
	return page, r.classifyFailure(err, used)
}

// classifyFailure turns a refusal of a request with optional features into a CapabilityError.
func (r *setReader) classifyFailure(err error, used schema.Capabilities) error {
	failure, isAnswer := errors.AsType[*odata.Failure](err)
	if !isAnswer {
		return err
	}
	// A service without these features often fails in ways that do not say so.
	const fragile = schema.Apply | schema.PathFilter
	evidence := schema.Suspected
	switch failure.Status {
	case http.StatusBadRequest, http.StatusNotImplemented, http.StatusMethodNotAllowed:
	case http.StatusNotFound:
		used &= fragile
	case http.StatusInternalServerError:
		used, evidence = used&fragile, schema.Transient
	default:
		return err
	}
	if r.entity.Set.NotAddressable && r.entity.View == nil && evidence == schema.Suspected {
		err = r.entity.NewUnaddressableError(err)
	}
	if used == 0 {
		return err
	}
	return &schema.CapabilityError{EntityID: r.entity.GetID(), Capability: used, Evidence: evidence, Err: err}
}

// isInterrupted reports whether a response broke off, so that the same request can succeed.
func isInterrupted(err error) bool {
	if _, isBodyError := errors.AsType[*odata.BodyError](err); isBodyError {
		return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
			web.ClassifyError(err).Kind == web.ConnectionLost
	}
	return getStatus(err) == http.StatusBadGateway
}

func getStatus(err error) int {
	failure, _ := errors.AsType[*odata.Failure](err)
	return cmp.Or(failure, &odata.Failure{}).Status
}
