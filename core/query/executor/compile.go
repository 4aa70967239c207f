package executor

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/currency"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

type (
	valueFunc     func(value.Row) string
	predicateFunc func(value.Row) bool
	// numberFunc stores the value in result, and reports false if it is empty.
	numberFunc func(row value.Row, result *value.Number) bool
)

// compiler turns expressions into functions over rows of one layout. An expression that the layout provides is read,
// and any other is computed from its operands. The functions are not safe for concurrent use.
type compiler struct {
	*execution
	layout *layout
	// convert calls the Converter with the context of the call.
	convert func(amount *value.Number, from, to, date string) (string, error)
}

func (x *execution) newCompiler(ctx context.Context, input *layout) compiler {
	convert := func(amount *value.Number, from, to, date string) (string, error) {
		return x.Converter.Convert(ctx, amount, from, to, date)
	}
	return compiler{x, input, convert}
}

func (c compiler) fail(err error) {
	if c.evaluationErr == nil {
		c.evaluationErr = err
	}
}

func (c compiler) compileAll(expressions []plan.Expr) []valueFunc {
	functions := make([]valueFunc, len(expressions))
	for i, expression := range expressions {
		functions[i] = c.compileValue(expression)
	}
	return functions
}

// compileKey returns the function that joins the values of expressions to one map key.
func (c compiler) compileKey(expressions []plan.Expr) valueFunc {
	functions := c.compileAll(expressions)
	if len(functions) == 1 {
		return functions[0]
	}
	parts := make([]string, len(functions))
	return func(row value.Row) string {
		for i, function := range functions {
			parts[i] = function(row)
		}
		return strings.Join(parts, value.KeySeparator)
	}
}

func (c compiler) compileValue(expression plan.Expr) valueFunc {
	if index, isProvided := c.layout.indexes[expression.String()]; isProvided {
		return func(row value.Row) string { return row.Values[index] }
	}
	switch e := expression.(type) {
	case plan.Literal:
		return func(value.Row) string { return e.Value }
	case plan.Coalesce:
		return c.compileCoalesce(e)
	case plan.Case:
		return c.compileCase(e)
	case plan.Bucket:
		return compileBucket(e, c.compileValue(e.Date))
	case plan.Shift:
		return compileShift(e, c.compileValue(e.Date))
	case plan.Arithmetic, plan.Round, plan.Convert:
		compute := c.compileNumber(e)
		var number value.Number
		return func(row value.Row) string {
			if !compute(row, &number) {
				return ""
			}
			return value.FormatNumber(&number)
		}
	}
	c.fail(queryerr.New(queryerr.Unsupported, "%.80s cannot be computed at this level.", expression).
		WithFix("Use fields of the entity's own rows."))
	return func(value.Row) string { return "" }
}

func (c compiler) compileCoalesce(coalesce plan.Coalesce) valueFunc {
	functions := c.compileAll(coalesce.Values)
	return func(row value.Row) string {
		for _, function := range functions {
			if text := function(row); text != "" {
				return text
			}
		}
		return ""
	}
}

func (c compiler) compileCase(expression plan.Case) valueFunc {
	conditions, results := make([]predicateFunc, len(expression.Branches)), make([]valueFunc, len(expression.Branches))
	for i, branch := range expression.Branches {
		conditions[i], results[i] = c.compilePredicate(branch.When), c.compileValue(branch.Then)
	}
	return func(row value.Row) string {
		var texts []string
		for i, matches := range conditions {
			if !matches(row) {
				continue
			}
			if !expression.JoinsAll {
				return results[i](row)
			}
			texts = append(texts, results[i](row))
		}
		return strings.Join(texts, expression.Separator)
	}
}

func compileBucket(bucket plan.Bucket, getDate valueFunc) valueFunc {
	isTimestamp := bucket.Date.Kind() == value.Timestamp
	return func(row value.Row) string {
		date := getDate(row)
		if isTimestamp && date != "" {
			instant, _ := value.ParseInstant(date)
			date = instant.In(bucket.Location).Format(time.DateOnly)
		}
		return formatBucket(bucket.Unit, date)
	}
}

// formatBucket returns the label of the period that contains date. Labels sort in time order.
func formatBucket(unit, date string) string {
	if len(date) < len(time.DateOnly) {
		return ""
	}
	switch unit {
	case "year":
		return date[:len("2006")]
	case "quarter":
		month, _ := strconv.Atoi(date[len("2006-"):len("2006-01")])
		return date[:len("2006")] + "-Q" + strconv.Itoa((month+2)/3)
	case "month":
		return date[:len("2006-01")]
	case "week":
		day, _ := value.ParseInstant(date[:len(time.DateOnly)])
		year, week := day.ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	}
	return date[:len(time.DateOnly)]
}

