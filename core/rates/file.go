package rates

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// FileName is the name of the user's rates file in the config directory.
const FileName = "exchange-rates.csv"

const (
	// maxFileBytes is eight times the size of the European Central Bank's history.
	maxFileBytes = 16 << 20
	// maxHeaderLine is the last line in which the header is searched for, below titles and export details.
	maxHeaderLine = 20
)

// FileError reports content of a rates file that cannot be read with certainty.
type FileError struct {
	Path string
	// Line is 1-based, or 0 if the error concerns the whole file.
	Line int
	// Message names the value, the cause and the fix.
	Message string
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.Path, e.Message)
	}
	return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, e.Message)
}

func newCellError(source cell, columnName, format string, arguments ...any) *FileError {
	subject := fmt.Sprintf("the %s %.40q ", columnName, source.text)
	return &FileError{Line: source.line, Message: subject + fmt.Sprintf(format, arguments...)}
}

// Load reads a CSV file with the columns date, from, to and rate, or the European Central Bank's file of euro
// reference rates. A missing file gives an error that wraps fs.ErrNotExist, and invalid content a *FileError.
func Load(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read exchange rates: %w", err)
	}
	defer file.Close()
	// Every value that is read is ASCII, so a legacy code page affects only titles and comments.
	decoder := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	var content strings.Builder
	if _, err := io.Copy(&content, io.LimitReader(decoder, maxFileBytes+1)); err != nil {
		return nil, fmt.Errorf("read exchange rates: %w", err)
	}
	table, fileError := parseFile(content.String())
	if fileError != nil {
		fileError.Path = path
		return nil, fileError
	}
	return table, nil
}

func parseFile(content string) (*Table, *FileError) {
	if len(content) > maxFileBytes {
		return nil, &FileError{Message: "the file exceeds the maximum of 16 MB. Delete rates that are not needed."}
	}
	if strings.HasPrefix(content, "PK\x03\x04") {
		return nil, &FileError{Message: "the file is a workbook or a ZIP archive. Save it as CSV, or unpack it."}
	}
	// NFKC turns full-width characters and no-break spaces into ASCII.
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(norm.NFKC.String(content))
	columns, fileError := findHeader(content)
	if fileError != nil {
		return nil, fileError
	}
	records, fileError := readRecords(content, columns)
	if fileError != nil {
		return nil, fileError
	}
	return buildTable(columns, records)
}

// record is one non-empty line below the header. It has as many fields as the header.
type record struct {
	line   int
	fields []string
}

func (r record) getCell(index int) cell { return cell{line: r.line, text: r.fields[index]} }

func newCSVReader(content string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	// With tabs as delimiters, the option would also remove empty fields.
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

func readRecords(content string, columns header) ([]record, *FileError) {
	reader := newCSVReader(content[columns.endOffset:], columns.delimiter)
	var records []record
	for {
		fields, err := reader.Read()
		if parseError, ok := errors.AsType[*csv.ParseError](err); ok {
			message := fmt.Sprintf("%v. Correct the quotation marks, or save the file as CSV again.", parseError.Err)
			return nil, &FileError{Line: columns.line + parseError.StartLine, Message: message}
		}
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		line, _ := reader.FieldPos(0)
		current := record{line: columns.line + line, fields: make([]string, len(columns.names))}
		for index, field := range fields {
			field = strings.TrimSpace(field)
			if field == "" {
				continue
			}
			if index >= len(columns.names) || columns.names[index] == "" {
				return nil, newCellError(cell{current.line, field}, "value",
					"is in a column without a name. Write rates with a decimal point, and name every column.")
			}
			current.fields[index] = field
		}
		if slices.ContainsFunc(current.fields, func(field string) bool { return field != "" }) {
			records = append(records, current)
		}
	}
}
