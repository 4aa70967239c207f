package demo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// parameters are the decoded options of a request, or of one V4 expansion.
type parameters map[string]string

// query is the checked options on a collection.
type query struct {
	// set describes the result, which after $apply differs from the source.
	set       *entitySet
	steps     []transformation
	where     condition
	search    string
	groupBy   func([]Row) []Row
	order     []sortKey
	skip, top int // top is -1 if absent
	count     bool
	shape     *shape
}

type sortKey struct {
	path       fieldPath
	descending bool
}

func checkOptionNames(params parameters, v4 bool) error {
	known := []string{"$filter", "$select", "$expand", "$orderby", "$top", "$skip", "$skiptoken", "$format",
		"$inlinecount"}
	if v4 {
		known = append(known[:len(known)-1], "$count", "$search", "$apply")
	}
	for name, value := range params {
		if strings.HasPrefix(name, "$") && (!slices.Contains(known, name) || value == "") {
			return badRequest("Invalid system query option specified: '%s'", name)
		}
	}
	return nil
}

// compile checks the options against the set. A set that is read directly, not
// through its parent, must be given the filter that it requires.
func (s *snapshot) compile(set *entitySet, params parameters, direct bool) (*query, error) {
	if err := checkOptionNames(params, s.model.v4); err != nil {
		return nil, err
	}
	q := &query{set: set}
	filtered, err := s.compileApply(q, params["$apply"])
	if err != nil {
		return nil, err
	}
	if text := params["$filter"]; text != "" {
		var operators map[string][]string
		if q.where, operators, err = s.compileFilter(q.set, text); err != nil {
			return nil, err
		}
		if s.options.RequireUnitInFilter && s.model.v4 {
			if err := checkUnitFilter(q.set.typ, operators); err != nil {
				return nil, err
			}
		}
		filtered = append(filtered, "")
		for name := range operators {
			filtered = append(filtered, name)
		}
	}
	if direct {
		if err := checkRequiredFilter(set, filtered); err != nil {
			return nil, err
		}
	}
	if q.shape, err = s.compileShape(q.set, params); err != nil {
		return nil, err
	}
	if q.order, err = s.compileOrder(q.set, params["$orderby"]); err != nil {
		return nil, err
	}
	if set.typ.analytical && q.shape.selected != nil {
		if q.groupBy, err = s.compileAnalyticalGrouping(q); err != nil {
			return nil, err
		}
	}
	switch {
	case set.searchable && s.model.v4:
		q.search = params["$search"]
	case set.searchable:
		q.search = params["search"]
	case params["$search"] != "":
		return nil, badRequest("Entity set '%s' is not searchable", set.name)
	}
	return q, q.readPaging(params)
}

func checkRequiredFilter(set *entitySet, filtered []string) error {
	for _, name := range set.required {
		if !slices.Contains(filtered, name) {
			return badRequest("Entity set '%s' requires a filter on property '%s'", set.name, name)
		}
	}
	if set.requiresFilter && len(filtered) == 0 {
		return badRequest("Entity set '%s' requires a filter", set.name)
	}
	return nil
}

func (q *query) readPaging(params parameters) error {
	var err error
	if q.top, err = params.parseNumber("$top", -1); err != nil {
		return err
	}
	if q.skip, err = params.parseNumber("$skip", 0); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "allpages", "none"}, params["$inlinecount"]) ||
		!slices.Contains([]string{"", "true", "false"}, params["$count"]) {
		return badRequest("Invalid value for the count option")
	}
	q.count = params["$inlinecount"] == "allpages" || params["$count"] == "true"
	switch {
	case q.top >= 0 && q.set.refusesTop:
		return badRequest("Entity set '%s' does not support $top", q.set.name)
	case q.skip > 0 && q.set.refusesSkip:
		return badRequest("Entity set '%s' does not support $skip", q.set.name)
	case q.count && q.set.refusesCount:
		return notCountable(q.set)
	}
	return nil
}

