package data_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func TestPlainWordsFindTheirField(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for call, reading := range map[string]string{
		"entity=sales orders|filter=billing block != ''":         "billing block = HeaderBillingBlockReason",
		"entity=sales order items|filter=rejection reason != ''": "rejection reason = SalesDocumentRjcnReason",
		"entity=sales order items|filter=payment terms = 0001":   "payment terms = CustomerPaymentTerms",
		"entity=spend|filter=completely_delivered = false":       "completely_delivered = IsCompletelyDelivered",
		"entity=suppliers|filter=purchasing blocked":             "purchasing blocked = PurchasingIsBlocked",
		"entity=spend|aggregate=min(net price)":                  "NetPriceQuantity,OrderPriceUnit,min(NetPriceAmount)",
		"entity=invoices|filter=billingDate in 2025":             "billingDate = BillingDocumentDate",
		"get-business-partners|fields=phone|nameContains=acme":   "PhoneNumber",
	} {
		s.assertResponseContains(call, reading)
	}
	s.assertErrorContains("get-sales-orders|filter=tax classification = 1", "CustomerTaxClassification1",
		"CustomerTaxClassification2")
	s.assertErrorContains("get-sales-orders|fields=price", "no field")
	s.assertErrorContains("entity=spend|fields=quantity price", "no field")
	s.assertErrorContains("entity=invoices|filter=billing type = credit memo", `SDDocumentCategory = "credit memo"`)
	s.assertErrorContains("entity=journal entries|filter=posting date = 2024", "fiscal year")
}

// Any mix of words is answered, or refused by Syrup itself: SAP never sees a request that it must turn down.
func TestNoCallMakesAnInvalidRequest(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for _, service := range getServices() {
		for set, rows := range service.Rows {
			s.gateway.SetRows(service.Path, set, rows[:min(len(rows), 30)])
		}
	}
	pick := func(t *rapid.T, words string) string { return rapid.SampledFrom(strings.Split(words, "|")).Draw(t, "") }
	field := func(t *rapid.T) string {
		return pick(
			t,
			"date|amount|status|customer|supplier|material|quantity|name|country|city|plant|currency|order|created|changed|type|items|price|year|"+
				"Priority|Site/City|TicketUUID|IsClosed|Remark|RepairCost|_Visit/StartTime|_Equipment/EquipmentName|Ledger|GLAccount|phone",
		)
	}
	condition := func(t *rapid.T) string {
		return pick(t, "||not ") + field(t) + pick(t, " = | = | != | > | <= | contains | startswith ") +
			pick(
				t,
				"1|007|1.5|-3|2025|last month|open|acme|TG11|pump|DE|EUR|true|''|High|10:30|12345678901234567890|o'brien|1000 EUR|Ünï",
			)
	}
	term := func(t *rapid.T) string {
		return strings.Replace(pick(t, "sum(F)|avg(F)|min(F)|max(F)|distinct(F)|count|count(F)"), "F", field(t), 1)
	}
	rapid.Check(t, func(t *rapid.T) {
		entity := pick(
			t,
			"orders|sales order items|spend|purchase orders|customers|partners|revenue|invoice items|stock|products|journal entries|"+
				tickets+"/Ticket|"+salesV4+"/SalesOrder|"+purchasesV4+"/PurchaseOrder|"+purchasesV4+"/PurchaseOrderItem",
		)
		// Most mixes name a field that the entity lacks, so each part is kept only if it is accepted.
		args := harness.Args{"entity": entity}
		for range 25 {
			name := pick(t, "filter|filter|filter|fields|sort|groupBy|aggregate|expand|skip")
			earlier := args[name]
			args[name] = map[string]func() string{
				"filter": func() string {
					if earlier == nil {
						return condition(t)
					}
					return "(" + earlier.(string) + ")" + pick(t, " and | or ") + condition(t)
				},
				"fields": func() string { return field(t) }, "aggregate": func() string { return term(t) },
				"sort":    func() string { return pick(t, field(t)+"|"+term(t)) + pick(t, "| desc") },
				"groupBy": func() string { return pick(t, field(t)+"|month(date)|"+field(t)+",year(date)") },
				"expand": func() string {
					return pick(t, "items|address|visits|equipment|SalesOrder")
				}, "skip": func() string {
					return pick(t, "1|40")
				},
			}[name]()
			if err := s.callTool(t.Context(), asText, "query-sap", args).Err; err != nil {
				if message := err.Error(); strings.Contains(message, "SAP answered") ||
					strings.Contains(message, "ignore") || strings.Contains(message, "fault of its own") {
					t.Fatalf("%v: %v", args, err)
				}
				args[name] = earlier
			}
		}
		s.takeRequests()
	})
}
