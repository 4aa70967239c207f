package query

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"syrup/core/odata"
	"syrup/core/query/binder"
	"syrup/core/query/catalog"
	"syrup/core/query/conversion"
	"syrup/core/query/executor"
	"syrup/core/query/lookup"
	"syrup/core/query/names"
	"syrup/core/query/plan"
	"syrup/core/query/planner"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// largeEntityDuration is how long totals go straight to the V4 service of an entity that was large.
const largeEntityDuration = time.Hour

// call is the state of one request.
type call struct {
	*Engine
	request Request
	now     time.Time
	// sink is set for an export.
	sink Sink

	// These make a further attempt differ from the one before.
	verifiesIDs, isModelRevalidated bool

	// These belong to the current attempt.
	finder *catalog.Finder
	entity *schema.Entity
	runner *runner
	reader lookup.Reader
	names  *names.Resolver
}

var errUnverifiedID = errors.New("query: an ID that was taken as written matched no row")

// runWithRetries binds the request again if an ID must be verified, or if the cached model was out of date.
func (c *call) runWithRetries(
	ctx context.Context,
	attempt func(*call, context.Context) (*Result, error),
) (*Result, error) {
	for {
		answered, err := attempt(c, ctx)
		switch {
		case errors.Is(err, errUnverifiedID):
			c.verifiesIDs = true
		case mayBeStaleModel(err) && c.entity != nil && !c.isModelRevalidated && c.finder.HasModelChanged(ctx, c.entity):
			c.isModelRevalidated = true
		default:
			return answered, err
		}
	}
}

func mayBeStaleModel(err error) bool {
	failure, isAnswer := errors.AsType[*odata.Failure](err)
	isRefused := isAnswer &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusNotImplemented}, failure.Status)
	return isRefused || queryerr.HasCode(err, queryerr.UnknownField)
}

// start parses the request, finds its entity, and sets up the attempt.
func (c *call) start(ctx context.Context) (request binder.Request, err error) {
	request = binder.Request{
		Compare:     c.request.Compare,
		Skip:        c.request.Skip,
		Top:         c.request.Top,
		IsExport:    c.sink != nil,
		Now:         c.now,
		VerifiesIDs: c.verifiesIDs,
	}
	if request.Query, err = syntax.ParseQuery(c.request.Arguments); err != nil {
		return request, err
	}
	config := c.Catalog.Services.Config()
	request.Language = config.Language
	if request.Currency, err = conversion.ParseCurrency(cmp.Or(c.request.Currency, config.Currency)); err != nil {
		return request, err
	}
	if c.finder, err = c.Catalog.NewFinder(ctx); err != nil {
		return request, err
	}
	var states []syntax.Condition
	request.EntityName, states = binder.SplitState(c.finder.Schema.Glossary, c.request.Entity)
	request.Conditions = slices.Concat(states, c.request.Conditions, request.Conditions)
	c.runner = newRunner(c.source, c.request.RowLimit)
	c.reader = lookup.Reader{Schema: c.finder.Schema, Runner: c.runner, Cache: &c.lookups, Now: c.now}
	c.runner.converter = conversion.NewConverter(&c.ratesFile, c.reader)
	c.names = names.NewResolver(c.reader, config.Language)
	c.entity, err = c.finder.Find(ctx, request.EntityName)
	return request, err
}

// prepared is a statement that is ready to run.
type prepared struct {
	*planner.Answer
	statement *plan.Statement
}

func (c *call) prepare(ctx context.Context, entity *schema.Entity, request binder.Request) (prepared, error) {
	statement, err := binder.Bind(entity, request)
	if err == nil {
		err = c.resolveDeferred(ctx, statement)
	}
	if err != nil {
		return prepared{}, err
	}
	return prepared{planner.Rewrite(statement), statement}, nil
}

// answer runs the request on its entity's first service or, for a large total, on the V4 service.
func (c *call) answer(ctx context.Context) (*Result, error) {
	request, err := c.start(ctx)
	if err != nil {
		return nil, err
	}
	primary, err := c.prepare(ctx, c.entity, request)
	if err != nil {
		return nil, err
	}
	if !primary.Query.IsGrouped || len(catalog.ListV4Paths(c.entity)) == 0 {
		return c.execute(ctx, primary)
	}
	stored, _ := c.largeEntities.Load(c.entity.String())
	if expiry, _ := stored.(time.Time); c.now.After(expiry) {
		primary.Query.HasAlternative = true
		answered, err := c.execute(ctx, primary)
		if !errors.Is(err, errUseAlternative) {
			return answered, err
		}
		primary.Query.HasAlternative = false
		c.largeEntities.Store(c.entity.String(), c.now.Add(largeEntityDuration))
	}
	if alternative, isBetter := c.prepareV4Total(ctx, primary, request); isBetter {
		answered, err := c.execute(ctx, alternative)
		if !catalog.IsUnavailable(err) {
			return answered, err
		}
	}
	return c.execute(ctx, primary)
}

// prepareV4Total returns the total on the V4 service, under the same column names, if $apply can compute it there.
func (c *call) prepareV4Total(
	ctx context.Context,
	primary prepared,
	request binder.Request,
) (alternative prepared, isBetter bool) {
	entity := c.finder.FindV4Alternative(ctx, c.entity)
	if entity == nil {
		return alternative, false
	}
	alternative, err := c.prepare(ctx, entity, request)
	// Other notices mean that the V4 service lacks a field of a counting rule.
	if err != nil || len(alternative.Selection.Outputs) != len(primary.Selection.Outputs) ||
		!slices.Equal(alternative.Notes.Notices, primary.Notes.Notices) {
		return alternative, false
	}
	root, err := c.runner.build(alternative.Query)
	if scan, isScan := plan.GetLeaf(root).(plan.Scan); err != nil || !isScan || scan.Subtotals == nil {
		return alternative, false
	}
	for i, output := range primary.Selection.Outputs {
		alternative.Selection.Outputs[i].Name = output.Name
	}
	return alternative, true
}

func (c *call) execute(ctx context.Context, current prepared) (*Result, error) {
	var rows []value.Row
	openSink := func() (executor.EmitFunc, error) {
		rows = nil
		return func(batch []value.Row) error {
			rows = append(rows, batch...)
			return nil
		}, nil
	}
	notes := current.Notes
	exported := exporter{call: c, selection: current.Selection, notes: &notes}
	if c.sink != nil {
		openSink = func() (executor.EmitFunc, error) { return exported.open(ctx) }
	}
	outcome, err := c.runner.run(ctx, current.Query, runOptions{cache: &c.totals, isMain: true}, openSink)
	if err != nil {
		return nil, err
	}
	if outcome.IsEmpty && current.statement.HasUnverifiedID {
		return nil, errUnverifiedID
	}
	answered, err := c.newResult(ctx, current, rows, outcome, notes)
	if c.sink != nil && err == nil {
		answered.Total = exported.rowCount
	}
	return answered, err
}
