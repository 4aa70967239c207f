package odatasource

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/query/schema"
	"syrup/core/tokens"
	"syrup/core/value"
)

// reportSpared tells the meter what the fields and links that $select left out would have cost.
func (s *Source) reportSpared(ctx context.Context, r *setReader, response odata.Page, rows []value.Row) {
	if len(rows) == 0 || r.isAggregated() || !meter.IsCounted(ctx) {
		return
	}
	childCounts := make([]int, len(r.scan.Children))
	for i := range childCounts {
		for _, row := range rows {
			childCounts[i] += row.Children[i].Total
		}
	}
	// The estimate runs after the reply, so it captures the counts and not the rows.
	rowCount := len(rows)
	meter.From(ctx).Spared(func() int {
		spared := rowCount * s.getSparedPerRow(r.entity, response.Members, response.URI)
		for i, child := range r.scan.Children {
			var members []string
			for _, field := range child.Fields {
				members = append(members, field.Column.Name)
			}
			spared += childCounts[i] * s.getSparedPerRow(child.Steps[len(child.Steps)-1].To, members, response.URI)
		}
		return spared
	})
}

func (s *Source) getSparedPerRow(entity *schema.Entity, received []string, uri string) int {
	const maxEntries = 1000
	key := entity.GetID() + "?" + strings.Join(received, ",")
	s.mutex.Lock()
	spared, isKnown := s.sparedTokens[key]
	s.mutex.Unlock()
	if isKnown {
		return spared
	}
	uri = cmp.Or(uri, s.services.Config().URL+entity.GetID()+"('1')")
	spared = estimateUnselectedTokens(entity.Service.Model.Version, entity.Type, received, uri)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.sparedTokens) > maxEntries {
		clear(s.sparedTokens)
	}
	s.sparedTokens[key] = spared
	return spared
}

// estimateUnselectedTokens estimates what one row at uri would cost beyond the members that were received, by writing them out with typical values.
func estimateUnselectedTokens(version odata.Version, rowType *odata.EntityType, received []string, uri string) int {
	var text strings.Builder
	for i, property := range rowType.Properties {
		if name, _, _ := strings.Cut(property.Name, "/"); !slices.Contains(received, name) {
			text.WriteString(`"` + property.Name + `":` + getTypicalValue(version, property.Kind, i) + ",")
		}
	}
	for _, navigation := range rowType.Navigations {
		if version == odata.V2 && !slices.Contains(received, navigation.Name) {
			text.WriteString(`"` + navigation.Name + `":{"__deferred":{"uri":"` + uri + "/" + navigation.Name + `"}},`)
		}
	}
	return tokens.Count(text.String())
}

// getTypicalValue fills every third field, since most of SAP's stay empty.
func getTypicalValue(version odata.Version, kind value.Kind, index int) string {
	isFilled := index%3 == 0
	switch {
	case kind == value.Boolean:
		return "false"
	case kind.IsNumber():
		return `"0.00"`
	case kind == value.GUID:
		return `"00163e30-4e2a-1ed8-8483-a08c52249f04"`
	case kind == value.String && isFilled:
		return `"1710"`
	case kind == value.String:
		return `""`
	case kind == value.Time:
		return `"PT00H00M00S"`
	case !isFilled || !kind.IsDate():
		return "null"
	case version == odata.V2:
		return `"\/Date(1704067200000)\/"`
	}
	return `"2024-01-01"`
}
