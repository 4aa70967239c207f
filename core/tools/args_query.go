package tools

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/syntax"
	"syrup/core/tokens"
)

// rewrittenKey is the entry of Args that lists the rewritten arguments. No parameter can have this name.
const rewrittenKey = "(rewritten)"

var errReadOnly = errors.New(
	"Syrup only reads SAP data. Tell the user that it cannot create, change or delete anything.",
)

func isWriteVerb(word string) bool {
	return hasName(word, "create", "insert", "update", "change", "delete", "remove", "drop", "post", "release", "approve")
}

// isQuery reports whether the tool takes the parameters of query-sap.
func (t Tool) isQuery() bool {
	_, hasGroupBy := t.findParam("groupBy")
	return hasGroupBy
}

// isPlaceholder reports whether text is what models write for a parameter of a query tool that they do not need.
func isPlaceholder(param, text string) bool {
	switch strings.ToLower(text) {
	case "none", "undefined", "n/a":
		return param != "nameContains"
	case "*", "%":
		return param != "fields" && param != "expand" && param != "top"
	case "all", "true", "1=1", "1 = 1":
		return param == "filter"
	}
	return false
}

func (r *argumentReader) markRewritten(names ...string) {
	r.args[rewrittenKey] += strings.Join(names, " ") + " "
}

// DescribeRewrites returns the notice that echoes the arguments whose form was changed, or nil if there are none.
func (a Args) DescribeRewrites() []string {
	var pairs []string
	for _, name := range slices.Compact(slices.Sorted(strings.FieldsSeq(a[rewrittenKey]))) {
		if a[name] != "" {
			pairs = append(pairs, fmt.Sprintf("%s=%q", name, tokens.Clip(a[name], 40)))
		}
	}
	if pairs == nil {
		return nil
	}
	return []string{"Called as: " + strings.Join(pairs, " ")}
}

// rewriteQuery moves each part of a query that arrived under another name to its parameter.
func (r *argumentReader) rewriteQuery() error {
	for _, name := range []string{"entity", "filter"} {
		if err := r.splitStatement(name); err != nil {
			return err
		}
	}
	// A sort direction needs its key, which a later argument can set.
	slices.SortStableFunc(r.undeclared, func(a, b jsonMember) int {
		return cmp.Compare(len(getSortDirection(a)), len(getSortDirection(b)))
	})
	for _, member := range r.undeclared {
		if err := r.readUndeclared(member); err != nil {
			return err
		}
	}
	r.moveAggregatesFromFields()
	if err := r.rewriteEntity(); err != nil {
		return err
	}
	if _, isSet := r.args["nameContains"]; isSet {
		r.args["nameContains"] = strings.Trim(r.args["nameContains"], "%* ")
	}
	if parseSortDirection(r.args["sort"]) != "" && r.args["aggregate"] != "" && len(r.args["sort"]) > 2 {
		r.args["sort"] = syntax.SplitList(r.args["aggregate"])[0] + " " + r.args["sort"]
		r.markRewritten("sort")
	}
	return nil
}

// splitStatement distributes the clauses of an SQL statement in the argument name to their parameters.
func (r *argumentReader) splitStatement(name string) error {
	text := r.args[name]
	if verb, rest, _ := strings.Cut(strings.ToLower(text), " "); name == "entity" && isWriteVerb(verb) &&
		(hasName(verb, "create", "update", "delete") && rest != "" ||
			strings.HasPrefix(rest, "into ") || strings.HasPrefix(rest, "from ") || strings.Contains(rest, " set ")) {
		return errReadOnly
	}
	clauses, isStatement, err := syntax.SplitStatement(text, name == "filter")
	if err != nil || !isStatement {
		return err
	}
	if _, takesEntity := r.tool.findParam("entity"); clauses.From != "" && !takesEntity {
		return fmt.Errorf("%s has a fixed entity. Call query-sap with this statement as entity.", r.tool.Name)
	}
	delete(r.args, name)
	r.addFilter(joinFilters("and", clauses.Where, clauses.Having))
	for _, clause := range [][2]string{
		{"entity", clauses.From}, {"fields", clauses.Select}, {"groupBy", clauses.GroupBy},
		{"sort", clauses.OrderBy}, {"top", clauses.Limit}, {"skip", clauses.Offset},
	} {
		if clause[1] == "" {
			continue
		}
		r.markRewritten(clause[0])
		if err := r.setArgument(clause[0], clause[1]); err != nil {
			return err
		}
	}
	return nil
}

func (r *argumentReader) addFilter(filter string) {
	if filter != "" {
		r.args["filter"] = joinFilters("and", r.args["filter"], filter)
		r.markRewritten("filter")
	}
}

// fieldArguments are the names that are read as a condition if they arrive as an argument. Any other name could also be
// an option, such as language, format or page, and so is an error.
var fieldArguments = []string{
	"status", "overdue", "blocked", "paid", "customer", "soldToParty", "supplier", "vendor", "material", "product",
	"materialGroup", "plant", "country", "city", "companyCode", "costCenter", "account", "salesOrganization", "date",
	"year", "quarter", "month", "fiscalYear", "order", "salesOrder", "purchaseOrder", "invoice", "id", "name",
}

// boundArguments maps the names that models use for one end of a range to its field and operator.
var boundArguments = map[string][2]string{
	"startdate": {"date", ">="}, "datefrom": {"date", ">="}, "fromdate": {"date", ">="}, "since": {"date", ">="},
	"enddate": {"date", "<="}, "dateto": {"date", "<="}, "todate": {"date", "<="}, "until": {"date", "<="},
	"minamount": {"amount", ">="}, "maxamount": {"amount", "<="},
}

