package odata

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"syrup/core/value"
)

// Page is what a response says besides its rows.
type Page struct {
	Rows int
	// Count is the number of all matching rows, or -1 if the service gave none.
	Count int
	// Next is the link to the following page, if any.
	Next string
	// Members and URI are those of the first row, for working out what $select spared.
	Members []string
	URI     string
}

// Reader streams the rows of one response.
type Reader struct {
	Shape *Shape
	// Single expects one entity or property in place of a collection.
	Single bool
	// OnRow gets each row, and may keep it.
	OnRow func(value.Row) error
	// OnCount, if set, gets the count as soon as it is known.
	OnCount func(int) error
	// OnPage, if set, is called before each response is read.
	OnPage func()
	// AfterPage, if set, is called by a reader of several responses after it has closed each one.
	AfterPage func() error
}

// Limits on what a service can make an open shape grow to.
const (
	maxOpenColumns = 5000
	maxOpenDepth   = 32
	keptChildren   = 200
)

// maxValueBytes bounds one value, which is the only part of a body that is held whole.
const maxValueBytes = 8 << 20

const maxXMLErrorBytes = 64 << 10

var (
	errAtom = errors.New(
		"The service answers in Atom XML although JSON was requested, and Syrup reads only JSON. An administrator must enable JSON for it.",
	)
	errNoRows   = errors.New("it holds no rows")
	errLongText = fmt.Errorf(
		"A value in SAP's response is larger than the limit of %d MB. Ask for other fields.",
		maxValueBytes>>20,
	)
)

// The decoders' buffers are the largest allocation of a small call.
var bufferPool = sync.Pool{New: func() any { return &buffers{input: bufio.NewReaderSize(nil, inputBufferBytes)} }}

type buffers struct {
	// input makes one system call serve many of the decoder's reads, which are of 4 KB.
	input   *bufio.Reader
	decoder jsontext.Decoder
}

const (
	inputBufferBytes = 64 << 10
	// maxRecentMembers and maxRecentBytes bound what is remembered of the previous row.
	maxRecentMembers = 128
	maxRecentBytes   = 40
)

// recentMember is the member at one position of the previous row. Rows repeat their names in the same order, and
// often their values, so most members need neither a look-up nor a new string.
type recentMember struct {
	parent, member *node
	name           string
	// text is the decoded form of raw[:rawLength].
	text      string
	raw       [maxRecentBytes]byte
	rawLength int
}

type decoder struct {
	*jsontext.Decoder
	Reader
	page Page
	// stopped is an error of OnRow or OnCount, which is passed on as it is.
	stopped    error
	hasPayload bool

	// name is the buffer of the current member's name.
	name []byte
	// recent is indexed by position, which counts the members of the current row.
	recent   []recentMember
	position int
}

// boundedBody fails once the decoder has read too far past the last value that it finished.
type boundedBody struct {
	io.Reader
	decoder *jsontext.Decoder
	read    int64
}

func (b *boundedBody) Read(p []byte) (int, error) {
	if b.read-b.decoder.InputOffset() > maxValueBytes {
		return 0, errLongText
	}
	n, err := b.Reader.Read(p)
	b.read += int64(n)
	return n, err
}

