package data_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func (s *system) runExport(file string, args ...string) (path string, output harness.Output) {
	path = filepath.Join(s.t.TempDir(), file)
	return path, harness.New(s.t).Run(append([]string{"export", "--env-file", s.envFile, "--out", path}, args...)...)
}

func readCSV(t *testing.T, path string) (rows []demo.Row) {
	t.Helper()
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(content), "\uFEFF"))).ReadAll()
	requireNoError(t, err)
	for _, record := range records[1:] {
		row := demo.Row{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestAnExportHoldsTheWholeResult(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{PageSize: 700})
	path, _ := s.runExport("orders.csv", "entity=sales orders")
	assertSameRows(t, "orders", readCSV(t, path), getRows("A_SalesOrder"), "SalesOrder", "SalesOrderDate",
		"TotalNetAmount", "TransactionCurrency", "OverallSDDocumentRejectionSts")

	path, _ = s.runExport("customers.csv", "entity=sales orders", "groupBy=customer", "aggregate=sum(amount)")
	sums := rankByAmount(sumBy(listCountedOrders(), "TotalNetAmount", "SoldToParty", "TransactionCurrency"),
		"sum(TotalNetAmount)", "TransactionCurrency", 5000)
	sums = addField(sums, "SoldToPartyName",
		newLookup(getRows("A_BusinessPartner"), "Customer", "BusinessPartnerFullName", "SoldToParty"))
	assertSameRows(t, "customers", readCSV(t, path), sums, "SoldToParty", "SoldToPartyName", "sum(TotalNetAmount)")
}

func TestExportedValuesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	const long = "12345678901234567890.01"
	s := newThingsSystem(t,
		demo.Row{"Id": "0004", "Name": "=1+1", "Amount": "-1234.50", "Currency": "EUR", "Day": "2024-02-29"},
		demo.Row{"Id": "X", "Name": "Kühne, \"K\"\nAG", "Amount": long, "Currency": "EUR"})
	args := []string{"entity=ZODD_SRV/Things", "fields=Name,Amount,Day"}

	path, _ := s.runExport("things.csv", args...)
	assertSameRows(t, "csv", readCSV(t, path), []demo.Row{
		{"Id": "0004", "Name": "'=1+1", "Amount": "-1234.50", "Day": "2024-02-29"},
		{"Id": "X", "Name": "Kühne, \"K\"\nAG", "Amount": long},
	}, "Id", "Name", "Amount", "Day")

	path, _ = s.runExport("things.xlsx", args...)
	book, err := excelize.OpenFile(path)
	requireNoError(t, err)
	defer book.Close()
	for cell, expected := range map[string]struct {
		stored, shown string
		isText        bool
	}{
		"A2": {"0004", "0004", true}, "B2": {"=1+1", "=1+1", true}, "C2": {"-1234.5", "-1,234.50", false},
		"E2": {"45351", "2024-02-29", false}, "C3": {long, long, true},
	} {
		stored, _ := book.GetCellValue("Data", cell, excelize.Options{RawCellValue: true})
		shown, _ := book.GetCellValue("Data", cell)
		kind, _ := book.GetCellType("Data", cell)
		formula, _ := book.GetCellFormula("Data", cell)
		isText := slices.Contains([]excelize.CellType{excelize.CellTypeInlineString, excelize.CellTypeSharedString}, kind)
		if stored != expected.stored || shown != expected.shown || isText != expected.isText || formula != "" {
			t.Errorf("%s: stored %q, shown %q, text %v, formula %q; expected %+v", cell, stored, shown, isText, formula,
				expected)
		}
	}
}

func TestAFailedExportLeavesNoFile(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for file, args := range map[string][]string{"a.pdf": {"entity=orders"},
		"b.csv": {"entity=orders", "fields=Nothing"}, "c.xlsx": {"entity=orders", "expand=items"}} {
		path, output := s.runExport(file, args...)
		if left, _ := os.ReadDir(filepath.Dir(path)); output.Code != 1 || output.Stderr == "" || len(left) > 0 {
			t.Errorf("%s: %+v, and left %v", file, output, left)
		}
	}
}
