package export_test

import (
	"archive/zip"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"syrup/core/export"
	"syrup/core/report"
)

func openWorkbook(t *testing.T, path string) *excelize.File {
	t.Helper()
	workbook, err := excelize.OpenFile(path)
	requireNoError(t, err)
	t.Cleanup(func() { workbook.Close() })
	return workbook
}

func assertRows(t *testing.T, workbook *excelize.File, sheet string, expected ...[]string) {
	t.Helper()
	rows, err := workbook.GetRows(sheet)
	if err != nil || !slices.EqualFunc(rows, expected, slices.Equal) {
		t.Errorf("%s: got %q (error %v); expected %q", sheet, rows, err, expected)
	}
}

func readPart(t *testing.T, path, name string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	requireNoError(t, err)
	defer archive.Close()
	part, err := archive.Open(name)
	requireNoError(t, err)
	content, err := io.ReadAll(part)
	requireNoError(t, err)
	return string(content)
}

func writeOrders(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "orders.xlsx")
	columns := []report.Column{
		{Name: "SalesOrder", Label: "Order", Kind: report.KindText},
		{Name: "Status", Kind: report.KindText, Meanings: map[string]string{"A": "open", "": "not relevant"}},
		{Name: "Net", Label: "Amount", Kind: report.KindDecimal},
		{Name: "Gross", Label: "Amount", Kind: report.KindDecimal},
		{Name: "Created", Label: "Date", Kind: report.KindDate},
		{Name: "Changed", Label: "Changed", Kind: report.KindTimestamp},
	}
	details := export.Details{
		Question: "=orders & <items>", System: "dev", Notices: []string{"Without rejected orders."},
		Time: time.Date(2027, 1, 6, 9, 30, 0, 0, time.FixedZone("", 3600)),
	}
	writeFile(t, path, columns, details,
		[]string{"0004", "A", "-1234.50", "1000", "2024-02-29", "2024-02-29T10:00:00Z"},
		[]string{"=1+1", "", "", "0.125", "9999-12-31", ""})
	return path
}

func TestWorkbookHasLabelsMeaningsFiltersAndDetails(t *testing.T) {
	path := writeOrders(t)
	workbook := openWorkbook(t, path)
	assertRows(t, workbook, "Data",
		[]string{"Order", "Status", "Status (meaning)", "Amount (Net)", "Amount (Gross)", "Date", "Changed (UTC)"},
		[]string{"0004", "A", "open", "-1,234.50", "1,000", "2024-02-29", "2024-02-29 10:00:00"},
		[]string{"=1+1", "", "not relevant", "", "0.125", "9999-12-31"})
	assertRows(t, workbook, workbook.GetSheetName(1),
		[]string{"Question", "=orders & <items>"}, []string{"System", "dev"},
		[]string{"Time", "2027-01-06 09:30:00 +01:00"}, []string{"Rows", "2"}, []string{"Note", "Without rejected orders."})
	if panes, err := workbook.GetPanes("Data"); !panes.Freeze || panes.YSplit != 1 {
		t.Errorf("the header is not frozen: %+v, %v", panes, err)
	}
	if width, err := workbook.GetColWidth("Data", "G"); width < float64(len("2024-02-29 10:00:00")) {
		t.Errorf("the timestamp column has the width %v, %v", width, err)
	}
	if sheet := readPart(t, path, "xl/worksheets/sheet1.xml"); !strings.Contains(sheet, `<autoFilter ref="A1:G3"/>`) {
		t.Errorf("no filter covers the rows of %s", sheet)
	}
}

func TestLibreOfficeReadsTheWorkbook(t *testing.T) {
	program, err := exec.LookPath("soffice")
	if err != nil {
		t.Skip("LibreOffice (soffice) is not installed")
	}
	path := writeOrders(t)
	directory := filepath.Dir(path)
	// The filter options are: comma, double quote, UTF-8, first line, no formats, en-US, quote all text cells.
	output, err := exec.CommandContext(t.Context(), program, "-env:UserInstallation=file:///"+filepath.ToSlash(t.TempDir()),
		"--headless", "--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true", "--outdir", directory, path,
	).
		CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	expected := `"0004","A","open","-1,234.50","1,000",2024-02-29,2024-02-29 10:00:00` + "\n" +
		`"=1+1",,"not relevant",,0.125,9999-12-31,` + "\n"
	actual := strings.ReplaceAll(readFile(t, filepath.Join(directory, "orders.csv")), "\r", "")
	if !strings.HasSuffix(actual, expected) {
		t.Errorf("got %q; expected the rows %q", actual, expected)
	}
}

