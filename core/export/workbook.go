package export

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"syrup/core/report"
)

// Excel's limits.
const (
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
	maxCellLength   = 1<<15 - 1
)

const (
	// maxSheetBytes keeps each part of the archive below the 4 GiB at which it would need ZIP64.
	maxSheetBytes = 3 << 30
	// sampleRowCount is the number of leading rows that determine the column widths.
	sampleRowCount = 200
	minColumnWidth = 10
	maxColumnWidth = 50
)

// workbookEncoder streams an Office Open XML workbook (ECMA-376), with inline strings and a fixed set of styles.
//
// excelize is not used here: it adds 4 ms to every start of the program, and its stream writer copies
// the rows to the system's temporary directory. The tests read the files with it.
type workbookEncoder struct {
	archive *zip.Writer
	// columns includes the meaning columns. meanings is indexed like the caller's values.
	columns  []report.Column
	meanings []map[string]string
	// cells is the reused buffer of one row, with its meanings.
	cells []string
	// sample holds the leading rows until the first sheet starts, since the widths precede the rows.
	sample [][]string
	widths []int
	// sheets are those started so far. Rows that exceed one data sheet continue on the next.
	sheets   []*sheetWriter
	rowCount int
}

func newWorkbookEncoder(output io.Writer, columns []report.Column) (*workbookEncoder, error) {
	e := &workbookEncoder{archive: zip.NewWriter(output)}
	e.archive.RegisterCompressor(zip.Deflate, newCompressor())
	for i, label := range buildLabels(columns) {
		e.columns = append(e.columns, report.Column{Label: label, Kind: columns[i].Kind})
		e.meanings = append(e.meanings, columns[i].Meanings)
		if len(columns[i].Meanings) > 0 {
			e.columns = append(e.columns, report.Column{Label: label + " (meaning)", Kind: report.KindText})
		}
	}
	if len(e.columns) > maxSheetColumns {
		return nil, &workbookLimitError{"the number of columns", len(e.columns), maxSheetColumns}
	}
	return e, e.writePart("_rels/.rels", packageRelationships)
}

// newCompressor returns a zip.Compressor that reuses one fast flate.Writer for all parts.
func newCompressor() zip.Compressor {
	compressor, err := flate.NewWriter(nil, flate.BestSpeed)
	return func(part io.Writer) (io.WriteCloser, error) {
		compressor.Reset(part)
		return compressor, err
	}
}

// buildLabels returns the headers. Columns with equal labels are distinguished by their names.
func buildLabels(columns []report.Column) []string {
	counts := map[string]int{}
	for _, column := range columns {
		counts[column.Label]++
	}
	labels := make([]string, len(columns))
	for i, column := range columns {
		labels[i] = cmp.Or(column.Label, column.Name)
		if column.Label != "" && counts[column.Label] > 1 {
			labels[i] += " (" + column.Name + ")"
		}
		if column.Kind == report.KindTimestamp {
			labels[i] += " (UTC)"
		}
	}
	return labels
}

func (e *workbookEncoder) writeRow(values []string) error {
	e.rowCount++
	e.cells = e.cells[:0]
	for i, value := range values {
		e.cells = append(e.cells, value)
		if len(e.meanings[i]) > 0 {
			e.cells = append(e.cells, e.meanings[i][value])
		}
	}
	if len(e.sheets) > 0 {
		return e.writeCells(e.cells)
	}
	row := make([]string, len(e.cells))
	for i, cell := range e.cells {
		row[i] = strings.Clone(cell)
	}
	e.sample = append(e.sample, row)
	if len(e.sample) < sampleRowCount {
		return nil
	}
	return e.flushSample()
}

