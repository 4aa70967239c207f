package export

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"syrup/core/report"
)

const (
	// maxNumberDigits is the precision of an Excel number. A longer number is written as text, so that no digit is lost.
	maxNumberDigits = 15
	// unixEpochSerial is Excel's serial number of 1970-01-01.
	unixEpochSerial = 25569
	secondsPerDay   = 24 * 60 * 60
)

// sheetWriter writes the XML of one worksheet, a cell at a time.
type sheetWriter struct {
	output    io.Writer
	name      string
	hasFilter bool
	// columnNames are A, B, … for each column.
	columnNames []string
	buffer      bytes.Buffer
	// rowCount and byteCount cover the completed rows. columnIndex is that of the next cell.
	rowCount, columnIndex int
	byteCount             int64
	rowNumber             []byte
	// err is the first error of a cell; endRow returns it.
	err error
}

func newSheetWriter(output io.Writer, name string, widths []int, view string) *sheetWriter {
	s := &sheetWriter{output: output, name: name}
	s.buffer.WriteString(xmlDeclaration + `<worksheet xmlns="` + mainNamespace + `">` + view + `<cols>`)
	for i, width := range widths {
		s.columnNames = append(s.columnNames, formatColumnName(i))
		fmt.Fprintf(&s.buffer, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	s.buffer.WriteString(`</cols><sheetData>`)
	return s
}

func formatColumnName(index int) string {
	letter := string(rune('A' + index%26))
	if index < 26 {
		return letter
	}
	return formatColumnName(index/26-1) + letter
}

// addValue writes a typed cell. IDs, and values that Excel cannot represent exactly, are written as text.
func (s *sheetWriter) addValue(kind report.ColumnKind, value string) {
	if value == "" {
		s.skipCell()
		return
	}
	if kind == report.KindBoolean && (value == "true" || value == "false") {
		s.addBoolean(value == "true")
		return
	}
	if number, style, ok := convertToNumber(kind, value); ok {
		s.startCell(style)
		s.buffer.WriteString(`><v>`)
		s.buffer.Write(strconv.AppendFloat(s.buffer.AvailableBuffer(), number, 'f', -1, 64))
		s.buffer.WriteString(`</v></c>`)
		return
	}
	s.addText(value, styleText)
}

// convertToNumber returns the number that Excel stores for a numeric, date or time value.
func convertToNumber(kind report.ColumnKind, value string) (number float64, style cellStyle, ok bool) {
	switch kind {
	case report.KindDate, report.KindTimestamp:
		return convertDate(value)
	case report.KindTime:
		clock, err := time.Parse(time.TimeOnly, value)
		seconds := clock.Sub(clock.Truncate(24 * time.Hour)).Seconds()
		return seconds / secondsPerDay, styleTime, err == nil
	}
	number, ok = parseNumber(kind, value)
	if !ok {
		return 0, styleGeneral, false
	}
	mantissa, style := value, styleInteger
	_, fraction, _ := strings.Cut(value, ".")
	if exponentIndex := strings.IndexAny(value, "eE"); exponentIndex >= 0 {
		mantissa, style = value[:exponentIndex], styleGeneral
	} else if kind == report.KindDecimal || fraction != "" {
		style = styleDecimal + cellStyle(min(len(fraction), maxNumberDigits))
	}
	digits := strings.Trim(mantissa, "+-0.")
	digitCount := len(digits) - strings.Count(digits, ".")
	underflows := math.Abs(number) < 1e-307 && digitCount > 0
	return number, style, digitCount <= maxNumberDigits && !underflows
}

func convertDate(value string) (serial float64, style cellStyle, ok bool) {
	layout, style := time.RFC3339, styleTimestamp
	switch {
	case len(value) <= len(time.DateOnly):
		layout, style = time.DateOnly, styleDate
	case !strings.ContainsAny(value[len(time.DateOnly):], "Z+-"):
		layout = "2006-01-02T15:04:05"
	}
	instant, err := time.Parse(layout, value)
	// Excel's serial numbers are wrong before March 1900, and end with the year 9999.
	year := instant.UTC().Year()
	return unixEpochSerial + float64(instant.Unix())/secondsPerDay, style, err == nil && year > 1900 && year <= 9999
}

func (s *sheetWriter) addBoolean(value bool) {
	s.startCell(styleGeneral)
	if value {
		s.buffer.WriteString(` t="b"><v>1</v></c>`)
	} else {
		s.buffer.WriteString(` t="b"><v>0</v></c>`)
	}
}

// getEscapePattern matches text that Excel would decode as the character with that hexadecimal code.
var getEscapePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`) })

// addText writes an inline string, which Excel never evaluates as a formula.
func (s *sheetWriter) addText(text string, style cellStyle) {
	s.startCell(style)
	if isPlainText(text) {
		s.buffer.WriteString(` t="inlineStr"><is><t>`)
		s.buffer.WriteString(text)
	} else {
		text = report.EscapeInvisible(text)
		s.buffer.WriteString(` t="inlineStr"><is><t xml:space="preserve">`)
		escaped := text
		if strings.Contains(text, "_x") {
			escaped = getEscapePattern().ReplaceAllString(text, "_x005F_$1")
		}
		_ = xml.EscapeText(&s.buffer, []byte(escaped)) // A bytes.Buffer does not fail.
	}
	s.buffer.WriteString(`</t></is></c>`)
	if len(text) > maxCellLength && s.err == nil {
		if length := len(utf16.Encode([]rune(text))); length > maxCellLength {
			cell := s.columnNames[s.columnIndex-1] + string(s.rowNumber)
			s.err = &workbookLimitError{"the length of the text in cell " + cell, length, maxCellLength}
		}
	}
}

// isPlainText reports whether text is ASCII that needs no escape and has no surrounding space.
func isPlainText(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '<' || c == '>' || c == '&' || c == '_' {
			return false
		}
	}
	return !strings.HasPrefix(text, " ") && !strings.HasSuffix(text, " ")
}

// skipCell advances to the next column, and starts the row at its first.
func (s *sheetWriter) skipCell() {
	if s.columnIndex == 0 {
		s.rowNumber = strconv.AppendInt(s.rowNumber[:0], int64(s.rowCount+1), 10)
		s.buffer.WriteString(`<row r="`)
		s.buffer.Write(s.rowNumber)
		s.buffer.WriteString(`">`)
	}
	s.columnIndex++
}

