package demo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// column is a grouping field, or an aggregate if it has a method.
type column struct {
	alias  string
	method string
	field  *property
	// through is the to-one navigations to the field, which owner follows.
	through []*navigation
	owner   func(Row) Row
}

func (s *snapshot) newColumn(path fieldPath, method, alias string) column {
	return column{alias: alias, method: method, field: path.property, through: path.through,
		owner: s.newPathFollower(path.through)}
}

// transformation is one step of $apply: a filter, or a grouping if isGrouping is set.
type transformation struct {
	where                  condition
	isGrouping             bool
	dimensions, aggregates []column
}

func (t transformation) apply(rows []Row) []Row {
	if !t.isGrouping {
		return t.where.filter(rows)
	}
	return t.group(slices.Values(rows), column.newRowReader)
}

func (c column) newRowReader() func(Row) string {
	return func(row Row) string { return c.field.getPlain(c.owner(row)) }
}

// compileAnalyticalGrouping sums the selected measures of a V2 analytical set by the
// other selected fields. Like SAP, it adds up currencies that were not selected.
func (s *snapshot) compileAnalyticalGrouping(q *query) (func([]Row) []Row, error) {
	for _, key := range q.order {
		if !q.shape.selected[key.path.property] {
			return nil, badRequest("Property '%s' in $orderby must be selected in an analytical query", key.path.text)
		}
	}
	var dimensions, measures []column
	for _, p := range q.set.typ.properties {
		switch path := (fieldPath{property: p}); {
		case !q.shape.selected[p]:
		case p.measure && p.kind.isNumeric():
			measures = append(measures, s.newColumn(path, "sum", p.path))
		default:
			dimensions = append(dimensions, s.newColumn(path, "", p.path))
		}
	}
	return func(rows []Row) []Row {
		if len(rows) == 0 {
			return nil
		}
		rows = transformation{isGrouping: true, dimensions: dimensions, aggregates: measures}.apply(rows)
		for i, row := range rows {
			for _, key := range q.set.typ.keys {
				if key.kind == kindString && !q.shape.selected[key] {
					row[key.path] = "group." + strconv.Itoa(i+1)
				}
			}
		}
		return rows
	}, nil
}

// compileApply adds the steps of $apply to the query, and returns the fields
// that its filters name.
func (s *snapshot) compileApply(q *query, text string) (filtered []string, err error) {
	if text == "" {
		return nil, nil
	}
	if !q.set.supportsApply {
		return nil, notImplemented("System query option $apply is not supported for entity set '%s'", q.set.name)
	}
	for _, step := range splitOutside(text, '/') {
		switch name, arguments, _ := cutCall(step); name {
		case "filter":
			where, operators, err := s.compileFilter(q.set, arguments)
			if err == nil && q.set.limitedApply {
				err = checkUnitFilter(q.set.typ, operators)
			}
			if err != nil {
				return nil, err
			}
			q.steps = append(q.steps, transformation{where: where})
			for field := range operators {
				filtered = append(filtered, field)
			}
		case "aggregate":
			err = s.compileGrouping(q, nil, step)
		case "groupby":
			parts := splitOutside(arguments, ',')
			before, fields, bracketed := cutCall(parts[0])
			if !bracketed || before != "" || len(parts) > 2 {
				return nil, badRequest("Invalid transformation '%s'", step)
			}
			err = s.compileGrouping(q, splitOutside(fields, ','), strings.Join(parts[1:], ""))
		default:
			err = notImplemented("Transformation '%s' is not supported", name)
		}
		if err != nil {
			return nil, err
		}
	}
	return filtered, nil
}

func (s *snapshot) compileGrouping(q *query, fields []string, aggregation string) error {
	source, result := q.set.typ, &entityType{name: q.set.typ.name}
	var dimensions, aggregates []column
	for _, field := range fields {
		path, err := s.model.resolveValue(source, field)
		if err != nil {
			return err
		}
		dimensions = append(dimensions, s.newColumn(path, "", field))
		result.properties = addProperty(result.properties, "", field, *path.property)
	}
	if aggregation != "" {
		name, expressions, _ := cutCall(aggregation)
		if name != "aggregate" {
			return notImplemented("Transformation '%s' is not supported inside groupby", name)
		}
		for _, expression := range splitOutside(expressions, ',') {
			aggregate, outcome, err := s.compileAggregate(source, expression)
			if err != nil {
				return err
			}
			if q.set.limitedApply && (aggregate.method == "countdistinct" || aggregate.method == "average") {
				return notImplemented("Aggregation method '%s' is not supported", aggregate.method)
			}
			outcome.computed = true
			if source.property(aggregate.alias) != nil || result.property(aggregate.alias) != nil {
				return badRequest("Alias '%s' is already the name of a property", aggregate.alias)
			}
			aggregates = append(aggregates, aggregate)
			result.properties = addProperty(result.properties, "", aggregate.alias, outcome)
		}
	}
	q.set = &entitySet{name: q.set.name, typ: result, supportsApply: true, limitedApply: q.set.limitedApply}
	q.steps = append(q.steps, transformation{isGrouping: true, dimensions: dimensions, aggregates: aggregates})
	return nil
}

// compileAggregate reads "$count as Alias" or "Field with method as Alias", and
// returns the type of the result too.
func (s *snapshot) compileAggregate(t *entityType, expression string) (column, property, error) {
	decimal := property{kind: kindDecimal, typeName: "Edm.Decimal"}
	words := strings.Fields(expression)
	if len(words) == 3 && words[0] == "$count" && words[1] == "as" {
		return column{method: "$count", alias: words[2]}, decimal, nil
	}
	if len(words) != 5 || words[1] != "with" || words[3] != "as" {
		return column{}, decimal, badRequest("Invalid aggregate expression '%s'", expression)
	}
	path, err := s.model.resolveValue(t, words[0])
	if err != nil {
		return column{}, decimal, err
	}
	aggregate := s.newColumn(path, words[2], words[4])
	switch method := aggregate.method; {
	case method == "min" || method == "max":
		return aggregate, *path.property, nil
	case method == "countdistinct", (method == "sum" || method == "average") && path.property.kind.isNumeric():
		return aggregate, decimal, nil
	}
	return column{}, decimal, badRequest("Aggregation method '%s' cannot be used on '%s'", words[2], words[0])
}

// addProperty puts a copy of leaf at a path, nesting it as the response will.
func addProperty(properties []*property, prefix, path string, leaf property) []*property {
	name, rest, nested := strings.Cut(path, "/")
	existing := findProperty(properties, name)
	added := cmp.Or(existing, &property{kind: kindComplex})
	if nested {
		added.members = addProperty(added.members, prefix+name+"/", rest, leaf)
	} else {
		*added = leaf
	}
	added.name, added.path = name, prefix+name
	if existing == nil {
		properties = append(properties, added)
	}
	return properties
}
