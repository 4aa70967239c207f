package binder

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
)

// rewriteInformalTest replaces a test whose literal reading no user means by the one that is meant, and echoes that.
// These rewrites depend on the type of the field, which the parser does not know.
func (s scope) rewriteInformalTest(condition syntax.Condition) (syntax.Condition, error) {
	if s.isGlossary || !condition.Term.IsField() || len(condition.Values) == 0 {
		return condition, nil
	}
	if role := s.findPartnerRole(condition); role != "" {
		s.echo(condition.Term.Name+" "+condition.Values[0], role+" is not empty")
		isEmpty := syntax.NewComparison(role, syntax.Empty)
		return syntax.Condition{Operator: syntax.Not, Operands: []syntax.Condition{isEmpty}}, nil
	}
	column := s.entity.FindDeclared(condition.Term.Name)
	switch {
	case column == nil:
	case column.Kind.IsDate():
		return s.rewriteDateTest(condition), nil
	case strings.HasSuffix(column.Name, "Country") && condition.Operator == syntax.Equal:
		condition.Values = slices.Clone(condition.Values)
		for i, given := range condition.Values {
			// SAP stores the two-letter ISO code in a field of three characters.
			region, err := language.ParseRegion(given)
			if err == nil && region.IsCountry() && strings.EqualFold(region.ISO3(), given) {
				s.echo(given, region.String())
				condition.Values[i] = region.String()
			}
		}
	case strings.HasSuffix(column.Name, "Region") && slices.ContainsFunc(condition.Values, isWorldRegion):
		return condition, queryerr.New(queryerr.InvalidValue, "filter: a region in SAP is a state or province.").
			WithFix("List the countries, as in country in (DE, FR, GB); groupBy=country shows those in use.")
	}
	return condition, nil
}

// findPartnerRole returns the field of a business partner that "type = customer" or "type = supplier" tests, or "".
func (s scope) findPartnerRole(condition syntax.Condition) string {
	isTypeTest := slices.Contains([]string{"type", "role", "category"}, strings.ToLower(condition.Term.Name))
	if !isTypeTest || condition.Operator != syntax.Equal || len(condition.Values) != 1 ||
		s.entity.FindExact("BusinessPartnerCategory") == nil {
		return ""
	}
	switch strings.ToLower(condition.Values[0]) {
	case "customer", "kunde":
		return "Customer"
	case "supplier", "vendor", "lieferant":
		return "Supplier"
	}
	return ""
}

func isWorldRegion(name string) bool {
	regions := []string{"europe", "europa", "emea", "asia", "asien", "apac", "africa", "americas", "north america"}
	return slices.Contains(regions, strings.ToLower(name))
}

func (s scope) rewriteDateTest(condition syntax.Condition) syntax.Condition {
	given := condition.Values[0]
	switch {
	case condition.Operator == syntax.Greater && syntax.IsRollingPeriod(given):
		s.echo("> "+given, "in "+given)
		condition.Operator = syntax.Equal
	case condition.Operator == syntax.StartsWith:
		// SQL's LIKE '2026-03%'. A shorter prefix, such as 2026-1, would match several months.
		if prefix := strings.TrimSuffix(given, "-"); len(prefix) == len("2006") || len(prefix) == len("2006-01") {
			condition.Operator, condition.Values = syntax.Equal, []string{prefix}
		}
	case condition.Operator == syntax.Equal && len(condition.Values) == 2:
		first, isFirstDay := s.parseDay(given)
		last, isLastDay := s.parseDay(condition.Values[1])
		if isFirstDay && isLastDay && first.End.Before(last.Start) {
			s.echo("two dates", syntax.Period{Start: first.Start, End: last.End}.String()+" (for two single days, use or)")
			return syntax.NewRange(condition, given, condition.Values[1])
		}
	}
	return condition
}

func (s scope) parseDay(text string) (period syntax.Period, isDay bool) {
	period, err := syntax.ParsePeriod(text, s.Now)
	return period, err == nil && period == syntax.Day.GetPeriod(period.Start)
}

// combinePeriodParts gives "month = 11" and "quarter = 2" the year of a "year = 2026" among the same conditions.
func (s scope) combinePeriodParts(conditions []syntax.Condition) []syntax.Condition {
	yearIndex := slices.IndexFunc(conditions, func(condition syntax.Condition) bool {
		return s.getTestedUnit(condition) == "year" && len(condition.Values[0]) == len("2006")
	})
	if yearIndex < 0 {
		return conditions
	}
	year := conditions[yearIndex].Values[0]
	conditions = slices.Clone(conditions)
	for i, condition := range conditions {
		unit := s.getTestedUnit(condition)
		if unit != "month" && unit != "quarter" {
			continue
		}
		given := condition.Values[0]
		number, err := strconv.Atoi(strings.TrimLeft(given, "Qq"))
		switch month := syntax.ParseMonth(given); {
		case unit == "month" && month != 0:
			conditions[i].Values = []string{fmt.Sprintf("%s-%02d", year, month)}
		case unit == "month" && err == nil && len(given) <= 2 && given[0] <= '9':
			conditions[i].Values = []string{fmt.Sprintf("%s-%02d", year, number)}
		case unit == "quarter" && err == nil && number <= 4:
			conditions[i].Values = []string{fmt.Sprintf("%s-Q%d", year, number)}
		}
	}
	return conditions
}

// getTestedUnit returns the calendar unit of a date that condition compares with one value, or "".
func (s scope) getTestedUnit(condition syntax.Condition) string {
	switch term := condition.Term; {
	case condition.Operator != syntax.Equal || len(condition.Values) != 1:
		return ""
	case term.IsField() && s.entity.FindDeclared(term.Name) == nil:
		return syntax.GetCalendarUnitName(term.Name)
	default:
		return term.Function
	}
}
