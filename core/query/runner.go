package query

import (
	"cmp"
	"context"
	"errors"

	"syrup/core/query/executor"
	"syrup/core/query/odatasource"
	"syrup/core/query/plan"
	"syrup/core/query/planner"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// errUseAlternative reports that a main query with HasAlternative would read many rows.
var errUseAlternative = errors.New("query: the read is large, and another service may compute it")

// runner runs the queries of one call, and plans a query again without a capability that the service lacks.
type runner struct {
	source    *odatasource.Source
	converter executor.Converter
	rowLimit  int
}

type runOptions struct {
	cache    *executor.Cache
	rowLimit int
	isMain   bool
}

func newRunner(source *odatasource.Source, rowLimit int) *runner {
	return &runner{source: source, rowLimit: rowLimit}
}

func (r *runner) build(query plan.Query) (plan.Node, error) {
	return planner.Build(query, r.source.GetRestrictions())
}

// Collect implements executor.Runner. A look-up has a budget of its own, so that a low row limit does not cost an
// answer its names.
func (r *runner) Collect(ctx context.Context, query plan.Query, rowLimit int) (rows []value.Row, err error) {
	const minLookupRowLimit = 1_000_000
	options := runOptions{rowLimit: cmp.Or(rowLimit, max(r.rowLimit, minLookupRowLimit))}
	_, err = r.run(ctx, query, options, func() (executor.EmitFunc, error) {
		rows = nil
		return func(batch []value.Row) error {
			rows = append(rows, batch...)
			return nil
		}, nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// run calls open before each attempt, and passes the attempt's rows to the function that it returns.
func (r *runner) run(
	ctx context.Context,
	query plan.Query,
	options runOptions,
	open func() (executor.EmitFunc, error),
) (executor.Outcome, error) {
	state := fallbackState{source: r.source, restrictions: r.source.GetRestrictions()}
	for {
		emit, err := open()
		if err != nil {
			return executor.Outcome{}, err
		}
		current := &executor.Executor{
			Source: r.source, Converter: r.converter, Cache: options.cache,
			Budget: &executor.Budget{Limit: cmp.Or(options.rowLimit, r.rowLimit)},
			Build:  func(query plan.Query) (plan.Node, error) { return planner.Build(query, state.restrictions) },
		}
		outcome, err := current.Run(ctx, query, emit)
		if err == nil {
			state.confirm()
			return outcome, nil
		}
		lacking, _ := errors.AsType[*schema.CapabilityError](err)
		if options.isMain && query.HasAlternative && lacking != nil && lacking.Capability == schema.FewRows &&
			lacking.EntityID == query.Entity.GetID() {
			return outcome, errUseAlternative
		}
		if ctx.Err() != nil || !state.selectFallback(err) {
			return outcome, state.chooseError(err)
		}
	}
}

// fallbackState is what the failed attempts of one query have shown. Each attempt withdraws a capability, so they end.
type fallbackState struct {
	source       *odatasource.Source
	restrictions schema.Restrictions
	// suspect is the capability that was withdrawn after the last refusal.
	suspect *schema.CapabilityError
	// isNullCleared is true once a request was refused without null literals too.
	isNullCleared bool
	firstRefusal  error
	hasRestarted  bool
}

// selectFallback reports whether another attempt can succeed.
func (s *fallbackState) selectFallback(err error) bool {
	if queryerr.HasCode(err, queryerr.ConcurrentChange) && !s.hasRestarted {
		s.hasRestarted = true
		return true
	}
	lacking, isLacking := errors.AsType[*schema.CapabilityError](err)
	if !isLacking {
		return false
	}
	candidates := lacking.Capability &^ s.restrictions[lacking.EntityID]
	if lacking.Evidence == schema.Suspected {
		s.firstRefusal = cmp.Or(s.firstRefusal, lacking.Err)
		// Leaving out the tests for null changes the result, so they return if the request is refused without them too.
		if s.suspect != nil && s.suspect.Capability == schema.NullLiteral && !s.isNullCleared && candidates != 0 {
			s.restrictions[s.suspect.EntityID] &^= schema.NullLiteral
			s.isNullCleared = true
		}
		if others := candidates &^ schema.NullLiteral; s.isNullCleared && others != 0 {
			candidates = others
		}
	}
	capability := candidates.GetFirst()
	if capability == 0 {
		return false
	}
	s.restrictions[lacking.EntityID] |= capability
	switch lacking.Evidence {
	case schema.Suspected:
		s.suspect = &schema.CapabilityError{EntityID: lacking.EntityID, Capability: capability}
	case schema.Proven:
		s.source.Restrict(lacking.EntityID, capability)
	case schema.Transient:
	}
	return true
}

// confirm records the last suspect after a success without it. Earlier suspects can be innocent.
func (s *fallbackState) confirm() {
	if s.suspect != nil {
		s.source.Restrict(s.suspect.EntityID, s.suspect.Capability)
	}
}

// chooseError prefers SAP's answer to the first request, if it refused the simpler ones as well.
func (s *fallbackState) chooseError(last error) error {
	if s.firstRefusal != nil && mayBeStaleModel(last) {
		return s.firstRefusal
	}
	return last
}
