package app_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"syrup/core/report"
	"syrup/test/internal/harness"
)

func TestTryRunsASampleAndAnEditedCall(t *testing.T) {
	u := newReturningUser(t).launch().open("Try")
	u.waitForText("groupBy")
	u.checkLayout("try-empty")
	u.selectOption(report.Samples()[0].Question)
	u.waitForText("groupBy: customer", "Sales orders by customer")
	u.findChart()
	u.checkLayout("try-sample")
	u.tapButton("Model's text")
	u.waitForText("smaller", "Plain SAP")
	u.checkLayout("try-model-text")
	u.tapButton("SAP's response")
	u.waitForText(`"results"`)

	u.selectOption("get-business-partners")
	u.fillEntries("fields", "NoSuchField")
	u.tapButton("Run")
	u.waitForText(`"NoSuchField"`)
	u.checkLayout("try-failing")
}

func TestTryPicksEntitiesAndFieldsFromTheSystem(t *testing.T) {
	u := newReturningUser(t).launch().open("Try")
	u.tapButtonAfter("entity (required)", "")
	u.pickOption("sales order")
	u.tapButtonAfter("fields", "")
	u.waitForText("Pick a field")
	u.checkLayout("try-fields")
	u.pickOption("SoldToParty")
	u.tapButton("Run")
	u.findGrid()
	u.waitForText("entity: salesOrder · fields: SoldToParty")
}

func TestAClientsCallOpensInTry(t *testing.T) {
	u := newReturningUser(t)
	client := u.core.Serve()
	arguments := harness.Args{"limit": 2, "fields": []string{"SoldToParty", "SalesOrderDate"}, "sort": nil}
	answer := client.Answer("get-sales-orders", arguments)
	client.Close()
	u.launch().open("Activity").tapButton("Open in Try")
	u.tapButton("Run")
	u.tapButton("Model's text")
	u.waitForText(answer)
}

func TestCancelStopsTheRequestToSAP(t *testing.T) {
	asked, dropped := make(chan bool, 8), make(chan bool, 8)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		asked <- true
		<-request.Context().Done()
		dropped <- true
	}))
	t.Cleanup(silent.Close)
	u := newReturningUser(t).withKeychain().launch()
	cancel := func() {
		u.waitUntil("a request", func() bool { return len(asked) > 0 })
		u.checkLayout("working")
		u.tapButton("Cancel")
		u.waitForText("Cancelled.")
		u.waitUntil("the request to end", func() bool { return len(dropped) > 0 })
		<-asked
		<-dropped
	}
	u.addSystem("Silent", silent.URL, sapPassword)
	cancel()
	u.open("Try").selectOption("get-sales-orders")
	u.tapButton("Run")
	cancel()
}
