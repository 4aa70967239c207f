package rates_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"syrup/core/rates"
)

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), rates.FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadTable(t testing.TB, content string) *rates.Table {
	t.Helper()
	table, err := rates.Load(writeFile(t, content))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// parseFraction parses "A" or "A/B", where A and B are decimals.
func parseFraction(text string) *big.Rat {
	numerator, denominator, hasDenominator := strings.Cut(text, "/")
	fraction, _ := new(big.Rat).SetString(numerator)
	if hasDenominator {
		fraction.Quo(fraction, parseFraction(denominator))
	}
	return fraction
}

// assertRate checks a query in the form "FROM TO DATE". An empty expected value means that no rate exists.
func assertRate(t rapid.TB, table *rates.Table, query, expected string) {
	t.Helper()
	arguments := strings.Fields(query)
	rate, found := table.Find(arguments[0], arguments[1], arguments[2])
	actual := rate.Numerator.Text('f') + "/" + rate.Denominator.Text('f')
	if found != (expected != "") || found && parseFraction(actual).Cmp(parseFraction(expected)) != 0 {
		t.Errorf("Find(%s) = %s, %t; expected %q", query, actual, found, expected)
	}
}

func TestFind(t *testing.T) {
	table := loadTable(t, `date,from,to,rate
2026-02-01,EUR,USD,1.2
2026-01-01,EUR,USD,1.1
2026-03-01,USD,EUR,0.8
2026-04-01,USD,EUR,0.7
2026-04-01,EUR,USD,1.4
2026-01-01,GBP,EUR,1.19
2026-02-10,GBP,CHF,1.08
2026-02-10,USD,CHF,0.9
2026-01-01,SEK,NOK,1.01
`)
	for query, expected := range map[string]string{
		"EUR USD 2025-12-31": "",
		"EUR USD 2026-01-01": "1.1",
		"EUR USD 2026-01-31": "1.1",
		"USD EUR 2026-02-01": "1/1.2",
		"EUR USD 2026-03-15": "1/0.8",
		"EUR USD 2026-04-01": "1.4",
		"USD EUR 2026-04-01": "0.7",
		"GBP USD 2026-01-15": "1.309",
		"GBP USD 2026-02-15": "1.08/0.9",
		"SEK USD 2026-02-15": "",
		"XXX XXX 2020-01-01": "1",
		"EUR USD 01.02.2026": "",
	} {
		assertRate(t, table, query, expected)
	}
	assertRate(t, nil, "EUR USD 2026-01-01", "")
}

func TestNewTableKeepsFractionsAndIgnoresInvalidQuotes(t *testing.T) {
	newQuote := func(date string, numerator, denominator apd.Decimal) rates.Quote {
		rate := rates.Rate{Numerator: numerator, Denominator: denominator}
		return rates.Quote{Date: date, From: "JPY", To: "EUR", Rate: rate}
	}
	table := rates.NewTable([]rates.Quote{
		newQuote("2026-01-01", *apd.New(61234, -5), *apd.New(100, 0)),
		newQuote("2026-02-01", *apd.New(0, 0), *apd.New(100, 0)),
		newQuote("2026-02-02", *apd.New(1, 0), *apd.New(0, 0)),
		newQuote("", *apd.New(1, 0), *apd.New(1, 0)),
	})
	assertRate(t, table, "EUR JPY 2026-03-01", "100/0.61234")
	assertRate(t, table, "EUR JPY 2025-03-01", "")
}

func TestEuropeanCentralBankFormats(t *testing.T) {
	history := loadTable(t, `Date,USD,JPY,CYP,RUB,
2022-03-07,1.09,125.55,N/A,N/A,
2022-03-04,1.125,126.17,N/A,N/A,
2022-03-01,1.1162,128.15,N/A,117.201,
`)
	assertRate(t, history, "EUR USD 2022-03-06", "1.125")
	assertRate(t, history, "USD JPY 2022-03-08", "125.55/1.09")
	assertRate(t, history, "RUB EUR 2022-03-02", "1/117.201")
	assertRate(t, history, "RUB USD 2022-03-04", "")
	assertRate(t, history, "EUR CYP 2022-03-04", "")
	daily := loadTable(t, "Date, USD, JPY, \n03 June 2021, 1.2187, 133.81, \n")
	assertRate(t, daily, "JPY EUR 2021-06-03", "1/133.81")
}

func TestSpreadsheetFormatsGiveTheSameRates(t *testing.T) {
	const plain = "date,from,to,rate\n2026-01-05,EUR,USD,1.125\n2026-02-17,EUR,IDR,17420.9\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		strings.NewReplacer(",", "\t", "\n", "\r\n").Replace(plain))
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"byte order mark":  "\ufeff" + plain,
		"UTF-16 with tabs": utf16,
		"carriage returns": strings.ReplaceAll(plain, "\n", "\r"),
		"title":            "sep=,\nW\xe4hrung \"M\",,,\n,,,\n" + plain + ",,,\n  \n",
		"equal duplicate":  plain + "2026-01-05,EUR,USD,1.1250\n",
		"German":           "Date;From;To;Rate\n05.01.2026;EUR;USD;1,125\n17.02.26;EUR;IDR;17.420,90\n",
		"French":           "date;from;to;rate\n05/01/2026;EUR;USD;1,125\n17/02/2026;EUR;IDR;17\u202f420,9\n",
		"Swiss":            "date;from;to;rate\n5.1.2026;EUR;USD;1.125\n17.2.2026;EUR;IDR;17’420.90\n",
		"American":         "date,from,to,rate\n1/5/26,EUR,USD,1.125\n2/17/2026 0:00,EUR,IDR,\"17,420.90\"\n",
		"other columns": "Rate , note,TO,From,date,\n1125E-3, \"a, b\",usd, eur ,5-Jan-26,\n" +
			"１７４２０.９,,IDR,EUR,20260217\n",
	} {
		t.Run(name, func(t *testing.T) {
			table := loadTable(t, content)
			assertRate(t, table, "EUR USD 2026-01-04", "")
			assertRate(t, table, "EUR USD 2026-01-05", "1.125")
			assertRate(t, table, "EUR IDR 2026-02-16", "")
			assertRate(t, table, "EUR IDR 2026-02-17", "17420.9")
		})
	}
}

