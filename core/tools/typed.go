package tools

import (
	"slices"
	"strings"

	"syrup/core/query"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// typedTool is a preset of query-sap for one entity, with one parameter of its own that is compared with a field.
type typedTool struct {
	name, description, entity string
	param                     Param
	field                     string
	operator                  syntax.Operator
	filterExample             string
}

func businessPartnersTool() Tool {
	return typedTool{
		name:        "get-business-partners",
		description: "Business partners: customers, suppliers, persons.",
		entity:      "businessPartner",
		param: Param{
			Name:    "nameContains",
			Aliases: []string{"name", "search", "q"},
		},
		field:         "name",
		operator:      syntax.Contains,
		filterExample: "country = DE",
	}.newTool()
}

func salesOrdersTool() Tool {
	return typedTool{
		name: "get-sales-orders", description: "Lists sales orders. For totals or items use query-sap.", entity: "salesOrder",
		param: Param{Name: "soldToParty", Description: "Customer number or name", Aliases: []string{"customer"}},
		field: "SoldToParty", operator: syntax.Equal, filterExample: "status = open and date in last month",
	}.newTool()
}

func purchaseOrdersTool() Tool {
	return typedTool{
		name: "get-purchase-orders", description: "Lists purchase orders. For spend or items use query-sap.",
		entity: "purchaseOrder",
		param:  Param{Name: "supplier", Description: "Number or name", Aliases: []string{"vendor"}},
		field:  "Supplier", operator: syntax.Equal, filterExample: "status = open and date in this year",
	}.newTool()
}

func (t typedTool) newTool() Tool {
	descriptions := map[string]string{
		"filter": "e.g. " + t.filterExample, "fields": "", "sort": "e.g. date desc", "top": "Default 5", "skip": "",
	}
	tool := Tool{Name: t.name, Description: t.description, Params: append([]Param{t.param}, newRowParams(descriptions)...)}
	return newRowTool(tool, func(call Call, request *query.Request) {
		request.Entity = t.entity
		given := call.Args[t.param.Name]
		if given == "" {
			return
		}
		// A name can hold a comma, so only numbers make a list.
		values := strings.Split(strings.ReplaceAll(given, " ", ""), ",")
		if t.operator != syntax.Equal ||
			slices.ContainsFunc(values, func(text string) bool { return !value.IsDigits(text) }) {
			values = []string{given}
		}
		request.Conditions = []syntax.Condition{syntax.NewComparison(t.field, t.operator, values...)}
	})
}
