package main

import (
	"slices"

	"syrup/core/rates"
)

// toolCase is a call whose size follows its fixture's scale. The title names what grows, at the usual size.
type toolCase struct {
	title string
	call  toolCall
	// scalesTop sets the argument top to 100 times the scale.
	scalesTop bool
	// arguments start the server.
	arguments []string
	prepare   func(*fixture)
	// skipsPrevious marks a call that an earlier build may not know.
	skipsPrevious bool
}

func listToolCases() []toolCase {
	const firstRows = "Rows 1-"
	notes := []string{"--demo", "--sources", "notes"}
	return []toolCase{
		{title: "`get-business-partners`, 100 rows",
			call: newCall(firstRows, "get-business-partners"), scalesTop: true, arguments: raisedBudget},
		{title: "`get-business-partners` by name, among 2,000",
			call: newCall("MCDONALD", "get-business-partners", "nameContains=mcdonald")},
		{title: "`get-sales-orders`, 100 rows cut to the budget",
			call: newCall(firstRows, "get-sales-orders"), scalesTop: true},
		{title: "`get-sales-orders`, 100 rows as JSON",
			call: newCall("SoldToParty", "get-sales-orders"), scalesTop: true,
			arguments: slices.Concat(raisedBudget, []string{"--format", "json"})},
		{title: "`get-purchase-orders`, 100 rows",
			call: newCall(firstRows, "get-purchase-orders"), scalesTop: true, arguments: raisedBudget},
		{title: "`query-sap`, 100 rows with their items",
			call: newQuery(firstRows, "sales orders", "expand=items"), scalesTop: true, arguments: raisedBudget},
		{title: "`query-sap`, total by customer, 5,000 rows", call: newTopCustomersCall()},
		{title: "`query-sap`, total in 5,000 groups",
			call: newQuery("USD", "sales orders", "groupBy=SalesOrder", "aggregate=sum(TotalNetAmount)")},
		{title: "`query-sap`, 5,000 orders against the year before", skipsPrevious: true,
			call: newTopCustomersCall("filter=date in last year", "compare=previous year")},
		{title: "`query-sap`, 5,000 orders in EUR, with 29,000 rates", skipsPrevious: true, prepare: (*fixture).writeRates,
			call: newQuery(rates.FileName, "sales orders", "aggregate=sum(TotalNetAmount)", "currency=EUR")},
		{title: "`query-sap`, 5,000 orders by their customer's country", skipsPrevious: true,
			call: newQuery("DE", "sales orders", "groupBy=country", "aggregate=count")},
		{title: "`query-sap`, those of 2,000 partners without orders", skipsPrevious: true,
			call: newQuery(firstRows, "customers", "filter=has no sales orders where (date in last 90 days)")},
		{title: "`query-sap`, receivables by age (one size)", skipsPrevious: true,
			call: newQuery("not due", "receivables", "groupBy=age", "aggregate=sum(amount)")},
		{title: "`query-sap`, an order's document flow (one size)", skipsPrevious: true,
			call: newQuery("flow", "sales orders", "filter=SalesOrder = 42", "expand=flow")},
		{title: "`query-sap`, rows of 100 fields",
			call: newQuery("V99-4", "ZWIDE_SRV/Records", "fields=*"), arguments: raisedBudget},
		{title: "`find-sap-entities`, 1,000 services", call: newCall("ZASSET", "find-sap-entities", "q=asset approval")},
		{title: "`list-entity-fields`, 100 fields",
			call: newCall("Field1", "list-entity-fields", "entity=ZWIDE_SRV/Records")},
		{title: "`get-sap-data`, 100 whole rows", scalesTop: true,
			call: newCall("SalesOrder", "get-sap-data", "endpoint="+salesService+ordersQuery)},
		{title: "`search`, 400 pages",
			call: newCall("/handbook/", "search", "query=draft annotation binding"), prepare: (*fixture).ensureIndex},
		{title: "`fetch`, among 400 pages",
			call: newCall("term", "fetch", "id=/handbook/page7"), prepare: (*fixture).ensureIndex},
		{title: "`sap_note_search`, the demo's notes (one size)",
			call: newCall("9900001", "sap_note_search", "q=dump"), arguments: notes},
		{title: "`sap_note_get`, a demo note (one size)",
			call: newCall("Symptom", "sap_note_get", "id=9900001"), arguments: notes},
	}
}

// commandCase is a command whose size follows its fixture's scale. prepare runs before each start, untimed.
type commandCase struct {
	title, expected string
	arguments       []string
	prepare         func(*fixture)
	// skipsPrevious marks a command that an earlier build may not know, or whose log it may not read.
	skipsPrevious bool
}

func listCommandCases() []commandCase {
	ensureLog := func(f *fixture) { f.ensureLog() }
	return []commandCase{
		{title: "`export` to .csv, 5,000 rows",
			expected: " rows", arguments: []string{"export", "entity=sales orders", "--out", "orders.csv"}},
		{title: "`export` to .xlsx, 5,000 rows",
			expected: " rows", arguments: []string{"export", "entity=sales orders", "--out", "orders.xlsx"}},
		{title: "`doctor`, 1,000 services", arguments: []string{"doctor"}},
		{title: "`coverage`, 1,000 services", arguments: []string{"coverage"}, skipsPrevious: true},
		{title: "`docs add`, 400 pages",
			expected: "handbook", arguments: []string{"docs", "add", "handbook", "handbook"},
			prepare: (*fixture).removeIndex},
		{title: "`docs list`, 400 pages",
			expected: "handbook", arguments: []string{"docs", "list"}, prepare: (*fixture).ensureIndex},
		{title: "`log`, 10,000 entries",
			expected: "Shown: 20", arguments: []string{"log"}, prepare: ensureLog, skipsPrevious: true},
		{title: "`log --text`, 10,000 entries",
			expected: "Shown: 1 of 1.", arguments: []string{"log", "--text", "17100007"},
			prepare: ensureLog, skipsPrevious: true},
		{title: "`log export`, 10,000 entries",
			expected: "17100007", arguments: []string{"log", "export"}, prepare: ensureLog, skipsPrevious: true},
		{title: "`call`, with 10,000 entries in the log",
			expected: "Rows 1-5", arguments: []string{"call", "get-sales-orders"}, prepare: ensureLog, skipsPrevious: true},
		// The cases after this one erase a client's entry, which makes status exit with 1.
		{title: "`status`, with 10,000 entries in the log",
			arguments: []string{"status"}, prepare: ensureLog, skipsPrevious: true},
		{title: "`register --write`, beside 10 servers",
			expected: "LM Studio", arguments: []string{"register", "--write"}, prepare: (*fixture).writeClientConfig},
		{title: "`clients`, beside 10 servers",
			expected: "mcp.json", arguments: []string{"clients"}, prepare: (*fixture).writeClientConfig},
		{title: "`call --explain` (one size)", expected: "GET ", skipsPrevious: true,
			arguments: append(newTopCustomersCall().getCommandLine(), "--explain")},
		{title: "`tools` (one size)", expected: "query-sap", arguments: []string{"tools"}},
		{title: "`system list` (one size)", expected: "demo", arguments: []string{"system", "list"}},
		{title: "`note` (one size)", expected: "Symptom", arguments: []string{"note", "--demo", "9900001"}},
	}
}
