package rates

import (
	"slices"
	"strings"
	"unicode"
)

// header describes the columns of a file.
type header struct {
	line int
	// endOffset is the byte offset of the line after the header.
	endOffset int
	delimiter rune
	// names are the column names in upper case.
	names     []string
	dateIndex int
	// rateIndexes has the column "rate", or each currency's column in the European Central Bank's format.
	rateIndexes []int
	// fromIndex and toIndex are -1 in the European Central Bank's format.
	fromIndex, toIndex int
}

// isEuroReference reports whether the file has the European Central Bank's format.
func (h header) isEuroReference() bool { return h.fromIndex < 0 }

// factorWords name columns that scale a rate, as in SAP's table of rates.
var factorWords = []string{"FACTOR", "FACTORS", "RATIO", "UNIT", "UNITS", "FFACT", "TFACT"}

// findHeader returns the first line of content that names the required columns, with any delimiter.
func findHeader(content string) (header, *FileError) {
	lineNumber, endOffset := 0, 0
	for line := range strings.Lines(content) {
		lineNumber++
		endOffset += len(line)
		if lineNumber > maxHeaderLine {
			break
		}
		for _, delimiter := range ",;\t" {
			fields, err := newCSVReader(strings.ToUpper(line), delimiter).Read()
			if err != nil {
				continue
			}
			if columns, ok := matchHeader(fields); ok {
				columns.line, columns.endOffset, columns.delimiter = lineNumber, endOffset, delimiter
				return columns, columns.checkNames()
			}
		}
	}
	return header{}, &FileError{Message: "the header is missing or incomplete. Begin the file with the line " +
		"date,from,to,rate, or use the European Central Bank's eurofxref-hist.csv."}
}

func matchHeader(names []string) (header, bool) {
	for index, name := range names {
		names[index] = strings.TrimSpace(name)
	}
	columns := header{
		names:     names,
		dateIndex: slices.Index(names, "DATE"),
		fromIndex: slices.Index(names, "FROM"),
		toIndex:   slices.Index(names, "TO"),
	}
	if columns.dateIndex < 0 {
		return header{}, false
	}
	if rateIndex := slices.Index(names, "RATE"); rateIndex >= 0 {
		columns.rateIndexes = []int{rateIndex}
		return columns, columns.fromIndex >= 0 && columns.toIndex >= 0
	}
	for index, name := range names {
		if len(name) == 3 && isCurrencyCode(name) {
			columns.rateIndexes = append(columns.rateIndexes, index)
		}
	}
	// The format does not name its base currency. Other tables with a column for each currency may have another.
	hasEuroBase := slices.Contains(names, "USD") && slices.Contains(names, "JPY") && !slices.Contains(names, "EUR")
	return columns, hasEuroBase && columns.fromIndex < 0 && columns.toIndex < 0
}

// checkNames rejects columns that would change the meaning of a rate if they were ignored.
func (h header) checkNames() *FileError {
	usedIndexes := append([]int{h.dateIndex, h.fromIndex, h.toIndex}, h.rateIndexes...)
	for index, name := range h.names {
		source := cell{line: h.line, text: strings.ToLower(name)}
		if first := slices.Index(h.names, name); first != index && slices.Contains(usedIndexes, first) {
			return newCellError(source, "column", "occurs twice. Delete or rename one.")
		}
		words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(factorWords, word) }) {
			return newCellError(source, "column", "is not supported. Give each rate for one unit, and delete the column.")
		}
	}
	return nil
}

// isCurrencyCode accepts ISO 4217 codes and SAP's own, such as USDN, which have up to five characters.
func isCurrencyCode(code string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return len(code) >= 3 && len(code) <= 5 && strings.Trim(code[:2], letters) == "" &&
		strings.Trim(code, letters+"0123456789") == ""
}
