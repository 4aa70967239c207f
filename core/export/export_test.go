package export_test

import (
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"pgregory.net/rapid"

	"syrup/core/export"
	"syrup/core/report"
)

var textColumns = []report.Column{{Name: "A", Kind: report.KindText}, {Name: "B", Kind: report.KindText}}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func requireNoError(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t fataler, path string, columns []report.Column, details export.Details, rows ...[]string) {
	t.Helper()
	writer, err := export.Create(path, columns)
	requireNoError(t, err)
	defer writer.Abort()
	for _, row := range rows {
		requireNoError(t, writer.WriteRow(row))
	}
	requireNoError(t, writer.Commit(details))
}

func readFile(t fataler, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	return string(content)
}

func assertFileCount(t *testing.T, directory string, expected int) {
	t.Helper()
	entries, err := os.ReadDir(directory)
	if err != nil || len(entries) != expected {
		t.Errorf("directory holds %v (error %v); expected %d files", entries, err, expected)
	}
}

func TestCSVHasFieldNamesAndEscapedValues(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.CSV")
	columns := []report.Column{
		{Name: "Status", Label: "Order status", Kind: report.KindText, Meanings: map[string]string{"A": "open"}},
		{Name: "sum(Amount)", Kind: report.KindDecimal},
	}
	writeFile(t, path, columns, export.Details{Question: "not stored"},
		[]string{"A", "-1234.50"},
		[]string{"=1+1", "-1+1"},
		[]string{"x;=1+1;", "-Inf"},
		[]string{"Kühne, \"K\"\nAG", ""},
		[]string{"a\u202Eb\u0085c\U000E0041\xff", "1E-7"},
	)
	expected := "\uFEFFStatus,sum(Amount)\nA,-1234.50\n'=1+1,'-1+1\n\"x;'=1+1;\",'-Inf\n\"Kühne, \"\"K\"\"\nAG\",\n" +
		`a\u202Eb\u0085c\U000E0041` + "\uFFFD,1E-7\n"
	if actual := readFile(t, path); actual != expected {
		t.Errorf("got %q; expected %q", actual, expected)
	}
}

func TestCSVKeepsARowWithOneEmptyValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	writeFile(t, path, textColumns[:1], export.Details{}, []string{""})
	if records, err := csv.NewReader(strings.NewReader(readFile(t, path))).ReadAll(); len(records) != 2 {
		t.Errorf("got %q, %v; expected the header and one row", records, err)
	}
}

func TestCSVFieldStartsNoFormulaUnderAnySeparator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("=+-@;,\t\n\" a1ü"))).Draw(t, "text")
		line := "first," + report.EncodeCSVField(text) + ",last\n"
		record, err := csv.NewReader(strings.NewReader(line)).Read()
		requireNoError(t, err)
		if len(record) != 3 || strings.ReplaceAll(record[1], "'", "") != text {
			t.Fatalf("%q is read as %q", line, record)
		}
		cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(";\t\n", r) })
		for _, cell := range append(cells, record[1]) {
			if strings.IndexAny(strings.TrimLeft(cell, "\" \t\n"), "=+-@") == 0 {
				t.Fatalf("%q has the formula %q", line, cell)
			}
		}
	})
}

func TestAbortKeepsTheExistingFileAndLeavesNoOther(t *testing.T) {
	for _, name := range []string{"a.csv", "a.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		requireNoError(t, os.WriteFile(path, []byte("old"), 0o600))
		writer, err := export.Create(path, textColumns)
		requireNoError(t, err)
		for range 20_000 {
			requireNoError(t, writer.WriteRow([]string{"one", "two"}))
		}
		if runtime.GOOS != "windows" {
			// The spool file has no name, so a killed process leaves nothing either.
			assertFileCount(t, filepath.Dir(path), 1)
		}
		writer.Abort()
		for _, err := range []error{writer.WriteRow([]string{"", ""}), writer.Commit(export.Details{})} {
			if !errors.Is(err, export.ErrClosed) {
				t.Errorf("%s: got %v after Abort; expected ErrClosed", name, err)
			}
		}
		assertFileCount(t, filepath.Dir(path), 1)
		if content := readFile(t, path); content != "old" {
			t.Errorf("%s was replaced by %q", name, content)
		}
	}
}

func TestFailedRowPreventsCommit(t *testing.T) {
	directory := t.TempDir()
	writer, err := export.Create(filepath.Join(directory, "a.csv"), textColumns)
	requireNoError(t, err)
	if writer.WriteRow([]string{"one"}) == nil || writer.Commit(export.Details{}) == nil {
		t.Error("a row with a missing value was accepted")
	}
	assertFileCount(t, directory, 0)
}

func TestCommitWritesThroughASymbolicLink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link.csv")
	requireNoError(t, os.WriteFile(target, nil, 0o600))
	if err := os.Symlink(target, link); err != nil {
		t.Skip("symbolic links are unavailable:", err)
	}
	writeFile(t, link, textColumns, export.Details{})
	if content := readFile(t, target); content != "\uFEFFA,B\n" {
		t.Errorf("the target holds %q", content)
	}
}

func TestCheckPathNamesTheCause(t *testing.T) {
	directory := t.TempDir()
	requireNoError(t, os.Mkdir(filepath.Join(directory, "directory.csv"), 0o700))
	for name, expected := range map[string]string{
		"a.pdf": "must end in .csv or .xlsx", "missing/a.csv": "does not exist", "directory.csv": "not a regular file",
	} {
		if err := export.CheckPath(filepath.Join(directory, name)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v; expected %q", name, err, expected)
		}
	}
}

func TestNewDownloadPathIsSafeAndUnused(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "Downloads")
	t.Cleanup(xdg.Reload)
	xdg.UserDirs.Download = directory
	var paths []string
	for _, title := range []string{"sales orders", "sales orders", `../..\x:y`, "", "CON", strings.Repeat("𠀀", 300)} {
		path, err := export.NewDownloadPath(title, "XLSX")
		requireNoError(t, err)
		if filepath.Dir(path) != directory || strings.Count(filepath.Base(path), ".") != 1 || slices.Contains(paths, path) {
			t.Errorf("%q: got %s", title, path)
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		writeFile(t, path, textColumns, export.Details{})
	}
	assertFileCount(t, directory, len(paths))
	if name := filepath.Base(paths[0]); !strings.HasPrefix(name, "sales-orders-20") {
		t.Errorf("the name is %s", name)
	}
	if _, err := export.NewDownloadPath("a", "exe"); err == nil {
		t.Error("the format exe was accepted")
	}
}