func (params parameters) parseNumber(name string, absent int) (int, error) {
	if params[name] == "" {
		return absent, nil
	}
	number, err := strconv.ParseUint(params[name], 10, 31)
	if err != nil {
		return 0, badRequest("Invalid value '%s' for system query option %s", params[name], name)
	}
	return int(number), nil
}

func (s *snapshot) compileOrder(set *entitySet, text string) ([]sortKey, error) {
	if text == "" {
		return nil, nil
	}
	var order []sortKey
	for _, item := range splitOutside(text, ',') {
		name, direction, _ := strings.Cut(item, " ")
		if direction != "" && direction != "asc" && direction != "desc" {
			return nil, badRequest("Invalid sort order '%s'", item)
		}
		path, err := s.model.resolveValue(set.typ, name)
		if err != nil {
			return nil, err
		}
		if path.property.computed && set.limitedApply {
			return nil, notImplemented("Sorting by the aggregate '%s' is not supported", name)
		}
		if path.property.unsorted || slices.Contains(set.unsorted, name) {
			return nil, badRequest("Property '%s' is not sortable", name)
		}
		order = append(order, sortKey{path, direction == "desc"})
	}
	return order, nil
}

// sort returns the rows in order. Ties keep the table's arbitrary order.
func (s *snapshot) sort(rows []Row, order []sortKey) []Row {
	if len(order) == 0 || len(rows) < 2 {
		return rows
	}
	columns := make([][]string, len(order))
	for k, key := range order {
		owner := s.newPathFollower(key.path.through)
		columns[k] = make([]string, len(rows))
		for i, row := range rows {
			columns[k][i] = key.path.property.getInternal(owner(row))
		}
	}
	positions := make([]int, len(rows))
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(a, b int) int {
		for k := range order {
			if sign := order[k].path.property.compare(columns[k][a], columns[k][b]); sign != 0 {
				if order[k].descending {
					return -sign
				}
				return sign
			}
		}
		return cmp.Compare(a, b)
	})
	sorted := make([]Row, len(rows))
	for i, position := range positions {
		sorted[i] = rows[position]
	}
	return sorted
}

// run returns all that the query matches among some rows, in order.
func (s *snapshot) run(q *query, rows []Row) []Row {
	if q.search != "" {
		rows = search(rows, q.search)
	}
	for _, step := range q.steps {
		rows = step.apply(rows)
	}
	rows = q.where.filter(rows)
	if q.groupBy != nil {
		rows = q.groupBy(rows)
	}
	return s.sort(rows, q.order)
}

// runOnTable is run for a whole table. It starts from an index or from the
// table in its sorted form, so that a new filter costs no new sort.
func (s *snapshot) runOnTable(q *query, source *table, orderText string) []Row {
	switch {
	case len(q.steps) == 0 && q.where.field != nil:
		index := source.getIndex([]*property{q.where.field})
		var candidates []Row
		for _, value := range q.where.values {
			candidates = append(candidates, index[value]...)
		}
		return s.run(q, candidates)
	case len(q.steps) == 0 && q.groupBy == nil:
		presorted := *q
		presorted.order = nil
		return s.run(&presorted, s.sorted.get([2]string{q.set.name, orderText}, func() []Row {
			return s.sort(source.rows(), q.order)
		}))
	}
	return s.run(q, source.rows())
}

func search(rows []Row, text string) []Row {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, `"`, "")))
	return keep(rows, func(row Row) bool {
		var values strings.Builder
		for _, value := range row {
			values.WriteString(strings.ToLower(value) + " ")
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(values.String(), word) })
	})
}

// getLimit returns the most rows that $top allows.
func (q *query) getLimit() int {
	if q.top < 0 {
		return unlimited
	}
	return q.top
}

// getWindow returns the part of matches that $skip and $top leave. Without $orderby each $skip
// sees the rows in another order, so that pages overlap as they can on a real database.
func (q *query) getWindow(matches resultSet) (offset, limit int) {
	if len(q.order) > 0 || q.skip == 0 {
		return q.skip, q.getLimit()
	}
	rowCount := matches.countRows()
	skipped := min(q.skip, rowCount)
	return skipped / 2, min(q.getLimit(), rowCount-skipped)
}
