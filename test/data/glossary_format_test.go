package data_test

import (
	"os"
	"path/filepath"
	"testing"

	"syrup/core/demo"
	"syrup/core/glossary"
)

func TestAGlossaryOfFormat1KeepsEveryKey(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	content, err := os.ReadFile("testdata/glossary-format-1.yaml")
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(filepath.Join(s.home, glossary.FileName), content, 0o600))

	documents := filterIn(getRows("A_BillingDocument"), "TransactionCurrency", "EUR")
	invoices := filterRows(documents, func(row demo.Row) bool {
		return row["BillingDocumentIsCancelled"] != "true" && row["SDDocumentCategory"] != "O"
	})
	const total = "entity=Abrechnungen|aggregate=sum(worth)"
	assertSameRows(t, total, s.queryRows(total), sumBy(invoices, "TotalNetAmount"), "sum(TotalNetAmount)")
	s.assertResponseContains(total, "sum(TotalNetAmount) credits", "without void ones; credits apart")
	s.assertResponseContains("entity=billed|filter=void", "Void: ")
	s.assertErrorContains("entity=billed|filter=disputed", "No service tells disputes.")
	s.assertResponseContains("entity=billed|filter=zahler = Summit Medical and DistributionChannel = own",
		"Summit Medical GmbH", "own = DistributionChannel 10")
	s.assertResponseContains("entity=bought", "Supplier", "Plant", "sum(Worth)", "Worth is computed.", "returns negative")
	s.assertResponseContains("entity=bought|fields=NetPriceAmount", "NetPriceQuantity")
}
