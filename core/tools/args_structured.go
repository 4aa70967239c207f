package tools

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"syrup/core/query/syntax"
)

// structuredFormats convert the JSON objects that models write for these parameters to the documented text.
// An object with a member that they do not understand is an error, so no part of it is ignored.
var structuredFormats = map[string]func(jsonValue) (string, error){
	"filter":    formatFilter,
	"sort":      func(value jsonValue) (string, error) { return joinItems(value, formatSortObject) },
	"aggregate": func(value jsonValue) (string, error) { return joinItems(value, formatAggregateObject) },
}

var (
	errFilterObject    = errors.New(`must be text, such as "status = open and amount > 100"`)
	errSortObject      = errors.New(`must be text, such as "amount desc"`)
	errAggregateObject = errors.New(`must be text, such as "count, sum(amount)"`)
)

var fieldMemberNames = []string{"field", "column", "property", "attribute"}

// jsonOperators maps the operator names of MongoDB, Prisma and similar APIs, as foldName writes them.
var jsonOperators = map[string]string{
	"=": "=", "==": "=", "eq": "=", "equal": "=", "equals": "=", "is": "=", "in": "=",
	"!=": "!=", "<>": "!=", "ne": "!=", "neq": "!=", "not": "!=", "notequals": "!=", "nin": "!=", "notin": "!=",
	">": ">", "gt": ">", "greaterthan": ">", "after": ">",
	"<": "<", "lt": "<", "lessthan": "<", "before": "<",
	">=": ">=", "ge": ">=", "gte": ">=", "from": ">=", "min": ">=", "start": ">=", "since": ">=",
	"<=": "<=", "le": "<=", "lte": "<=", "to": "<=", "max": "<=", "end": "<=", "until": "<=",
	"contains": "contains", "like": "like", "ilike": "like", "startswith": "startswith", "endswith": "endswith",
	"between": "between",
}

// formatFilter converts a filter that is text, an object, a [field, operator, value] triple, or a list of these.
func formatFilter(value jsonValue) (string, error) {
	if value.isScalar() {
		return value.text, nil
	}
	if len(value.items) == 3 && jsonOperators[foldName(value.items[1].text)] != "" {
		return formatComparison(value.items[0].text, value.items[1].text, value.items[2])
	}
	if value.kind == '[' {
		return formatConditions(value.items, "and")
	}
	field, hasField := value.findMember(fieldMemberNames...)
	operand, hasOperand := value.findMember("value", "values")
	operator, hasOperator := value.findMember("operator", "op")
	switch {
	case hasField && hasOperand && len(value.members) == 2:
		return formatComparison(field.text, "=", operand)
	case hasField && hasOperand && hasOperator && len(value.members) == 3:
		return formatComparison(field.text, operator.text, operand)
	}
	return joinConditions(value.members, "and", formatMemberCondition)
}

func formatConditions(items []jsonValue, conjunction string) (string, error) {
	return joinConditions(slices.DeleteFunc(slices.Clone(items), jsonValue.isEmpty), conjunction, formatFilter)
}

func joinConditions[T any](items []T, conjunction string, format func(T) (string, error)) (string, error) {
	conditions := make([]string, len(items))
	for i, item := range items {
		var err error
		if conditions[i], err = format(item); err != nil {
			return "", err
		}
	}
	if len(conditions) == 0 {
		return "", errFilterObject
	}
	return joinFilters(conjunction, conditions...), nil
}

// joinFilters joins filters with "and" or "or", and brackets each one in which "or" would otherwise bind wrongly.
func joinFilters(conjunction string, filters ...string) string {
	filters = slices.DeleteFunc(filters, func(filter string) bool { return filter == "" })
	for i, filter := range filters {
		if len(filters) > 1 && syntax.IsDisjunction(filter) {
			filters[i] = "(" + filter + ")"
		}
	}
	return strings.Join(filters, " "+conjunction+" ")
}

