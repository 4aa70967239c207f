package tools

import (
	"cmp"
	"context"
	"slices"

	"syrup/core/answer"
	"syrup/core/query"
	"syrup/core/render"
)

const maxSkip = 100_000_000

func queryTool() Tool {
	entity := Param{
		Name: "entity", Required: true, Aliases: []string{"entitySet", "entityName", "table"},
		Description: "sales orders, sales order items, backlog, deliveries, revenue, receivables, payables, " +
			"purchase orders, spend, goods receipts, supplier invoices, customers, suppliers, products, stock, " +
			"journal entries, or one from find-sap-entities",
	}
	tool := Tool{
		Name: "query-sap",
		Description: "Rows, counts, totals and rankings of any SAP entity. Totals are exact, over all rows: " +
			"never calculate yourself. Read-only.",
		Params: slices.Concat([]Param{entity}, newRowParams(map[string]string{
			"filter": "e.g. status = open and date in last month and customer = Acme and amount > 100 and " +
				"material contains pump; overdue; has no sales orders. " +
				"Today is {today}. Periods: {month}, {year}, last 30 days, last year",
			"fields":  "",
			"expand":  "items, address, flow",
			"groupBy": "e.g. customer, country, month(date), age",
			"aggregate": "count, sum(amount), avg(F), min(F), max(F), distinct(F), share(F), sum(A)/sum(B), " +
				"count where (overdue)",
			"compare":  "previous year, previous period",
			"currency": "Convert to, e.g. EUR",
			"sort":     "e.g. amount desc",
			"top":      "",
			"skip":     "",
		})),
	}
	return newRowTool(tool, func(call Call, request *query.Request) { request.Entity = call.Args["entity"] })
}

// newRowParams returns the parameters that all row tools accept. Only those in descriptions are in the schema.
func newRowParams(descriptions map[string]string) []Param {
	params := []Param{
		{Name: "filter", Aliases: []string{"where", "filters"}},
		{Name: "fields", Aliases: []string{"select", "columns"}},
		{Name: "expand"},
		{Name: "groupBy", Aliases: []string{"group"}},
		{Name: "aggregate", Aliases: []string{"aggregates", "aggregation"}},
		{Name: "compare"},
		{Name: "currency"},
		{Name: "sort", Aliases: []string{"orderBy", "sortBy"}},
		{Name: "top", Type: Integer, Aliases: []string{"limit", "topN", "maxResults"}},
		{Name: "skip", Type: Integer, Aliases: []string{"offset"}},
	}
	for i, param := range params {
		description, isListed := descriptions[param.Name]
		params[i].Description, params[i].Unlisted = description, !isListed
	}
	return params
}

// newRowTool completes a tool that is a preset of the query engine.
func newRowTool(tool Tool, applyPreset func(Call, *query.Request)) Tool {
	tool.Sources = dataSource
	tool.NewRequest = func(call Call, maxTop int) (request query.Request, err error) {
		args := call.Args
		request = query.Request{
			Filter: args["filter"], Fields: args["fields"], Expand: args["expand"], GroupBy: args["groupBy"],
			Aggregate: args["aggregate"], Sort: args["sort"],
			Compare: args["compare"], Currency: args["currency"],
			RowLimit: cmp.Or(call.Backends.RowLimit, call.Settings.MaxRows()),
		}
		applyPreset(call, &request)
		if request.Top, err = args.Int("top", 0, 1, maxTop); err != nil {
			return request, err
		}
		request.Skip, err = args.Int("skip", 0, 0, maxSkip)
		return request, err
	}
	tool.Run = func(ctx context.Context, call Call) (answer.Answer, error) {
		request, err := tool.NewRequest(call, query.MaxTop)
		if err != nil {
			return answer.Answer{}, err
		}
		return runQuery(ctx, call, request)
	}
	return tool
}

func runQuery(ctx context.Context, call Call, request query.Request) (answer.Answer, error) {
	system, err := call.openSystem()
	if err != nil {
		return answer.Answer{}, err
	}
	if call.Backends.Explain {
		explanation, err := system.Explain(ctx, request)
		return render.WriteRaw(
			explanation,
			false,
			nil,
			answer.Style{Format: call.Style.Format, Budget: answer.Unlimited},
		), err
	}
	answered, err := system.Execute(ctx, request)
	if err != nil {
		return answer.Answer{}, err
	}
	call.Backends.data.lastQuery.Store(&completedQuery{system, request})
	answered.Notices = slices.Concat(call.Args.DescribeRewrites(), answered.Notices, system.origin)
	return render.Write(answered, call.Style)
}
