package report

// Sample is a question to try, with the one call that answers it.
type Sample struct {
	Question  string
	Tool      string
	Arguments map[string]string
}

// Samples returns questions that the demo system and a standard S/4HANA system can both answer.
func Samples() []Sample {
	type arguments = map[string]string
	return []Sample{
		{"Who are our top five customers by order value?", "query-sap",
			arguments{"entity": "sales orders", "groupBy": "customer", "aggregate": "sum(amount)"}},
		{"How many sales orders are open?", "query-sap",
			arguments{"entity": "sales orders", "filter": "status = open", "aggregate": "count"}},
		{"Show last month's sales orders.", "get-sales-orders", arguments{"filter": "date in last month"}},
		{"What was our revenue by month last year?",
			"query-sap", arguments{"entity": "revenue", "filter": "date in last year",
				"groupBy": "month(date)", "aggregate": "sum(amount)"}},
		{"Which business partners are in Germany?", "get-business-partners", arguments{"filter": "country = DE"}},
		{"Show our five latest purchase orders.", "get-purchase-orders", arguments{"sort": "date desc"}},
		{"How many pumps do we have in stock?", "query-sap",
			arguments{"entity": "stock", "filter": "material contains pump"}},
	}
}