// formatMemberCondition converts "field": value, "field": {"operator": value}, and "and", "or" and "not" members.
func formatMemberCondition(member jsonMember) (string, error) {
	name, value := member.name, member.value
	switch {
	case hasName(name, "and", "or") && value.kind == '[':
		return formatConditions(value.items, foldName(name))
	case hasName(name, "not") && !value.isEmpty():
		condition, err := formatFilter(value)
		return "not (" + condition + ")", err
	case value.kind == '{':
		return joinConditions(value.members, "and", func(operation jsonMember) (string, error) {
			return formatComparison(name, operation.name, operation.value)
		})
	case !isFieldName(name):
		return "", errFilterObject
	case value.kind == 't':
		return name, nil
	case value.kind == 'f':
		return "not " + name, nil
	}
	// The value can start with its operator, as in "amount": "> 100". "In Time Ltd" is a name.
	for _, prefix := range []string{"<", ">", "=", "!=", "in ", "between ", "contains "} {
		if strings.HasPrefix(value.text, prefix) {
			return name + " " + value.text, nil
		}
	}
	return formatComparison(name, "=", value)
}

func formatComparison(field, operatorName string, operand jsonValue) (string, error) {
	operator := jsonOperators[foldName(operatorName)]
	operands := operand.items
	if operand.isScalar() {
		operands = []jsonValue{operand}
	}
	isInvalid := func(item jsonValue) bool { return item.text == "" }
	if operator == "" || !isFieldName(field) || len(operands) == 0 || slices.ContainsFunc(operands, isInvalid) {
		return "", errFilterObject
	}
	literals := make([]string, len(operands))
	for i, item := range operands {
		literals[i] = item.text
		if item.kind == '"' {
			literals[i] = syntax.Quote(item.text)
		}
	}
	switch {
	case operator == "between" && len(literals) == 2:
		return field + " between " + literals[0] + " and " + literals[1], nil
	case operator != "between" && len(literals) == 1:
		return field + " " + operator + " " + literals[0], nil
	case operator == "=":
		return field + " in (" + strings.Join(literals, ", ") + ")", nil
	case operator == "!=":
		return field + " not in (" + strings.Join(literals, ", ") + ")", nil
	}
	return "", errFilterObject
}

// isFieldName accepts names, paths and function calls such as year(date).
func isFieldName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-/.()", r)
	})
}

// parseSortDirection returns "asc", "desc", or "" if text is not a direction.
func parseSortDirection(text string) string {
	switch strings.ToLower(text) {
	case "asc", "ascending", "aufsteigend", "1":
		return "asc"
	case "desc", "descending", "absteigend", "-1":
		return "desc"
	}
	return ""
}

// formatSortObject converts {"field": "amount", "order": "desc"}, {"amount": "desc"} and {"amount": -1}.
func formatSortObject(object jsonValue) (string, error) {
	field, hasField := object.findMember(fieldMemberNames...)
	direction, hasDirection := object.findMember("order", "direction", "dir")
	keys := object.members
	switch {
	case hasField && len(keys) == 1 && isFieldName(field.text):
		return field.text, nil
	case hasField && hasDirection && len(keys) == 2:
		keys = []jsonMember{{field.text, direction}}
	}
	texts := make([]string, len(keys))
	for i, key := range keys {
		direction := parseSortDirection(key.value.text)
		if direction == "" || !isFieldName(key.name) {
			return "", errSortObject
		}
		texts[i] = key.name + " " + direction
	}
	return strings.Join(texts, ", "), nil
}

// formatAggregateObject converts {"function": "sum", "field": "amount"}, {"sum": "amount"} and {"amount": "sum"}.
func formatAggregateObject(object jsonValue) (string, error) {
	field, hasField := object.findMember(fieldMemberNames...)
	function, hasFunction := object.findMember("function", "type", "op", "operation", "operator")
	calls := object.members
	if hasField && hasFunction && len(calls) == 2 {
		calls = []jsonMember{{function.text, field}}
	}
	texts := make([]string, len(calls))
	for i, call := range calls {
		function, argument := strings.TrimLeft(call.name, "$_"), strings.TrimPrefix(call.value.text, "$")
		if !syntax.IsAggregateName(function) {
			function, argument = argument, function
		}
		switch {
		case hasName(function, "count") && (argument == "*" || call.value.kind == 't' || argument == "1"):
			texts[i] = "count"
		case syntax.IsAggregateName(function) && isFieldName(argument):
			texts[i] = function + "(" + argument + ")"
		default:
			return "", errAggregateObject
		}
	}
	return strings.Join(texts, ", "), nil
}