func getSortDirection(member jsonMember) string {
	if member.value.kind != '"' || len(member.value.text) < len("asc") ||
		!hasName(member.name, "order", "direction", "sortOrder", "sortDirection", "orderDirection") {
		return ""
	}
	return parseSortDirection(member.value.text)
}

func (r *argumentReader) readUndeclared(member jsonMember) error {
	name, value := member.name, member.value
	direction := getSortDirection(member)
	bound, isBound := boundArguments[foldName(name)]
	switch {
	case hasName(name, "action"):
		return errReadOnly
	case hasName(name, "query", "sql") && hasName(strings.Fields(value.text + " .")[0], "select"):
		r.args["sql"] = value.text
		return r.splitStatement("sql")
	case hasName(name, "count") && value.kind == 'f':
		return nil
	case hasName(name, "count") && value.kind == 't' && r.args["aggregate"] == "":
		r.markRewritten("aggregate")
		return r.setArgument("aggregate", "count")
	case direction != "" && r.isSortDirectionOpen():
		r.markRewritten("sort")
		r.args["sort"] = strings.TrimSpace(r.args["sort"] + " " + direction)
		return nil
	case isBound:
		return r.addCondition(formatComparison(bound[0], bound[1], value))
	case hasName(name, "having"):
		return r.addCondition(formatFilter(value))
	case direction == "" && hasName(trimKeySuffix(name), fieldArguments...):
		// A model that fills in every argument sends false for a state that is irrelevant, too.
		if value.kind != 'f' {
			return r.addCondition(formatMemberCondition(jsonMember{trimKeySuffix(name), value}))
		}
	}
	return r.newUnknownArgumentError(member)
}

// isSortDirectionOpen reports whether a separate direction has exactly one key to which it can apply.
func (r *argumentReader) isSortDirectionOpen() bool {
	words := strings.Fields(r.args["sort"])
	if len(words) == 0 {
		return r.args["aggregate"] != ""
	}
	return len(syntax.SplitList(r.args["sort"])) == 1 && words[0][0] != '-' &&
		parseSortDirection(words[len(words)-1]) == ""
}

// trimKeySuffix turns customer_name and orderId into the field that takes both a name and a number.
func trimKeySuffix(name string) string {
	for _, suffix := range []string{"id", "name", "number"} {
		if length := len(name) - len(suffix); length > 0 && strings.EqualFold(name[length:], suffix) &&
			hasName(name[:length], fieldArguments...) {
			return strings.TrimRight(name[:length], "_- ")
		}
	}
	return name
}

func (r *argumentReader) addCondition(condition string, err error) error {
	if err != nil {
		return fmt.Errorf("filter %w.", err)
	}
	r.addFilter(condition)
	return nil
}

func (r *argumentReader) newUnknownArgumentError(member jsonMember) error {
	const maxFieldNameLength = 40
	fix := ""
	if hasName(member.name, "entity") {
		fix = " For another entity, call query-sap."
	} else if condition, err := formatMemberCondition(member); err == nil && len(member.name) <= maxFieldNameLength {
		fix = fmt.Sprintf(" If it is a field, write filter=%s.", shown(condition))
	}
	return fmt.Errorf("Unknown argument %s.%s %s", shown(member.name), fix, r.tool.formatUsage())
}

// moveAggregatesFromFields reads fields as the select list of an SQL query: its aggregates become aggregate, and the
// other items groupBy. A list that does not have this shape is left for the binder to reject.
func (r *argumentReader) moveAggregatesFromFields() {
	aggregates := syntax.SplitList(r.args["aggregate"])
	groups := syntax.SplitList(r.args["groupBy"])
	var fields []string
	hasSelectList := false
	for _, field := range syntax.SplitList(r.args["fields"]) {
		item, isAggregate := syntax.ParseAggregate(field)
		hasSelectList = hasSelectList || isAggregate
		if !isAggregate {
			fields = append(fields, field)
		} else if !slices.ContainsFunc(aggregates, func(other string) bool { return isSameAggregate(item, other) }) {
			aggregates = append(aggregates, field)
		}
	}
	if r.args["fields"] == "" || len(aggregates) == 0 && len(groups) == 0 {
		return
	}
	// An answer shows these anyway: the groups with their names, the aggregated fields, and their currency or unit.
	fields = slices.DeleteFunc(fields, func(field string) bool {
		return field == "*" || hasName(field, "currency", "unit") ||
			slices.ContainsFunc(groups, func(group string) bool {
				return hasName(trimKeySuffix(field), trimKeySuffix(group))
			}) ||
			slices.ContainsFunc(aggregates, func(aggregate string) bool {
				item, _ := syntax.ParseAggregate(aggregate)
				return hasName(field, item.Name, item.Alias)
			})
	})
	isRanking := r.args["sort"] != "" && r.args["top"] != ""
	if len(fields) > 0 && (len(groups) > 0 || !hasSelectList && !isRanking) {
		return
	}
	delete(r.args, "fields")
	if hasSelectList {
		r.args["aggregate"] = strings.Join(aggregates, ", ")
		r.markRewritten("aggregate")
	}
	if len(fields) > 0 {
		r.args["groupBy"] = strings.Join(fields, ", ")
		r.markRewritten("groupBy")
	}
}

func isSameAggregate(item syntax.Item, text string) bool {
	other, _ := syntax.ParseAggregate(text)
	return strings.EqualFold(item.String(), other.String())
}
