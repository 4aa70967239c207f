package executor

import (
	"context"
	"slices"
	"strconv"

	"syrup/core/query/plan"
	"syrup/core/value"
)

// openGroups returns the operator of a node that computes all its groups at once, through the cache.
func (x *execution) openGroups(
	ctx context.Context,
	node plan.Node,
	keys []plan.Expr,
	calls []plan.Call,
	compute func() ([]value.Row, error),
) operator {
	x.isGrouped = true
	return operator{extendLayout(newLayout(keys), calls), func(emit EmitFunc) error {
		groups, err := x.loadCached(ctx, node, compute)
		if err != nil {
			return err
		}
		x.outcome.IsEmpty = len(groups) == 0
		isCount := func(call plan.Call) bool { return call.Function == plan.Count || call.Function == plan.Distinct }
		if x.outcome.IsEmpty && len(keys) == 0 &&
			!slices.ContainsFunc(calls, func(call plan.Call) bool { return !isCount(call) }) {
			groups = []value.Row{{Values: slices.Repeat([]string{"0"}, len(calls))}}
		}
		return emit(groups)
	}}
}

// accumulator holds one call's state for one group.
type accumulator struct {
	sum     value.Number
	count   int
	extreme string
	seen    map[string]struct{}
}

type group struct {
	keys         []string
	accumulators []accumulator
}

type accumulateFunc func(*accumulator, value.Row)

// aggregate returns a row for each group that has input rows, in the order of their first rows.
func (x *execution) aggregate(ctx context.Context, node plan.Aggregate) ([]value.Row, error) {
	input, err := x.open(ctx, node.Input)
	if err != nil {
		return nil, err
	}
	calls := node.Calls
	if node.Partials != nil {
		calls = node.Partials
	}
	compiler := x.newCompiler(ctx, input.layout)
	getKeys := compiler.compileAll(node.Keys)
	accumulate := make([]accumulateFunc, len(calls))
	for i, call := range calls {
		accumulate[i] = compiler.compileCall(call)
	}
	if x.evaluationErr != nil {
		return nil, x.evaluationErr
	}
	var groups []*group
	groupsByKey, keys := map[string]*group{}, make([]string, len(getKeys))
	var encodedKey []byte
	err = input.run(func(rows []value.Row) error {
		for _, row := range rows {
			encodedKey = encodedKey[:0]
			for i, getKey := range getKeys {
				keys[i] = getKey(row)
				encodedKey = append(append(strconv.AppendInt(encodedKey, int64(len(keys[i])), 10), ':'), keys[i]...)
			}
			target := groupsByKey[string(encodedKey)]
			if target == nil {
				target = &group{keys: slices.Clone(keys), accumulators: make([]accumulator, len(calls))}
				groupsByKey[string(encodedKey)], groups = target, append(groups, target)
			}
			for i, add := range accumulate {
				add(&target.accumulators[i], row)
			}
		}
		return x.evaluationErr
	})
	if err != nil {
		return nil, err
	}
	rows := make([]value.Row, len(groups))
	for groupIndex, current := range groups {
		values := append(make([]string, 0, len(keys)+len(calls)), current.keys...)
		for i, call := range calls {
			values = append(values, current.accumulators[i].getResult(call.Function))
		}
		rows[groupIndex].Values = values
	}
	return rows, nil
}

func (c compiler) compileCall(call plan.Call) accumulateFunc {
	accumulate := c.compileUnconditionalCall(call)
	if plan.IsTrue(call.Where) {
		return accumulate
	}
	matches := c.compilePredicate(call.Where)
	return func(state *accumulator, row value.Row) {
		if matches(row) {
			accumulate(state, row)
		}
	}
}

func (c compiler) compileUnconditionalCall(call plan.Call) accumulateFunc {
	if call.Value == nil {
		return func(state *accumulator, _ value.Row) { state.count++ }
	}
	if call.Function == plan.Sum {
		getNumber := c.compileSignedNumber(call)
		var number value.Number
		return func(state *accumulator, row value.Row) {
			if getNumber(row, &number) {
				value.Calculate(&state.sum, &state.sum, '+', &number)
			}
		}
	}
	getValue, kind := c.compileValue(call.Value), call.Value.Kind()
	if call.NegateWhen != nil {
		getValue = c.compileValue(plan.NewIf(call.NegateWhen, plan.NewNegative(call.Value), call.Value))
	}
	return func(state *accumulator, row value.Row) {
		text := getValue(row)
		if text == "" {
			return
		}
		switch call.Function {
		case plan.Distinct:
			if state.seen == nil {
				state.seen = map[string]struct{}{}
			}
			state.seen[text] = struct{}{}
		case plan.Min, plan.Max:
			order := kind.Compare(text, state.extreme)
			isBetter := state.extreme == "" || order != 0 && (order < 0) == (call.Function == plan.Min)
			if isBetter && plan.IsComparable(kind, text) {
				state.extreme = text
			}
		default:
			state.count++
		}
	}
}

func (c compiler) compileSignedNumber(call plan.Call) numberFunc {
	getNumber := c.compileNumber(call.Value)
	if call.NegateWhen == nil {
		return getNumber
	}
	isNegated := c.compilePredicate(call.NegateWhen)
	return func(row value.Row, result *value.Number) bool {
		hasValue := getNumber(row, result)
		if hasValue && isNegated(row) {
			result.Neg(result)
		}
		return hasValue
	}
}

// getResult returns a sum with the most decimal places of its values. A sum of no values is 0.
func (a *accumulator) getResult(function plan.Function) string {
	switch function {
	case plan.Sum:
		return value.FormatNumber(&a.sum)
	case plan.Count:
		return strconv.Itoa(a.count)
	case plan.Distinct:
		return strconv.Itoa(len(a.seen))
	}
	return a.extreme
}

func (x *execution) newWindows(node plan.Windows, input operator, compiler compiler) operator {
	getKeys, accumulate := make([]valueFunc, len(node.Windows)), make([]accumulateFunc, len(node.Windows))
	for i, window := range node.Windows {
		getKeys[i] = compiler.compileKey(window.PartitionBy)
		accumulate[i] = compiler.compileCall(plan.Call{Function: window.Function, Value: window.Value})
	}
	// The input is one batch that holds all groups.
	return x.mapBatches(input, extendLayout(input.layout, node.Windows), func(rows []value.Row) ([]value.Row, error) {
		extended := make([]value.Row, len(rows))
		for i, row := range rows {
			extended[i].Values = append(make([]string, 0, len(row.Values)+len(node.Windows)), row.Values...)
		}
		for windowIndex, window := range node.Windows {
			states, results := map[string]*accumulator{}, map[string]string{}
			for _, row := range rows {
				key := getKeys[windowIndex](row)
				if states[key] == nil {
					states[key] = &accumulator{}
				}
				accumulate[windowIndex](states[key], row)
			}
			for key, state := range states {
				results[key] = state.getResult(window.Function)
			}
			for i, row := range rows {
				extended[i].Values = append(extended[i].Values, results[getKeys[windowIndex](row)])
			}
		}
		return extended, nil
	})
}
