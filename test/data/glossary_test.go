package data_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"syrup/core/demo"
	"syrup/core/glossary"
	"syrup/test/internal/harness"
)

// The file is the example in the manual, as editors save it.
func TestAUsersGlossaryAddsAService(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "glossary.md"))
	requireNoError(t, err)
	example := string(regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindSubmatch(manual)[1])
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example)
	requireNoError(t, err)
	open := filterIn(filterIn(getRows("Ticket"), "IsActiveEntity", "true"), "IsClosed", "false", "")
	expected := sumBy(filterRows(open, func(row demo.Row) bool { return row["Priority"] != "Low" }), "RepairCost",
		"Currency")

	s := newSystem(t, demo.Options{ForbidV4Catalog: true})
	save := func(text string) {
		requireNoError(t, os.WriteFile(filepath.Join(s.home, glossary.FileName), []byte(text), 0o600))
	}
	s.assertErrorContains("entity=Störungen", "No known service")
	for _, text := range []string{example, "\uFEFF" + strings.ReplaceAll(example, "\n", "\r\n"), utf16} {
		save(text)
		const call = "entity=Störungen|filter=status = open|aggregate=sum(cost)"
		assertSameRows(t, call, s.queryRows(call), expected, "Currency", "sum(RepairCost)")
		s.assertResponseContains("find-sap-entities|q=repairs", "ticket")
	}
	save(strings.Replace(example, "columns:", "colums:", 1))
	s.assertErrorContains("get-sales-orders", "glossary.yaml", "line 6", "colums")
}

func TestAStateThatTestsATextIsRefusedInAnotherLanguage(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for language, isRefused := range map[string]bool{"fr": true, "de": false} {
		client := harness.New(t, "SAP_LANGUAGE="+language).Serve("--env-file", s.envFile)
		reply := client.Call("query-sap", harness.Args{"entity": "maintenance orders", "filter": "overdue"})
		if reply.IsError != isRefused || strings.Contains(reply.Text, "EN or DE") != isRefused {
			t.Errorf("language %s: %+v", language, reply)
		}
	}
}
