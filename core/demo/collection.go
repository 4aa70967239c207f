package demo

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	rapDefaultPage = 100
	rapLargestPage = 5000
	// unlimited is a row count that no table reaches, and that can be added to without overflow.
	unlimited = math.MaxInt / 4
)

// viewKey is all that decides which rows a request pages through.
type viewKey struct{ path, apply, filter, search, groups, order string }

// resultSet is the rows that match a request, in order.
type resultSet interface {
	countRows() int
	// readRows returns at most limit rows from offset on.
	readRows(offset, limit int) []Row
}

// rowList is a resultSet in memory.
type rowList []Row

func (l rowList) countRows() int { return len(l) }

func (l rowList) readRows(offset, limit int) []Row {
	return l[min(offset, len(l)):min(offset+limit, len(l))]
}

func (x *exchange) serveCollection(r *resource) error {
	q, err := x.data.compile(r.set, x.parameters, r.direct)
	if err != nil {
		return err
	}
	delivered, err := x.parameters.parseNumber("$skiptoken", 0)
	if err != nil {
		return err
	}
	if r.suffix == "$count" {
		return x.serveCount(r, q)
	}
	matches := x.findMatches(r, q)
	offset, limit := q.getWindow(matches)
	pageSize := cmp.Or(x.getPageSize(q), unlimited)
	// One more row tells whether there is a next page.
	rows := matches.readRows(offset+delivered, max(0, min(limit-delivered, pageSize+1)))
	var next string
	if len(rows) > pageSize {
		rows, next = rows[:pageSize], x.formatNextLink(delivered+pageSize)
	}
	if maxRows := x.data.options.TimeoutAboveRows; maxRows > 0 && len(rows) > maxRows {
		x.sendPage(http.StatusGatewayTimeout, "Gateway Timeout", "The application server did not answer in time.")
		return nil
	}
	x.sleep(time.Duration(len(rows)) * x.data.options.RowDelay)
	x.gateway.rowCount.Add(int64(len(rows)))
	countName, listName, nextName := "__count", "results", "__next"
	if x.v4 {
		countName, listName, nextName = "@odata.count", "value", "@odata.nextLink"
	}
	x.sendJSON(x.formatContext(r.set), func(e *encoder) {
		if q.count {
			e.writeCountMember(countName, matches.countRows())
		}
		e.writeName(listName)
		e.writeEntities(q.shape, rows)
		if next != "" {
			e.writeTextMember(nextName, next)
		}
	})
	return nil
}

func (x *exchange) serveCount(r *resource, q *query) error {
	if r.set.refusesCount || x.data.options.Refuse&CountSegment != 0 {
		return notCountable(r.set)
	}
	count := x.findMatches(r, q).countRows()
	if !x.v4 { // V2 counts after $skip and $top
		count = min(max(0, count-q.skip), q.getLimit())
	}
	return x.sendText(strconv.Itoa(count))
}

// findMatches returns the rows that all pages of this request are cut from.
func (x *exchange) findMatches(r *resource, q *query) resultSet {
	isVirtual := r.table != nil && r.table.virtual != nil
	if isVirtual && !slices.ContainsFunc(q.steps, func(step transformation) bool { return step.isGrouping }) {
		return x.data.newVirtualScan(r.set, q)
	}
	key := viewKey{
		path: x.request.URL.EscapedPath(), apply: x.parameters["$apply"], filter: x.parameters["$filter"],
		search: q.search, order: x.parameters["$orderby"],
	}
	if q.groupBy != nil {
		key.groups = x.parameters["$select"]
	}
	return rowList(x.data.views.get(key, func() []Row {
		switch {
		case isVirtual:
			return x.data.groupVirtualRows(r.set, q)
		case r.table != nil:
			return x.data.runOnTable(q, r.table, key.order)
		}
		return x.data.run(q, r.rows)
	}))
}

func (x *exchange) getPageSize(q *query) int {
	size := x.data.options.PageSize
	switch {
	case !x.v4:
		return size
	case q.top < 0:
		return min(cmp.Or(size, rapDefaultPage), rapDefaultPage)
	}
	return min(cmp.Or(size, rapLargestPage), rapLargestPage)
}

// formatNextLink is absolute on V2 and relative to the host on V4. As on some real
// systems, it lacks sap-client.
func (x *exchange) formatNextLink(delivered int) string {
	var origin string
	switch host := x.data.options.NextLinkHost; {
	case strings.Contains(host, "://"):
		origin = host
	case host != "":
		origin = "http://" + host
	case !x.v4:
		origin = x.getOrigin()
	}
	pairs := slices.DeleteFunc(strings.Split(x.request.URL.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "" || name == "sap-client" || strings.HasSuffix(name, "skiptoken")
	})
	return origin + x.request.URL.EscapedPath() + "?" +
		strings.Join(append(pairs, "$skiptoken="+strconv.Itoa(delivered)), "&")
}
