// Package query answers a request from one SAP system. It only wires the stages together:
//
//	syntax -> binder -> names -> planner -> executor -> odatasource
//
// docs/architecture.md traces one call through them.
package query

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"syrup/core/gateway"
	"syrup/core/query/catalog"
	"syrup/core/query/conversion"
	"syrup/core/query/executor"
	"syrup/core/query/lookup"
	"syrup/core/query/odatasource"
	"syrup/core/query/syntax"
	"syrup/core/rates"
	"syrup/core/result"
	"syrup/core/value"
)

// MaxTop is the largest page that a call can ask for.
const MaxTop = 1000

// Request holds the arguments of query-sap as they were given.
type Request struct {
	Entity string
	syntax.Arguments
	Compare, Currency string
	// Conditions come from the typed tools' own parameters, and apply along with Filter.
	Conditions []syntax.Condition
	// Top of 0 selects the default.
	Top, Skip int
	// RowLimit is the number of rows that the call can read.
	RowLimit int
}

// Result is the answer to a Request.
type Result = result.Result

// Sink receives an export.
type Sink interface {
	// Open starts the table. If the read starts again, Open is called again, and discards the rows so far.
	Open(layout result.Layout) error
	Write(rows []value.Row) error
}

// Engine answers requests from one system. It is safe for concurrent use.
type Engine struct {
	// Catalog is shared with the tools that only describe entities.
	Catalog *catalog.Catalog

	source    *odatasource.Source
	totals    executor.Cache
	lookups   lookup.Cache
	ratesFile conversion.File
	// largeEntities holds, by entity name, until when its totals start on the V4 service.
	largeEntities sync.Map
}

// New performs no I/O.
func New(system *gateway.System) *Engine {
	services := gateway.NewServices(system)
	engine := &Engine{Catalog: catalog.New(services), source: odatasource.New(services)}
	engine.ratesFile.Path = filepath.Join(system.Home().Config, rates.FileName)
	return engine
}

// Execute returns a page of rows, or of groups if the request asks for totals.
func (e *Engine) Execute(ctx context.Context, request Request) (*Result, error) {
	return e.newCall(request).runWithRetries(ctx, (*call).answer)
}

// Export streams all rows or groups into sink, with names beside IDs. The Result has the notices and the row count.
func (e *Engine) Export(ctx context.Context, request Request, sink Sink) (*Result, error) {
	current := e.newCall(request)
	current.sink = sink
	return current.runWithRetries(ctx, (*call).answer)
}

// Explain returns the plan of a request and the first requests that it would send. It reads no rows.
func (e *Engine) Explain(ctx context.Context, request Request) (explanation string, err error) {
	_, err = e.newCall(request).runWithRetries(ctx, func(c *call, ctx context.Context) (_ *Result, err error) {
		explanation, err = c.explain(ctx)
		return nil, err
	})
	return explanation, err
}

func (e *Engine) newCall(request Request) *call {
	return &call{Engine: e, request: request, now: time.Now()}
}
