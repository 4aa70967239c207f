package resultview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	fynetest "fyne.io/fyne/v2/test"

	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

func newRevenueTable(rows ...[]string) report.Table {
	return report.Table{Grouped: true, KeyCount: 2, Rows: rows, Columns: []report.Column{
		{Name: "customer", Label: "Customer", Kind: report.KindText, Names: map[string]string{"9": "=cmd|\tAcme"}},
		{Name: "currency", Label: "Currency", Kind: report.KindText},
		{Name: "sum", Label: "Revenue", Kind: report.KindDecimal, UnitColumn: "currency"},
	}}
}

var mixedCurrencies = newRevenueTable(
	[]string{"10", "EUR", "900.00"}, []string{"9", "EUR", "-1200.50"}, []string{"11", "EUR", ""},
	[]string{"12", "JPY", "5000000"}, []string{"13", "JPY", "70"})

func TestSortingComparesAmountsOnlyWithinACurrency(t *testing.T) {
	columns := listDisplayColumns(mixedCurrencies)
	for _, test := range []struct {
		column       int
		isDescending bool
		expected     string
	}{{3, true, "10 9 11 12 13"}, {3, false, "9 10 11 13 12"}, {0, false, "9 10 11 12 13"}} {
		var customers []string
		for _, row := range sortRows(mixedCurrencies, columns[test.column], test.isDescending) {
			customers = append(customers, row[0])
		}
		if actual := strings.Join(customers, " "); actual != test.expected {
			t.Errorf("%+v gave %s", test, actual)
		}
	}
}

func TestAChartShowsOneCurrency(t *testing.T) {
	all := listSeries(mixedCurrencies)
	expected := []widgets.ChartPoint{{Label: "10", Value: 900}, {Label: "=cmd| Acme", Value: -1200.5}}
	if len(all) != 2 || all[0].title != "Revenue · EUR" ||
		!slices.Equal(all[0].points, expected) || all[1].points[0].Value != 5e6 {
		t.Errorf("series = %+v", all)
	}
}

func TestTheClipboardHoldsNumbersAndNoFormula(t *testing.T) {
	lines := strings.Split(formatForClipboard(mixedCurrencies, ","), "\n")
	if lines[0] != "Customer\tName\tCurrency\tRevenue" || lines[2] != "9\t'=cmd| Acme\tEUR\t-1200,50" {
		t.Errorf("lines = %q", lines)
	}
}

// newLargeResult has 1,000 rows of 20 columns: texts, amounts and dates that all differ.
func newLargeResult(seed int) state.Result {
	table := &report.Table{Rows: make([][]string, 1000)}
	kinds := []report.ColumnKind{report.KindText, report.KindDecimal, report.KindDate, report.KindText}
	for column := range 20 {
		table.Columns = append(table.Columns, report.Column{
			Name: fmt.Sprint("Column", column), Kind: kinds[column%len(kinds)],
		})
		for row := range table.Rows {
			number := seed*20_000 + row*20 + column
			values := []string{
				strconv.Itoa(17100000 + number), fmt.Sprintf("%d.%02d", number*37, number%100),
				time.Unix(int64(number%9000)*86400, 0).UTC().Format(time.DateOnly),
				fmt.Sprint("Müller Maschinenbau GmbH ", number),
			}
			table.Rows[row] = append(table.Rows[row], values[column%len(values)])
		}
	}
	return state.Result{Table: table}
}

func findGrid(object fyne.CanvasObject) *widgets.Grid {
	if parent, isContainer := object.(*fyne.Container); isContainer {
		for _, child := range parent.Objects {
			if grid := findGrid(child); grid != nil {
				return grid
			}
		}
	}
	grid, _ := object.(*widgets.Grid)
	return grid
}

// BenchmarkLargeGrid measures formatting and layout on the UI thread. Painting is the driver's part.
func BenchmarkLargeGrid(b *testing.B) {
	toolkit := fynetest.NewTempApp(b)
	toolkit.Settings().SetTheme(widgets.Light)
	native := toolkit.NewWindow("")
	dependencies := Dependencies{State: state.New(), Window: interaction.NewWindow(native, nil)}
	open := func(result state.Result) {
		native.SetContent(New(dependencies, result, ""))
		native.Resize(fyne.NewSize(1400, 800))
	}
	open(newLargeResult(0))
	b.Run("open", func(b *testing.B) {
		for seed := 1; b.Loop(); seed++ {
			b.StopTimer()
			result := newLargeResult(seed)
			b.StartTimer()
			open(result)
		}
	})
	b.Run("scroll", func(b *testing.B) {
		grid := findGrid(native.Content())
		var slowest time.Duration
		for step := 0; b.Loop(); step++ {
			started := time.Now()
			grid.ScrollToOffset(fyne.NewPos(0, float32(step%300*78)))
			slowest = max(slowest, time.Since(started))
		}
		b.ReportMetric(float64(slowest.Microseconds())/1000, "ms-slowest")
	})
}
