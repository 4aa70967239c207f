package app_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	fynetest "fyne.io/fyne/v2/test"

	"syrup/app/questions"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

func (u *user) findGrid() *widgets.Grid {
	u.t.Helper()
	return findControl(u, "", "of a result", func(*widgets.Grid) bool { return true })
}

func (u *user) findChart() *widgets.Chart {
	u.t.Helper()
	return findControl(u, "", "of a result", func(*widgets.Chart) bool { return true })
}

func (u *user) tapHeader(columnIndex int) {
	u.t.Helper()
	title := u.findGrid().Columns[columnIndex].Title
	u.layOut()
	fynetest.Tap(findControl(u, "", title, func(header *widgets.GridHeader) bool {
		return strings.HasPrefix(header.GetTitle(), title)
	}))
}

func (u *user) waitForSortMark(mark string) *widgets.Grid {
	u.t.Helper()
	return findControl(u, "", "sorted"+mark, func(grid *widgets.Grid) bool { return grid.Columns[0].SortMark == mark })
}

func (u *user) runInTry(tool string, namesAndValues ...string) {
	u.t.Helper()
	u.open("Try").selectOption(tool)
	u.fillEntries(namesAndValues...)
	u.tapButton("Run")
	u.findGrid()
}

func (u *user) saveResultAs(fileName string) {
	u.t.Helper()
	u.tapButton("Excel…")
	u.fillEntries("Name", fileName, "Folder", u.directory)
	u.tapButton("Save")
}

func TestTheGridPagesAndSortsAllRows(t *testing.T) {
	u := newReturningUser(t).launch()
	u.runInTry("get-business-partners")
	u.waitForText("Rows 1–5 of 2,000")
	firstID := u.findGrid().Rows[0][0]
	u.tapButton("Next")
	u.waitForText("Rows 6–10 of 2,000")
	u.tapButton("Previous")
	u.waitForText("Rows 1–5 of 2,000")
	u.tapButton("Show 1,000")
	u.waitForText("Rows 1–1,000 of 2,000")
	u.checkLayout("result-list")
	firstPage := u.findGrid().Rows

	u.tapHeader(0)
	u.waitForSortMark(" ↑")
	u.tapHeader(0)
	largestID := u.waitForSortMark(" ↓").Rows[0][0]
	if slices.ContainsFunc(firstPage, func(row []string) bool { return row[0] == largestID }) {
		t.Errorf("the largest ID %s is on the first page, which starts with %s: only that page was sorted",
			largestID, firstID)
	}
	u.tapButton("Copy")
	if lines := strings.Split(u.Clipboard().Content(), "\n"); len(lines) != 1002 ||
		!strings.HasPrefix(lines[1], largestID+"\t") {
		t.Errorf("copied %d lines, starting with %q", len(lines), lines[:2])
	}
}

func TestSavingTakesTheShownResultAfterASwitchOfSystem(t *testing.T) {
	u := newReturningUser(t)
	u.updateSettings(func(saved *settings.Settings) {
		must(t, saved.Put(settings.System{Name: "Other", URL: "http://127.0.0.1:1", User: sapUser}))
		saved.Current = settings.DemoName
	})
	u.launch().runInTry("get-business-partners")
	u.findTrayItem("System", "Other").Action()
	u.waitForText("System: Other")
	// Neither the system in use nor an edit of the form that has not been run decides what is saved.
	u.tapButton("Change")
	u.fillEntries("filter", "country = DE")
	u.tapButton("Next")
	u.waitForText("Rows 6–10 of 2,000")
	for _, fileName := range []string{"partners.csv", "partners.xlsx"} {
		u.saveResultAs(fileName)
		u.waitForText("Saved 2,000 rows", fileName)
	}
	u.checkLayout("result-saved")
	if lines := strings.Count(u.readFile("partners.csv"), "\n"); lines != 2001 ||
		!strings.HasPrefix(u.readFile("partners.xlsx"), "PK") {
		t.Errorf("the CSV has %d lines, or the workbook is none", lines)
	}
}

func TestSavingWorksWithoutADownloadDirectoryAndNamesAnOpenFile(t *testing.T) {
	u := newReturningUser(t).launch()
	u.runInTry("get-purchase-orders", "filter", "date in last month")
	u.tapButton("Excel…")
	if proposed := u.findEntry("Folder").Text; proposed != u.directory {
		t.Errorf("the proposed directory is %s", proposed)
	}
	u.fillEntries("Name", "orders")
	pressEnter(u.findEntry("Name"))
	u.waitForText("Saved ", "orders.xlsx")

	u.writeFile("~$orders.xlsx", "Excel's owner file")
	u.saveResultAs("orders")
	u.waitForText("orders.xlsx is open in another program", "Close it there")
	u.checkLayout("result-file-open")
}

func TestASavedQuestionRunsFromItsScreenAndFromTheTray(t *testing.T) {
	u := newReturningUser(t).launch().open("Saved")
	u.waitForText("No saved questions yet")
	u.checkLayout("saved-empty")
	u.runInTry("get-business-partners", "filter", "country = DE")
	expected := u.findGrid().Rows
	u.tapButton("Save question…")
	u.fillEntries("Name", "Deutsche Partner")
	u.checkLayout("saved-dialog")
	pressEnter(u.findEntry("Name"))
	u.waitForText("The question is under Saved")
	u.stop()

	u.options.Hidden = true
	u.launch().findTrayItem("Saved questions", "Deutsche Partner").Action()
	if rows := u.findGrid().Rows; !u.window.shown || !reflect.DeepEqual(rows, expected) {
		t.Errorf("window shown: %v; rows %v, expected %v", u.window.shown, rows, expected)
	}
	u.checkLayout("saved-result")
	u.tapButton("Back")
	u.saveResultAs("partners.csv")
	u.waitForText("Saved ", " rows as ")
	if !strings.Contains(u.readFile("partners.csv"), expected[0][0]) {
		t.Errorf("the export lacks partner %s", expected[0][0])
	}
	u.checkLayout("saved-list")
	u.tapButton("Remove…")
	u.tapButton("Remove")
	u.waitForText("No saved questions yet")
}

func TestADamagedFileOfSavedQuestionsIsKept(t *testing.T) {
	const damaged = `{"version": 1, "questions": [`
	u := newReturningUser(t)
	path := filepath.Join(filepath.Base(u.core.Home), questions.FileName)
	u.writeFile(path, damaged)
	u.launch().open("Saved").waitForText("cannot be read", questions.FileName)
	u.runInTry("get-sales-orders")
	u.tapButton("Save question…")
	u.tapButton("Save")
	u.waitForText("Correct or delete it.")
	if u.readFile(path) != damaged {
		t.Error("the damaged file was replaced")
	}
}

func TestARankingPagesByRankAndSortsByEachColumn(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton(report.Samples()[0].Question)
	u.waitForText("Ranks 1–5 in each list")
	largest := u.findChart().Points[0].Value
	u.tapButton("Next")
	u.waitForText("Ranks 6–10 in each list")
	for index, column := range u.findGrid().Columns {
		if column.Title == "Name" {
			continue
		}
		u.tapHeader(index)
		findControl(u, "", "sorted by "+column.Title, func(grid *widgets.Grid) bool {
			return grid.Columns[index].SortMark != ""
		})
	}
	if first := u.findChart().Points[0].Value; first != largest {
		t.Errorf("sorted by amount, the first is %v, expected %v", first, largest)
	}
}
