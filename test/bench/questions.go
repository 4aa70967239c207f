package main

import (
	"fmt"
	"time"
)

func newQuery(expected, entity string, pairs ...string) toolCall {
	return newCall(expected, "query-sap", append(pairs, "entity="+entity)...)
}

func newTopCustomersCall(pairs ...string) toolCall {
	return newQuery("USD", "sales orders", append(pairs, "groupBy=SoldToParty", "aggregate=sum(TotalNetAmount)")...)
}

func listEverydayQuestions() []toolCall {
	lastYear := time.Now().Year() - 1
	return []toolCall{
		newTopCustomersCall(),
		newQuery("count", "sales orders", "filter=status = open", "aggregate=count"),
		newCall("Rows 1-5", "get-sales-orders", "filter=date in last month"),
		newCall("JPY", "get-sales-orders", "sort=TotalNetAmount desc"),
		newQuery(fmt.Sprint(lastYear, "-12"), "sales orders",
			"groupBy=month(SalesOrderDate)", "aggregate=sum(TotalNetAmount)", fmt.Sprint("filter=date in ", lastYear)),
		newQuery("Material", "sales orders", "filter=SalesOrder = 42", "expand=items"),
		newQuery("CityName", "business partners", "filter=name contains acme", "expand=address"),
		newCall("17100001", "get-sales-orders", "soldToParty=acme"),
		newCall("MCDONALD", "get-business-partners", "nameContains=mcdonald"),
		newCall("17100001", "get-sales-orders", "soldToParty=0017100001"),
		newQuery("USD", "purchase order items", "groupBy=supplier", "aggregate=sum(NetValue)"),
		newCall("Rows 6-10", "get-sales-orders", "skip=5"),
		newQuery("PC", "stock", "filter=material contains pump"),
		newCall("Rows 1-5", "get-business-partners", "filter=country = DE"),
		newCall("Rows 1-5", "get-sales-orders", "filter=material = TG11"),
		newQuery("USD", "revenue", "filter=date in last year", "aggregate=sum(amount)"),
		newQuery("Rows 1-", "receivables"),
		newCall("TotalNetAmount", "get-sales-orders", "fields=NetAmount"),
	}
}