func compileShift(shift plan.Shift, getDate valueFunc) valueFunc {
	return func(row value.Row) string {
		date := getDate(row)
		instant, isValid := value.ParseInstant(date)
		switch {
		case !isValid:
			return ""
		case len(date) == len(time.DateOnly):
			return shift.Interval.AddTo(instant, 1).Format(time.DateOnly)
		}
		return shift.Interval.AddTo(instant, 1).Format(time.RFC3339Nano)
	}
}

func (c compiler) compileNumber(expression plan.Expr) numberFunc {
	if _, isProvided := c.layout.indexes[expression.String()]; !isProvided {
		switch e := expression.(type) {
		case plan.Arithmetic:
			return c.compileArithmetic(e)
		case plan.Round:
			return c.compileRound(e)
		case plan.Convert:
			return c.compileConvert(e)
		}
	}
	getText := c.compileValue(expression)
	return func(row value.Row, result *value.Number) bool {
		text := getText(row)
		if text == "" {
			return false
		}
		isNumber := value.ParseNumber(text, result)
		if !isNumber {
			c.fail(queryerr.New(queryerr.ServiceFault, "SAP sent %.40q for %.60s, which is not a number.", text, expression).
				WithFix("Filter such rows out."))
		}
		return isNumber
	}
}

func (c compiler) compileArithmetic(arithmetic plan.Arithmetic) numberFunc {
	if arithmetic.Left.Kind().IsDate() {
		return c.compileDayCount(arithmetic)
	}
	getLeft, getRight := c.compileNumber(arithmetic.Left), c.compileNumber(arithmetic.Right)
	var left, right value.Number
	return func(row value.Row, result *value.Number) bool {
		return getLeft(row, &left) && getRight(row, &right) && value.Calculate(result, &left, arithmetic.Operator, &right)
	}
}

func (c compiler) compileDayCount(difference plan.Arithmetic) numberFunc {
	const secondsPerDay = 24 * 60 * 60
	getEnd, getStart := c.compileValue(difference.Left), c.compileValue(difference.Right)
	return func(row value.Row, result *value.Number) bool {
		end, hasEnd := value.ParseInstant(getEnd(row))
		start, hasStart := value.ParseInstant(getStart(row))
		result.SetInt64((syntax.GetDay(end).Unix() - syntax.GetDay(start).Unix()) / secondsPerDay)
		return hasEnd && hasStart
	}
}

func (c compiler) compileRound(round plan.Round) numberFunc {
	compute := c.compileNumber(round.Value)
	getTemplate := func(value.Row) string { return "" }
	if round.ScaleOf != nil {
		getTemplate = c.compileValue(round.ScaleOf)
	}
	return func(row value.Row, result *value.Number) bool {
		return compute(row, result) && value.Round(result, max(round.MinScale, value.GetScale(getTemplate(row))))
	}
}

func (c compiler) compileConvert(convert plan.Convert) numberFunc {
	getAmount, getCurrency, getDate := c.compileNumber(
		convert.Amount,
	), c.compileValue(
		convert.Currency,
	), c.compileValue(
		convert.Date,
	)
	unit, _ := currency.ParseISO(convert.Target)
	scale, _ := currency.Standard.Rounding(unit)
	return func(row value.Row, result *value.Number) bool {
		if !getAmount(row, result) {
			return false
		}
		from := getCurrency(row)
		if from == convert.Target {
			return true
		}
		if !result.IsZero() && c.evaluationErr == nil {
			source, err := c.convert(result, from, convert.Target, formatBucket("day", getDate(row)))
			if err != nil {
				c.fail(err)
				return false
			}
			c.provenance.addRateSource(source)
		}
		return value.Round(result, scale)
	}
}

// compileProjection returns the function that computes the result rows, with their children in order.
func (c compiler) compileProjection(projection plan.Projection) func([]value.Row) []value.Row {
	functions := c.compileAll(projection.Exprs)
	projectChildren := make([]func(value.Row) value.Children, len(projection.Children))
	for i, child := range projection.Children {
		projectChildren[i] = c.compileChildProjection(child)
	}
	return func(rows []value.Row) []value.Row {
		projected := make([]value.Row, len(rows))
		width := len(functions)
		values := make([]string, len(rows)*width)
		for rowIndex, row := range rows {
			target := &projected[rowIndex]
			target.Values = values[rowIndex*width:][:width:width]
			for i, function := range functions {
				target.Values[i] = function(row)
			}
			for _, project := range projectChildren {
				target.Children = append(target.Children, project(row))
			}
		}
		return projected
	}
}

// compileChildProjection sorts the children here, since V2 cannot ask for their order.
func (c compiler) compileChildProjection(projection plan.ChildProjection) func(value.Row) value.Children {
	child := c.layout.children[projection.Relationship.Name]
	c.layout = child.layout
	order, project := c.compileOrder(projection.Order), c.compileProjection(projection.Projection)
	return func(row value.Row) value.Children {
		children := row.Children[child.index]
		children.Rows = project(order.sort(children.Rows))
		return children
	}
}