// flushSample sets the column widths, starts the first sheet and writes the sampled rows.
func (e *workbookEncoder) flushSample() error {
	for i, column := range e.columns {
		// The header needs room for its filter button, and a number for group separators and later, larger values.
		width := utf8.RuneCountInString(column.Label) + 4
		padding := 2
		if column.Kind == report.KindDecimal || column.Kind == report.KindInteger {
			padding = 7
		}
		for _, row := range e.sample {
			width = max(width, utf8.RuneCountInString(row[i])+padding)
		}
		e.widths = append(e.widths, min(max(width, minWidths[column.Kind], minColumnWidth), maxColumnWidth))
	}
	if err := e.startDataSheet(); err != nil {
		return err
	}
	for _, row := range e.sample {
		if err := e.writeCells(row); err != nil {
			return err
		}
	}
	e.sample = nil
	return nil
}

// minWidths prevents "####", which Excel shows for a date or a number that is wider than its column.
var minWidths = map[report.ColumnKind]int{report.KindDate: 12, report.KindTimestamp: 21, report.KindDecimal: 16}

func (e *workbookEncoder) getCurrentSheet() *sheetWriter { return e.sheets[len(e.sheets)-1] }

func (e *workbookEncoder) startDataSheet() error {
	name := "Data"
	if len(e.sheets) > 0 {
		name = fmt.Sprint("Data ", len(e.sheets)+1)
	}
	sheet, err := e.startSheet(name, e.widths, frozenHeaderView)
	if err != nil {
		return err
	}
	sheet.hasFilter = true
	for _, column := range e.columns {
		sheet.addText(column.Label, styleHeader)
	}
	return sheet.endRow()
}

func (e *workbookEncoder) startSheet(name string, widths []int, view string) (*sheetWriter, error) {
	if len(e.sheets) > 0 {
		if err := e.getCurrentSheet().finish(); err != nil {
			return nil, err
		}
	}
	part, err := e.createPart(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(e.sheets)+1))
	if err != nil {
		return nil, err
	}
	e.sheets = append(e.sheets, newSheetWriter(part, name, widths, view))
	return e.getCurrentSheet(), nil
}

func (e *workbookEncoder) writeCells(cells []string) error {
	if sheet := e.getCurrentSheet(); sheet.rowCount == maxSheetRows || sheet.byteCount > maxSheetBytes {
		if err := e.startDataSheet(); err != nil {
			return err
		}
	}
	sheet := e.getCurrentSheet()
	for i, value := range cells {
		sheet.addValue(e.columns[i].Kind, value)
	}
	return sheet.endRow()
}

func (e *workbookEncoder) finish(details Details) error {
	if len(e.sheets) == 0 {
		if err := e.flushSample(); err != nil {
			return err
		}
	}
	if err := e.writeDetails(details); err != nil {
		return err
	}
	for _, part := range buildMetadataParts(e.sheets) {
		if err := e.writePart(part.name, part.content); err != nil {
			return err
		}
	}
	return e.archive.Close()
}

func (e *workbookEncoder) writeDetails(details Details) error {
	entries := [][2]string{{"Question", details.Question}, {"System", details.System}}
	if !details.Time.IsZero() {
		entries = append(entries, [2]string{"Time", details.Time.Format("2006-01-02 15:04:05 -07:00")})
	}
	entries = append(entries, [2]string{"Rows", strconv.Itoa(e.rowCount)})
	if len(e.sheets) > 1 {
		notice := fmt.Sprintf("The rows exceed one sheet, and are on the sheets Data to %s.", e.getCurrentSheet().name)
		entries = append(entries, [2]string{"Note", notice})
	}
	for _, notice := range details.Notices {
		entries = append(entries, [2]string{"Note", notice})
	}
	sheet, err := e.startSheet("Details", []int{12, 110}, "")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry[1] == "" {
			continue
		}
		sheet.addText(entry[0], styleHeader)
		// An escape multiplies a character's length by at most 10, and a long question must not fail the export.
		sheet.addText(fmt.Sprintf("%.*s", maxCellLength/10, entry[1]), styleWrapped)
		if err := sheet.endRow(); err != nil {
			return err
		}
	}
	return sheet.finish()
}

func (e *workbookEncoder) createPart(name string) (io.Writer, error) {
	return e.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
}

func (e *workbookEncoder) writePart(name, content string) error {
	part, err := e.createPart(name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(part, xmlDeclaration+content)
	return err
}