// startCell writes a cell's start tag without its closing bracket.
func (s *sheetWriter) startCell(style cellStyle) {
	s.skipCell()
	tag := append(s.buffer.AvailableBuffer(), `<c r="`...)
	tag = append(tag, s.columnNames[s.columnIndex-1]...)
	tag = append(tag, s.rowNumber...)
	tag = append(tag, `" s="`...)
	tag = strconv.AppendInt(tag, int64(style), 10)
	s.buffer.Write(append(tag, '"'))
}

func (s *sheetWriter) endRow() error {
	s.buffer.WriteString(`</row>`)
	s.rowCount++
	s.columnIndex = 0
	if s.err != nil || s.buffer.Len() < bufferBytes {
		return s.err
	}
	return s.flush()
}

func (s *sheetWriter) flush() error {
	written, err := s.buffer.WriteTo(s.output)
	s.byteCount += written
	return err
}

// getLastCell returns the column name and row number of the bottom right cell.
func (s *sheetWriter) getLastCell() (columnName string, rowNumber int) {
	return s.columnNames[len(s.columnNames)-1], s.rowCount
}

func (s *sheetWriter) finish() error {
	columnName, rowNumber := s.getLastCell()
	cellRange := fmt.Sprintf("A1:%s%d", columnName, rowNumber)
	s.buffer.WriteString(`</sheetData>`)
	if s.hasFilter {
		fmt.Fprintf(&s.buffer, `<autoFilter ref="%s"/>`, cellRange)
	}
	// Excel would otherwise flag every ID as a number that is stored as text.
	fmt.Fprintf(&s.buffer, `<ignoredErrors><ignoredError sqref="%s" numberStoredAsText="1"/></ignoredErrors>`, cellRange)
	s.buffer.WriteString(`</worksheet>`)
	return s.flush()
}
