package export

import (
	"io"
	"strconv"
	"strings"

	"syrup/core/report"
)

// byteOrderMark makes Excel read the file as UTF-8.
const byteOrderMark = "\uFEFF"

// csvEncoder writes the columns' names as the header, and no column that the rows lack, since programs read the file.
type csvEncoder struct {
	output  io.Writer
	columns []report.Column
	line    []byte
}

func newCSVEncoder(output io.Writer, columns []report.Column) (*csvEncoder, error) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = report.EncodeCSVField(column.Name)
	}
	_, err := io.WriteString(output, byteOrderMark+strings.Join(names, ",")+"\n")
	return &csvEncoder{output: output, columns: columns}, err
}

func (e *csvEncoder) writeRow(values []string) error {
	line := e.line[:0]
	for i, value := range values {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, encodeField(e.columns[i].Kind, value)...)
	}
	if len(line) == 0 {
		// Readers skip an empty line.
		line = append(line, `""`...)
	}
	line = append(line, '\n')
	e.line = line
	_, err := e.output.Write(line)
	return err
}

// encodeField leaves a negative number as it is, although text that starts with a minus is escaped.
func encodeField(kind report.ColumnKind, value string) string {
	if isPlainField(value) {
		return value
	}
	if _, isNumber := parseNumber(kind, value); isNumber {
		return value
	}
	return report.EncodeCSVField(value)
}

// isPlainField recognises most IDs, codes, dates, amounts and names, which need no escape, in one pass.
func isPlainField(value string) bool {
	for i := range len(value) {
		c := value[i]
		isAlphanumeric := '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isAlphanumeric && (i == 0 || c != '-' && c != '.' && c != ' ') {
			return false
		}
	}
	return true
}

func (e *csvEncoder) finish(Details) error { return nil }

// parseNumber fails unless kind is numeric and value is a finite number in decimal notation.
func parseNumber(kind report.ColumnKind, value string) (float64, bool) {
	if kind != report.KindInteger && kind != report.KindDecimal || value == "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil && strings.Trim(value, "0123456789+-.eE") == ""
}