// Read decodes a whole body. A body that is cut off or is not OData is an error, whatever rows came before.
func (r Reader) Read(body io.Reader, version Version) (Page, error) {
	pooled := bufferPool.Get().(*buffers)
	defer bufferPool.Put(pooled)
	pooled.input.Reset(body)
	defer pooled.input.Reset(nil)
	body = pooled.input
	d := decoder{Decoder: &pooled.decoder, Reader: r, page: Page{Count: -1}}
	bounded := &boundedBody{Reader: body, decoder: d.Decoder}
	d.Reset(bounded, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

	if r.OnPage != nil {
		r.OnPage()
	}
	err := d.document(version)
	if err == nil {
		// Reading to the end checks gzip's sum and lets the connection be used again.
		if _, err = d.ReadToken(); err == nil {
			err = errors.New("more follows its end")
		} else if err == io.EOF { //nolint:errorlint // jsontext returns io.EOF itself only at a clean end.
			return d.page, nil
		}
	}
	if d.stopped != nil {
		return d.page, d.stopped
	}
	if errors.Is(err, errLongText) {
		return d.page, errLongText
	}
	if bounded.read > 0 && d.InputOffset() == 0 && bytes.HasPrefix(bytes.TrimSpace(d.UnreadBuffer()), []byte("<")) {
		return d.page, explainXML(io.MultiReader(bytes.NewReader(d.UnreadBuffer()), body))
	}
	return d.page, &BodyError{err}
}

// BodyError reports a response body that is truncated or malformed. Repeating the request may succeed.
type BodyError struct{ Err error }

func (e *BodyError) Error() string {
	return fmt.Sprintf(
		"SAP's response is cut off or is not OData JSON (%.200v). Repeat the call; if it stays so, run the connection test.",
		e.Err,
	)
}

func (e *BodyError) Unwrap() error { return e.Err }

// document reads either envelope, whatever the version: a V3 service has V2's $metadata and V4's JSON.
func (d *decoder) document(version Version) error {
	if d.Single && version == V4 {
		return d.emit()
	}
	err := d.object(d.envelopeMember)
	if err == nil && !d.hasPayload {
		return errNoRows
	}
	return err
}

func (d *decoder) envelopeMember(name []byte) (err error) {
	switch string(name) {
	case "d":
		if d.Single {
			d.hasPayload = true
			return d.emit()
		}
		if d.PeekKind() != '[' && d.StackDepth() == 1 {
			return d.object(d.envelopeMember)
		}
		fallthrough
	case "results", "value":
		d.hasPayload = true
		return d.rows()
	case "__count", "@odata.count", "@count", "odata.count":
		return d.count()
	case "__next", "@odata.nextLink", "@nextLink", "odata.nextLink":
		d.page.Next, err = d.text()
		return err
	case "error", "odata.error":
		body, err := d.ReadValue()
		if err != nil {
			return err
		}
		d.stopped = ReadFailure(http.StatusOK, body)
		return d.stopped
	}
	return d.SkipValue()
}

// explainXML returns the error for a body in XML: SAP's message, or that the service ignores the Accept header.
func explainXML(body io.Reader) error {
	start, _ := io.ReadAll(io.LimitReader(body, maxXMLErrorBytes))
	if bytes.Contains(start, []byte("www.w3.org/2005/Atom")) {
		return errAtom
	}
	return ReadFailure(http.StatusOK, start)
}

func (d *decoder) count() error {
	text, err := d.text()
	if count, bad := strconv.Atoi(text); err == nil && bad == nil && count >= 0 {
		d.page.Count = count
		if d.OnCount != nil {
			d.stopped = d.OnCount(count)
			return d.stopped
		}
	}
	return err
}

func (d *decoder) rows() error { return d.array(d.emit) }

func (d *decoder) emit() error {
	d.position = 0
	row, err := d.row(d.Shape)
	if err != nil {
		return err
	}
	d.page.Rows++
	d.stopped = d.OnRow(row)
	return d.stopped
}

func (d *decoder) row(shape *Shape) (value.Row, error) {
	row := value.Row{Values: make([]string, len(shape.Columns))}
	if len(shape.Children) > 0 {
		row.Children = make([]value.Children, len(shape.Children))
	}
	return row, d.members(shape, &shape.root, &row)
}

// members reads an object into row: the row itself, a complex value or a to-one navigation.
func (d *decoder) members(shape *Shape, parent *node, row *value.Row) error {
	first := d.page.Rows == 0 && parent == &d.Shape.root
	return d.object(func(name []byte) error {
		if first {
			d.page.Members = append(d.page.Members, string(name))
		}
		recent := d.findMember(parent, name)
		member := recent.member
		if member == nil && shape.model != nil && d.StackDepth() < maxOpenDepth {
			member = d.discover(shape, parent, string(name), row)
		}
		switch {
		case member == nil:
			return d.unasked(shape, parent, name, row, first)
		case member.isColumn:
			return d.readColumn(recent, shape.Columns[member.index].Kind, &grown(&row.Values, member.index)[0])
		case d.PeekKind() == 'n':
			return d.SkipValue()
		case member.child != nil:
			return d.children(member.child, &grown(&row.Children, member.index)[0])
		}
		return d.members(shape, member, row)
	})
}

// findMember returns the entry of the next position, which is valid until the next call.
func (d *decoder) findMember(parent *node, name []byte) *recentMember {
	index := min(d.position, maxRecentMembers)
	d.position++
	recent := &grown(&d.recent, index)[0]
	if recent.parent != parent || recent.name != string(name) {
		*recent = recentMember{parent: parent, name: string(name)}
	}
	if recent.member == nil {
		recent.member = parent.members[recent.name]
	}
	return recent
}

func (d *decoder) readColumn(recent *recentMember, kind value.Kind, into *string) error {
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	if !bytes.Equal(raw, recent.raw[:recent.rawLength]) {
		recent.rawLength = 0
		if len(raw) <= len(recent.raw) {
			recent.rawLength = copy(recent.raw[:], raw)
		}
		recent.text, err = decodeText(raw)
		recent.text = normalizeValue(recent.text, kind)
	}
	*into = recent.text
	return err
}

// grown returns the slice from index on, having lengthened it for a member that an open shape met late.
func grown[T any](slice *[]T, index int) []T {
	if missing := index + 1 - len(*slice); missing > 0 {
		*slice = append(*slice, make([]T, missing)...)
	}
	return (*slice)[index:]
}

var errNotExpanded = errors.New("it ignored $expand")

// unasked passes over a member that the shape lacks, noting the few that matter.
func (d *decoder) unasked(shape *Shape, parent *node, name []byte, row *value.Row, first bool) error {
	if first && string(name) == "__metadata" && d.PeekKind() == '{' {
		return d.object(func(name []byte) (err error) {
			if string(name) != "uri" {
				return d.SkipValue()
			}
			d.page.URI, err = d.text()
			return err
		})
	}
	if string(name) == "__metadata" {
		// It is half of a V2 body, and a small value is read faster whole than token by token.
		_, err := d.ReadValue()
		return err
	}
	if string(name) == "__deferred" && d.Shape.model == nil {
		return errNotExpanded
	}
	navigation, isLink := bytes.CutSuffix(name, []byte("@odata.nextLink"))
	if string(name) == "__next" {
		navigation, isLink = []byte("results"), true
	}
	if isLink {
		// The link may come before the children.
		if parent.members[string(navigation)] == nil && shape.model != nil {
			shape.addOpenChild(parent, string(navigation))
		}
		if member := parent.members[string(navigation)]; member != nil && member.child != nil {
			grown(&row.Children, member.index)[0].Partial = true
		}
	}
	return d.SkipValue()
}

// discover adds a member to an open shape, or returns nil for bookkeeping.
func (d *decoder) discover(shape *Shape, parent *node, name string, row *value.Row) *node {
	if name == "" || strings.HasPrefix(name, "__") || strings.ContainsAny(name, "@#/") || name == "SAP__Messages" ||
		len(shape.Columns) >= maxOpenColumns {
		return nil
	}
	path := strings.TrimPrefix(parent.path+"/"+name, "/")
	property, target := shape.declared(path)
	switch next := d.PeekKind(); {
	case property != nil:
		shape.Add(path, property.Kind)
	case next == '[':
		grown(&row.Children, shape.addOpenChild(parent, name))
	case next == 'n' && target != nil:
		return nil
	case next != '{':
		shape.Add(path, value.Other)
	}
	return parent.member(name)
}

func (d *decoder) children(shape *Shape, into *value.Children) error {
	if d.PeekKind() == '[' {
		return d.array(func() error {
			if into.Total++; shape.Keep > 0 && into.Total > shape.Keep {
				return d.SkipValue()
			}
			row, err := d.childRow(shape)
			into.Rows = append(into.Rows, row)
			return err
		})
	}
	return d.object(func(name []byte) error {
		switch string(name) {
		case "results":
			return d.children(shape, into)
		case "__deferred":
			return errNotExpanded
		case "__next":
			into.Partial = true
		}
		return d.SkipValue()
	})
}

// childRow also reads a bare value, which an open shape meets in a collection that the model does not declare.
func (d *decoder) childRow(shape *Shape) (row value.Row, err error) {
	if shape.model == nil || d.PeekKind() == '{' {
		return d.row(shape)
	}
	return row, d.readColumn(new(recentMember), value.Other, &grown(&row.Values, shape.Add("value", value.Other))[0])
}

func normalizeValue(text string, kind value.Kind) string {
	switch {
	case kind == value.Time:
		text = normalizeTime(text)
	case kind.IsNumber() && strings.HasSuffix(text, "-"):
		// Hand-written services pass on ABAP's own way to write a sign.
		text = "-" + strings.TrimSpace(text[:len(text)-1])
	case kind == value.Other || kind.IsDate():
		text = normalizeDate(text, kind)
	}
	return text
}

// text reads a value as plain text. Numbers keep their digits, and arrays and objects stay JSON.
func (d *decoder) text() (string, error) {
	raw, err := d.ReadValue()
	if err != nil {
		return "", err
	}
	return decodeText(raw)
}

func decodeText(raw jsontext.Value) (text string, err error) {
	switch raw[0] {
	case 'n':
		return "", nil
	case '"':
		return string(unquote(raw)), nil
	case '[', '{':
		raw = raw.Clone()
		err = raw.Compact(jsontext.AllowInvalidUTF8(true))
	}
	return string(raw), err
}

func unquote(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The decoder has checked the syntax; the only error left is bad UTF-8, which is replaced.
	plain, _ := jsontext.AppendUnquote(nil, raw)
	return plain
}

// object calls each with the decoder at every member's value. The name is valid until each reads that value.
func (d *decoder) object(each func(name []byte) error) error {
	return d.between('{', '}', func() error {
		raw, err := d.ReadValue()
		if err != nil {
			return err
		}
		d.name = append(d.name[:0], unquote(raw)...)
		return each(d.name)
	})
}

func (d *decoder) array(each func() error) error { return d.between('[', ']', each) }

func (d *decoder) between(opening, closing jsontext.Kind, each func() error) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != opening {
		return fmt.Errorf("%v stands where %v belongs", token.Kind(), opening)
	}
	for d.PeekKind() != closing {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}