func TestInvalidFilesNameTheLineAndTheValue(t *testing.T) {
	const header, pair = "date,from,to,rate\n", "2026-01-05,EUR,USD,"
	for content, expected := range map[string]string{
		"":                                  "the header is missing",
		"date,USD,GBP\n2026-01-05,1.1,0.8":  "the header is missing",
		"PK\x03\x04":                        "a workbook or a ZIP archive",
		header:                              "has no rates",
		header + "05/01/2026,EUR,USD,1.1":   `line 2: the date "05/01/2026" is ambiguous`,
		header + "26/01/05,EUR,USD,1.1":     `line 2: the date "26/01/05" is ambiguous`,
		header + "2026-02-30,EUR,USD,1.1":   `line 2: the date "2026-02-30" is not valid`,
		header + "\n46027,EUR,USD,1.1":      `line 3: the date "46027" is not valid`,
		header + "2026-01-05,€,USD,1.1":     `line 2: the currency "€" is not valid`,
		header + pair + `"1,125"`:           `line 2: the rate "1,125" is ambiguous`,
		header + pair + "1,0875":            `line 2: the value "0875" is in a column without a name`,
		header + pair:                       `line 2: the rate "" is not valid`,
		header + pair + "0.00":              `the rate "0.00" is not valid`,
		header + pair + "-1.1":              `the rate "-1.1" is not valid`,
		header + pair + "NaN":               `the rate "NaN" is not valid`,
		header + pair + "1e999999":          `the rate "1e999999" is not valid`,
		header + pair + `"1.1`:              "line 2: extraneous or missing",
		header + pair + "1\n" + pair + "2":  `line 3: the rate "2" differs from "1" in line 2`,
		"date,from,to,rate,Ratio (from)\n":  `line 1: the column "ratio (from)" is not supported`,
		"date,from,to,rate,rate\n":          `line 1: the column "rate" occurs twice`,
		header + strings.Repeat(" ", 1<<24): "exceeds the maximum of 16 MB",

		"date;from;to;rate\n2026-01-05;EUR;KRW;1.450":         `line 2: the rate "1.450" is ambiguous`,
		header + "13/1/2026,EUR,USD,1\n1/14/2026,EUR,USD,1.2": `"1/14/2026" has another notation than "13/1/2026"`,
	} {
		_, err := rates.Load(writeFile(t, content))
		if _, ok := errors.AsType[*rates.FileError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("Load(%.80q) = %v; expected %q", content, err, expected)
		}
	}
}

func TestMissingFileWrapsErrNotExist(t *testing.T) {
	if _, err := rates.Load(filepath.Join(t.TempDir(), rates.FileName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Load = %v", err)
	}
}

func TestRegionalFileIsReadExactlyOrReportedAsAmbiguous(t *testing.T) {
	path := writeFile(t, "")
	layouts := []string{"2006-01-02", "02.01.06", "1/2/2006", "02/01/06", "06/01/02"}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		separators := rapid.SampledFrom([]string{".", ",", ".,", ",.", ", ", ".'"}).Draw(t, "decimal and group separator")
		content, expectedRates := "date;from;to;rate\n", map[string]string{}
		for _, day := range rapid.SliceOfNDistinct(rapid.IntRange(0, 900), 1, 4, rapid.ID).Draw(t, "days") {
			date := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)
			integer := rapid.StringMatching(`[1-9][0-9]{0,2}(_[0-9]{3})?`).Draw(t, "integer")
			fraction := rapid.StringMatching(`(\.[0-9]{1,5})?`).Draw(t, "fraction")
			number := strings.NewReplacer(".", separators[:1], "_", separators[1:]).Replace(integer + fraction)
			content += fmt.Sprintf("%s;EUR;USD;%s\n", date.Format(layout), number)
			expectedRates["EUR USD "+date.Format(time.DateOnly)] = strings.ReplaceAll(integer, "_", "") + fraction
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := rates.Load(path)
		if err != nil {
			if !strings.Contains(err.Error(), "is ambiguous") {
				t.Fatalf("Load(%q) = %v", content, err)
			}
			return
		}
		for query, expected := range expectedRates {
			assertRate(t, table, query, expected)
		}
	})
}

// generateHistory returns a file of the size of the European Central Bank's history.
func generateHistory() string {
	var content strings.Builder
	content.WriteString("Date,USD,JPY,")
	for index := range 39 {
		fmt.Fprintf(&content, "X%c%c,", 'A'+index/26, 'A'+index%26)
	}
	for day := range 7000 {
		content.WriteString(time.Date(2026, 1, -day, 0, 0, 0, 0, time.UTC).Format("\n2006-01-02,"))
		for index := range 41 {
			fmt.Fprintf(&content, "%d.%04d,", index+1, day)
		}
	}
	return content.String()
}

func BenchmarkLoadHistory(b *testing.B) {
	path := writeFile(b, generateHistory())
	for b.Loop() {
		if _, err := rates.Load(path); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFindCrossRate(b *testing.B) {
	table := loadTable(b, generateHistory())
	for b.Loop() {
		table.Find("USD", "JPY", "2020-05-17")
	}
}
