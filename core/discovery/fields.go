package discovery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"syrup/core/query/binder"
	"syrup/core/query/catalog"
	"syrup/core/query/schema"
	"syrup/core/result"
	"syrup/core/textmatch"
	"syrup/core/value"
)

// Fields is what an entity offers to a call.
type Fields struct {
	// Overview has the names alone, by role.
	Overview []result.List
	// Details has a row for each parameter, field and navigation that matches the search.
	Details *result.Result
}

// ListFields describes an entity. search narrows the details by name, label or glossary word.
func ListFields(ctx context.Context, services *catalog.Catalog, name, search string) (Fields, error) {
	finder, err := services.NewFinder(ctx)
	if err != nil {
		return Fields{}, err
	}
	name, _ = binder.SplitState(finder.Schema.Glossary, name)
	entity, err := finder.Find(ctx, name)
	if err != nil {
		return Fields{}, err
	}
	// The caller may be looking for a field that was added today.
	if finder.HasModelChanged(ctx, entity) {
		return ListFields(ctx, services, name, search)
	}
	defaults := entity.GetDefaultColumns()
	others := slices.DeleteFunc(entity.ListColumns(), func(column *schema.Column) bool {
		return slices.ContainsFunc(
			defaults,
			func(other *schema.Column) bool { return other.Equal(column) && other.Title == column.Title },
		)
	})
	return Fields{
		Overview: newOverview(entity, defaults, others),
		Details:  newDetails(entity, defaults, others, search),
	}, nil
}

func listParameters(entity *schema.Entity) (parameters []*schema.Column) {
	if view := entity.View; view != nil {
		for _, name := range view.Parameters.Keys {
			parameters = append(parameters, entity.NewColumn(view.Parameters.Property(name)))
		}
	}
	return parameters
}

func newOverview(entity *schema.Entity, defaults, others []*schema.Column) []result.List {
	var navigations []string
	for _, navigation := range entity.Type.Navigations {
		navigations = append(navigations, navigation.Name)
	}
	if len(entity.Entry.Flow) > 0 {
		navigations = append(navigations, binder.FlowName)
	}
	return []result.List{
		{Title: "Default fields", Items: schema.ListTitles(defaults)},
		{Title: "Parameters to give in filter", Items: schema.ListTitles(listParameters(entity))},
		{Title: "Needs a filter on", Items: entity.Set.Required},
		{Title: "Other fields", Items: schema.ListTitles(others)},
		{Title: "Navigations, for expand", Items: navigations},
		{Title: "States, for filter", Items: entity.Entry.ListStateNames()},
		{Title: "Related, for has in filter", Items: slices.Sorted(maps.Keys(entity.Entry.Relations))},
	}
}

func newDetails(entity *schema.Entity, defaults, others []*schema.Column, search string) *result.Result {
	details := &result.Result{
		Layout:    result.NewTextLayout("name", "role", "label", "type", "codes"),
		Condition: search + ". Leave out q to see all names.", Continuation: "narrow q",
	}
	words, meant := textmatch.SplitSearchWords(search), entity.Find(search)
	if len(words) == 0 && search != "" {
		words = []string{strings.ToLower(search)}
	}
	parameters := listParameters(entity)
	columns := slices.Concat(parameters, defaults, others)
	if meant != nil && !schema.ContainsColumn(columns, meant) {
		columns = append(columns, meant.WithTitle(meant.GetPath()))
	}
	const exactMatchScore = 1000
	for _, column := range textmatch.SelectBest(columns, len(columns), func(column *schema.Column) int {
		if search == "" || meant != nil && meant.Equal(column) {
			return exactMatchScore
		}
		return max(column.MatchWords(words).SharedCount, textmatch.CountMatches(words, column.Title+" "+column.Label))
	}) {
		role := "field"
		if slices.Contains(parameters, column) {
			role = "parameter"
		} else if schema.ContainsColumn(defaults, column) {
			role = "default"
		}
		codes := strings.Join(append(column.GetCodes().ListMeanings(), column.Members...), "; ")
		details.AddRow(column.Title, role, column.Label, describeType(column), codes)
	}
	for _, navigation := range entity.Type.Navigations {
		cardinality := "one"
		if navigation.Many {
			cardinality = "many"
		}
		if search == "" || textmatch.CountMatches(words, navigation.Name) > 0 {
			details.AddRow(navigation.Name, "navigation", "", cardinality, "")
		}
	}
	return details
}

func describeType(column *schema.Column) string {
	switch units := column.GetUnits(); {
	case units != nil:
		return fmt.Sprint(column.Kind, " in ", strings.Join(schema.ListTitles(units), " and "))
	case column.Kind == value.String && column.MaxLength > 0:
		return fmt.Sprint(column.Kind, " ", column.MaxLength)
	}
	return column.Kind.String()
}