func TestWorkbookCellTypes(t *testing.T) {
	const number, text, boolean = excelize.CellTypeUnset, excelize.CellTypeInlineString, excelize.CellTypeBool
	cases := []struct {
		kind          report.ColumnKind
		value, stored string
		cellType      excelize.CellType
	}{
		{report.KindText, "0004", "0004", text},
		{report.KindText, " a\u202Eb\u0085\U000E0041 ", ` a\u202Eb\u0085\U000E0041 `, text},
		{report.KindText, "a_x000D_b", "a_x000D_b", text},
		{report.KindPeriod, "2026-03", "2026-03", text},
		{report.KindInteger, "2026", "2026", number},
		{report.KindDecimal, "1234567890123.450", "1234567890123.45", number},
		{report.KindDecimal, "12345678901234.56", "12345678901234.56", text},
		{report.KindDecimal, "1.5E-7", "0.00000015", number},
		{report.KindDecimal, "1E-400", "1E-400", text},
		{report.KindDecimal, "NaN", "NaN", text},
		{report.KindBoolean, "true", "1", boolean},
		{report.KindDate, "2024-02-29", "45351", number},
		{report.KindDate, "0001-01-01", "0001-01-01", text},
		{report.KindDate, "2024-02-29T12:00:00", "45351.5", number},
		{report.KindTimestamp, "2024-02-29T13:00:00.123+01:00", "45351.5", number},
		{report.KindTime, "06:00:00", "0.25", number},
		{report.KindTime, "P1D", "P1D", text},
	}
	var columns []report.Column
	var row []string
	for i, c := range cases {
		columns = append(columns, report.Column{Name: strconv.Itoa(i), Kind: c.kind})
		row = append(row, c.value)
	}
	path := filepath.Join(t.TempDir(), "types.xlsx")
	writeFile(t, path, columns, export.Details{}, row)
	workbook := openWorkbook(t, path)
	for i, c := range cases {
		cell, _ := excelize.CoordinatesToCellName(i+1, 2)
		stored, _ := workbook.GetCellValue("Data", cell, excelize.Options{RawCellValue: true})
		cellType, _ := workbook.GetCellType("Data", cell)
		if stored != c.stored || cellType != c.cellType {
			t.Errorf("%s %q: got %q of type %v; expected %q of type %v", c.kind, c.value, stored, cellType, c.stored, c.cellType)
		}
	}
}

func TestWorkbookKeepsAnyText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text.xlsx")
	fragment := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"_x0041_", "_x005F", "]]>", " ", "\r\n", "\xff"}))
	// More than 702 columns need names of three letters.
	columns := slices.Repeat(textColumns[:1], 710)
	row := make([]string, len(columns))
	for i := range row {
		row[i] = strings.Join(rapid.SliceOfN(fragment, 1, 4).Example(i), "") + "."
	}
	writeFile(t, path, columns, export.Details{}, row)
	rows, err := openWorkbook(t, path).GetRows("Data")
	requireNoError(t, err)
	for i, value := range row {
		if expected := report.EscapeInvisible(value); rows[1][i] != expected {
			t.Errorf("got %q; expected %q", rows[1][i], expected)
		}
	}
}

func TestWorkbookRefusesTextLongerThanACell(t *testing.T) {
	directory := t.TempDir()
	writer, err := export.Create(filepath.Join(directory, "a.xlsx"), textColumns)
	requireNoError(t, err)
	requireNoError(t, writer.WriteRow([]string{strings.Repeat("ü", 32767), strings.Repeat("x", 32768)}))
	err = writer.Commit(export.Details{})
	if err == nil || !strings.Contains(err.Error(), "cell B2") || !strings.Contains(err.Error(), "Export to .csv") {
		t.Errorf("got %v", err)
	}
	assertFileCount(t, directory, 0)
}

func TestRowsBeyondOneSheetContinueInConstantMemory(t *testing.T) {
	const rowCount = excelize.TotalRows + 1
	path := filepath.Join(t.TempDir(), "large.xlsx")
	writer, err := export.Create(path, []report.Column{{Name: "Number", Kind: report.KindInteger}})
	requireNoError(t, err)
	heapBefore := measureLiveHeap()
	row := make([]string, 1)
	for i := range rowCount {
		row[0] = strconv.Itoa(i + 1)
		if err := writer.WriteRow(row); err != nil {
			t.Fatal(err)
		}
	}
	if growth := measureLiveHeap() - heapBefore; growth > 4<<20 {
		t.Errorf("the heap grew by %d bytes", growth)
	}
	requireNoError(t, writer.Commit(export.Details{}))

	first := readPart(t, path, "xl/worksheets/sheet1.xml")
	if count := strings.Count(first, "<row "); count != excelize.TotalRows || !strings.Contains(first, "<v>1048575</v>") {
		t.Errorf("the first sheet has %d rows", count)
	}
	workbook := openWorkbook(t, path)
	assertRows(t, workbook, "Data 2", []string{"Number"}, []string{"1048576"}, []string{"1048577"})
	assertRows(t, workbook, "Details", []string{"Rows", "1048577"},
		[]string{"Note", "The rows exceed one sheet, and are on the sheets Data to Data 2."})
}

func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
