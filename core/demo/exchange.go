package demo

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"html"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	jsonType = "application/json; charset=utf-8"
	xmlType  = "application/xml; charset=utf-8"
	textType = "text/plain; charset=utf-8"
)

// exchange is one request and its response.
type exchange struct {
	gateway    *Gateway
	writer     http.ResponseWriter
	request    *http.Request
	parameters parameters
	v4         bool
	mount      *mount
	data       *snapshot
}

// parseParameters differs from url.ParseQuery in allowing the semicolons of V4.
func parseParameters(rawQuery string) (parameters, error) {
	params := parameters{}
	for pair := range strings.SplitSeq(rawQuery, "&") {
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		if _, repeated := params[name]; nameErr != nil || valueErr != nil || repeated && strings.HasPrefix(name, "$") {
			return nil, badRequest("Malformed or repeated query option '%s'", rawName)
		}
		params[name] = value
	}
	return params, nil
}

func (x *exchange) accepts(mediaType string) bool {
	accept := x.request.Header.Get("Accept")
	family, _, _ := strings.Cut(mediaType, "/")
	return accept == "" || strings.Contains(accept, mediaType) || strings.Contains(accept, family+"/*") ||
		strings.Contains(accept, "*/*")
}

// acceptsJSON is false by default on V2, whose default format is Atom.
func (x *exchange) acceptsJSON() bool {
	if format := x.parameters["$format"]; format != "" {
		return format == "json" || strings.HasPrefix(format, "application/json")
	}
	return x.v4 && x.accepts("application/json") || strings.Contains(x.request.Header.Get("Accept"), "application/json")
}

func (x *exchange) getOrigin() string {
	scheme := cmp.Or(x.request.URL.Scheme, "http")
	if x.request.TLS != nil {
		scheme = "https"
	}
	return scheme + "://" + cmp.Or(x.request.Host, x.request.URL.Host)
}

// sleep returns after duration, or as soon as the client has gone.
func (x *exchange) sleep(duration time.Duration) {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-x.request.Context().Done():
		}
	}
}

// compressors saves the allocation of about 1 MB for each response.
var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed) // the level is valid
	return compressor
}}

func (x *exchange) stream(status int, contentType string, write func(*bufio.Writer)) {
	x.writer.Header().Set("Content-Type", contentType)
	var body io.Writer = x.writer
	if !x.gateway.options.DisableCompression && strings.Contains(x.request.Header.Get("Accept-Encoding"), "gzip") {
		x.writer.Header().Set("Content-Encoding", "gzip")
		compressor, _ := compressors.Get().(*gzip.Writer)
		compressor.Reset(body)
		defer func() {
			_ = compressor.Close()
			compressors.Put(compressor)
		}()
		body = compressor
	}
	x.writer.WriteHeader(status)
	out := bufio.NewWriterSize(body, 32<<10)
	write(out)
	_ = out.Flush() // fails only if the client has gone
}

func (x *exchange) send(status int, contentType, body string) {
	x.stream(status, contentType, func(out *bufio.Writer) { _, _ = out.WriteString(body) })
}

// sendJSON wraps members in the envelope of the OData version.
func (x *exchange) sendJSON(context string, members func(*encoder)) {
	contentType := jsonType
	quoted := strings.Contains(strings.ToLower(x.request.Header.Get("Accept")+x.parameters["$format"]),
		"ieee754compatible=true")
	if x.v4 {
		contentType = "application/json;ieee754compatible=" + strconv.FormatBool(quoted) + ";odata.metadata=minimal"
	}
	x.stream(http.StatusOK, contentType, func(out *bufio.Writer) {
		e := &encoder{out: out, data: x.data, root: x.getOrigin() + x.mount.path + "/", quoteNumbers: quoted || !x.v4}
		e.openObject()
		if x.v4 {
			e.writeTextMember("@odata.context", "$metadata"+context)
			e.writeTextMember("@odata.metadataEtag", `W/"`+x.mount.modified.Format("20060102150405")+`"`)
		} else {
			e.writeName("d")
			e.openObject()
			defer e.closeObject()
		}
		members(e)
		e.closeObject()
	})
}

