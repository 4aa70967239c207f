package demo

import (
	"bufio"
	"cmp"
	"net/url"
	"strconv"
	"strings"
)

// encoder writes entities as Gateway's JSON. A failed write means that the
// client has gone; the buffer remembers it and drops the rest.
type encoder struct {
	out  *bufio.Writer
	data *snapshot
	root string // the service's URL, with a last slash
	// quoteNumbers is set for V2, and for V4 with IEEE754Compatible=true.
	quoteNumbers bool
	// started is set once the open object has a member.
	started bool
}

func (e *encoder) writeRaw(texts ...string) {
	for _, text := range texts {
		_, _ = e.out.WriteString(text)
	}
}

func (e *encoder) writeText(value string) {
	e.writeRaw(`"`)
	start := 0
	for i := range len(value) {
		switch c := value[i]; {
		case c == '"' || c == '\\':
			e.writeRaw(value[start:i], `\`)
			start = i
		case c < ' ':
			e.writeRaw(value[start:i], `\u`, strconv.FormatInt(0x10000+int64(c), 16)[1:])
			start = i + 1
		}
	}
	e.writeRaw(value[start:], `"`)
}

func (e *encoder) openObject() {
	e.writeRaw("{")
	e.started = false
}

func (e *encoder) closeObject() {
	e.writeRaw("}")
	e.started = true
}

func (e *encoder) writeName(name string) {
	if e.started {
		e.writeRaw(",")
	}
	e.writeRaw(`"`, name, `":`)
	e.started = true
}

func (e *encoder) writeTextMember(name, value string) {
	e.writeName(name)
	e.writeText(value)
}

func (e *encoder) writeCountMember(name string, count int) {
	e.writeName(name)
	e.writeNumber(strconv.Itoa(count), e.quoteNumbers)
}

func (e *encoder) writeNumber(digits string, quoted bool) {
	if quoted {
		e.writeText(digits)
	} else {
		e.writeRaw(digits)
	}
}

func (e *encoder) writeEntities(sh *shape, rows []Row) {
	e.writeRaw("[")
	for i, row := range rows {
		if i > 0 {
			e.writeRaw(",")
		}
		e.openObject()
		e.writeEntityMembers(sh, row)
		e.closeObject()
	}
	e.writeRaw("]")
}

func (e *encoder) writeEntityMembers(sh *shape, row Row) {
	if e.data.model.v4 {
		e.writeV4Members(sh, row)
	} else {
		e.writeV2Members(sh, row)
	}
}

func (e *encoder) writeV2Members(sh *shape, row Row) {
	t := sh.set.typ.getRowType(row)
	uri := e.root + sh.set.name + formatV2Key(t, row)
	e.writeName("__metadata")
	e.openObject()
	e.writeTextMember("id", uri)
	e.writeTextMember("uri", uri)
	e.writeTextMember("type", t.qualifiedName())
	if p := sh.set.etag; p != nil && row[p.path] != "" {
		e.writeTextMember("etag", `W/"`+escapeLiteral(formatV2Literal(p, row[p.path]))+`"`)
	}
	e.closeObject()
	e.writeProperties(t.properties, sh.selected, row)
	for _, nav := range t.navigations {
		if sh.linked != nil && !sh.linked[nav] {
			continue
		}
		if expanded := sh.expanded[nav]; expanded != nil {
			e.writeExpansion(nav, expanded, row)
			continue
		}
		e.writeName(nav.name)
		e.writeRaw(`{"__deferred":{"uri":`)
		e.writeText(uri + "/" + nav.name)
		e.writeRaw("}}")
	}
}

func (e *encoder) writeV4Members(sh *shape, row Row) {
	t := sh.set.typ.getRowType(row)
	if t != sh.set.typ {
		e.writeTextMember("@odata.type", "#"+t.qualifiedName())
	}
	if len(t.keys) == 0 {
		e.writeName("@odata.id") // the result of an aggregation has no identity
		e.writeRaw("null")
	}
	if p := sh.set.etag; p != nil && row[p.path] != "" {
		e.writeTextMember("@odata.etag", `W/"SADL-`+row[p.path]+`"`)
	}
	if sh.selected == nil {
		for _, action := range t.actions {
			e.writeName("#" + action)
			e.writeRaw("{}")
		}
	}
	e.writeProperties(t.properties, sh.selected, row)
	for _, nav := range t.navigations {
		if expanded := sh.expanded[nav]; expanded != nil {
			e.writeExpansion(nav, expanded, row)
		}
	}
}

func (e *encoder) writeExpansion(nav *navigation, expanded *expansion, parent Row) {
	q := expanded.query
	rows := e.data.run(q, expanded.children(parent))
	if q.count {
		e.writeCountMember(nav.name+"@odata.count", len(rows))
	}
	e.writeName(nav.name)
	switch {
	case nav.many && e.data.model.v4:
		e.writeEntities(q.shape, rowList(rows).readRows(q.getWindow(rowList(rows))))
	case nav.many:
		e.writeRaw(`{"results":`)
		e.writeEntities(q.shape, rows)
		e.closeObject()
	case len(rows) == 0:
		e.writeRaw("null")
	default:
		e.openObject()
		e.writeEntityMembers(q.shape, rows[0])
		e.closeObject()
	}
}

func (e *encoder) writeProperties(properties []*property, selected map[*property]bool, row Row) {
	for _, p := range properties {
		if p.kind != kindStream && (selected == nil || selected[p]) {
			e.writeName(p.name)
			e.writeValue(p, selected, row)
		}
	}
}

func (e *encoder) writeValue(p *property, selected map[*property]bool, row Row) {
	v4, plain := e.data.model.v4, p.getPlain(row)
	switch {
	case p.kind == kindComplex:
		e.openObject()
		if !v4 {
			e.writeName("__metadata")
			e.writeRaw(`{"type":"`, p.typeName, `"}`)
		}
		e.writeProperties(p.members, selected, row)
		e.closeObject()
	case p.kind == kindCollection:
		e.writeRaw(cmp.Or(plain, "[]"))
	case plain == Null, plain == "" && p.kind.isNullable():
		e.writeRaw("null")
	case p.kind == kindBoolean, p.kind == kindInteger:
		e.writeRaw(plain)
	case p.kind.isNumeric():
		e.writeNumber(plain, e.quoteNumbers && (!v4 || p.kind != kindFloat))
	case p.kind == kindTime && !v4:
		e.writeText(formatV2Time(plain))
	case p.kind.isTemporal() && !v4:
		e.writeV2Date(p, plain)
	case p.kind == kindTimestamp && e.data.options.OmitTimeZones:
		e.writeText(strings.TrimSuffix(plain, "Z"))
	default:
		e.writeText(plain)
	}
}

func (e *encoder) writeV2Date(p *property, plain string) {
	moment, err := parseTimestamp(plain)
	if err != nil {
		e.writeText(plain) // lets a test plant a wire value, such as a date before year 1
		return
	}
	e.writeRaw(`"\/Date(`, strconv.FormatInt(moment.UnixMilli(), 10))
	if p.kind == kindTimestamp && !e.data.options.OmitTimeZones {
		e.writeRaw("+0000")
	}
	e.writeRaw(`)\/"`)
}

func formatV2Key(t *entityType, row Row) string {
	parts := make([]string, len(t.keys))
	for i, key := range t.keys {
		parts[i] = escapeLiteral(formatV2Literal(key, key.getPlain(row)))
		if len(t.keys) > 1 {
			parts[i] = key.name + "=" + parts[i]
		}
	}
	return "(" + strings.Join(parts, ",") + ")"
}

func escapeLiteral(literal string) string {
	return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(literal), "+", "%20"), "%27", "'")
}
