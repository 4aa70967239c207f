package syntax

import (
	"errors"
	"slices"

	"syrup/core/query/queryerr"
)

// Arguments are the text arguments of a query.
type Arguments struct {
	Filter, Fields, Expand, GroupBy, Aggregate, Sort string
}

// Query is the parsed form of Arguments.
type Query struct {
	// Conditions must all be true.
	Conditions                               []Condition
	Fields, Expand, GroupBy, Aggregate, Sort []Item
}

// ParseQuery parses all arguments. An error starts with the name of its argument.
func ParseQuery(arguments Arguments) (query Query, err error) {
	if arguments.Filter != "" {
		condition, err := ParseFilter(arguments.Filter)
		if typed, isTyped := errors.AsType[*queryerr.Error](err); isTyped && typed.Fix == "" {
			typed.Fix = "Example: status = open and date in last year and name contains 'A and B'"
		}
		if err != nil {
			return Query{}, queryerr.AddPrefix("filter", err)
		}
		query.Conditions = slices.Clone(condition.ListConjuncts())
	}
	for _, list := range []struct {
		name, text string
		items      *[]Item
	}{
		{"fields", arguments.Fields, &query.Fields},
		{"expand", arguments.Expand, &query.Expand},
		{"groupBy", arguments.GroupBy, &query.GroupBy},
		{"aggregate", arguments.Aggregate, &query.Aggregate},
		{"sort", arguments.Sort, &query.Sort},
	} {
		if list.text == "" {
			continue
		}
		if *list.items, err = ParseList(list.text); err != nil {
			return Query{}, queryerr.AddPrefix(list.name, err)
		}
	}
	for i, item := range query.Aggregate {
		query.Aggregate[i].Term = convertAggregatePhrase(item.Term)
	}
	for i, item := range query.GroupBy {
		query.GroupBy[i].Term = convertGroupPhrase(item.Term)
	}
	return query, nil
}