// serve answers for the path segments below the service root.
func (x *exchange) serve(segments []string) error {
	if x.v4 {
		x.writer.Header().Set("OData-Version", "4.0")
	} else {
		x.writer.Header().Set("DataServiceVersion", "2.0")
	}
	if len(segments) == 0 {
		x.serveServiceDocument()
		return nil
	}
	if len(segments) == 1 && segments[0] == "$metadata" {
		return x.serveMetadata()
	}
	if err := x.data.options.restrictParameters(x.parameters); err != nil {
		return err
	}
	r, err := x.data.locate(segments)
	switch {
	case err != nil:
		return err
	case r.suffix == "$value":
		return x.sendText(r.property.getPlain(r.rows[0]))
	case r.suffix == "" && !x.acceptsJSON():
		return notAcceptable("application/json")
	case r.single:
		return x.serveEntity(r)
	}
	return x.serveCollection(r)
}

func (x *exchange) refuseOptions(names ...string) error {
	for _, name := range names {
		if _, present := x.parameters[name]; present {
			return badRequest("System query option '%s' is not allowed for this type of request", name)
		}
	}
	return nil
}

func (x *exchange) serveMetadata() error {
	if err := x.refuseOptions("$format"); err != nil {
		return err
	}
	if !x.accepts("application/xml") {
		return notAcceptable("application/xml")
	}
	x.writer.Header().Set("Last-Modified", x.mount.modified.Format(http.TimeFormat))
	if since, err := http.ParseTime(x.request.Header.Get("If-Modified-Since")); err == nil &&
		since.Equal(x.mount.modified) {
		x.writer.WriteHeader(http.StatusNotModified)
		return nil
	}
	x.send(http.StatusOK, xmlType, string(x.mount.metadata))
	return nil
}

func (x *exchange) serveServiceDocument() {
	names := x.data.model.setNames
	if !x.v4 && !x.acceptsJSON() {
		var collections strings.Builder
		for _, name := range names {
			collections.WriteString(`<app:collection href="` + name + `"><atom:title>` + name +
				`</atom:title></app:collection>`)
		}
		x.send(http.StatusOK, "application/atomsvc+xml",
			xmlHeader+`<app:service xml:base="`+html.EscapeString(x.getOrigin()+x.mount.path)+
				`/" xmlns:app="http://www.w3.org/2007/app" xmlns:atom="http://www.w3.org/2005/Atom"><app:workspace><atom:title>Data</atom:title>`+
				collections.String()+`</app:workspace></app:service>`)
		return
	}
	list, entries := "EntitySets", make([]string, len(names))
	for i, name := range names {
		entries[i] = `"` + name + `"`
		if x.v4 {
			entries[i] = `{"name":"` + name + `","url":"` + name + `"}`
		}
	}
	if x.v4 {
		list = "value"
	}
	x.sendJSON("", func(e *encoder) {
		e.writeName(list)
		e.writeRaw("[", strings.Join(entries, ","), "]")
	})
}

func (x *exchange) sendText(text string) error {
	if err := x.refuseOptions("$format", "$inlinecount", "$count"); err != nil {
		return err
	}
	if !x.accepts("text/plain") {
		return notAcceptable("text/plain")
	}
	x.send(http.StatusOK, textType, text)
	return nil
}

func (x *exchange) formatContext(set *entitySet) string {
	if selects := x.parameters["$select"]; selects != "" {
		return "#" + set.name + "(" + selects + ")"
	}
	return "#" + set.name
}

func (x *exchange) serveEntity(r *resource) error {
	if err := x.refuseOptions("$filter", "$orderby", "$top", "$skip", "$inlinecount", "$count", "$apply"); err != nil {
		return err
	}
	q, err := x.data.compile(r.set, x.parameters, false)
	switch {
	case err != nil:
		return err
	case len(r.rows) == 0:
		x.writer.WriteHeader(http.StatusNoContent)
	case r.property == nil:
		x.sendJSON(x.formatContext(r.set)+"/$entity", func(e *encoder) { e.writeEntityMembers(q.shape, r.rows[0]) })
	default:
		x.sendJSON("#"+r.set.name+"/"+r.property.path, func(e *encoder) {
			switch {
			case !x.v4:
				e.writeProperties([]*property{r.property}, nil, r.rows[0])
			case r.property.kind == kindComplex:
				e.writeProperties(r.property.members, nil, r.rows[0])
			default:
				e.writeName("value")
				e.writeValue(r.property, nil, r.rows[0])
			}
		})
	}
	return nil
}
