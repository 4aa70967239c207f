//go:build live

// Package live_test checks the data tools against the system that SAP_HOST names. It only reads.
package live_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"strings"
	"testing"

	"syrup/test/internal/harness"
)

type row map[string]jsontext.Value

func (r row) getText(field string) string {
	var text string
	if json.Unmarshal(r[field], &text) != nil {
		return string(r[field])
	}
	return text
}

type checker struct {
	*testing.T
	client *harness.Client
}

// getRows skips a service or set that the system does not offer to this user, and fails on any other error.
func (c checker) getRows(tool string, args harness.Args) (rows []row) {
	c.Helper()
	reply := c.client.Call(tool, args)
	if reply.IsError &&
		(strings.Contains(reply.Text, "SAP answered 403") || strings.Contains(reply.Text, " has no set ")) {
		c.Skip(reply.Text)
	}
	if err := json.Unmarshal([]byte(reply.Text), &rows); reply.IsError || err != nil {
		c.Fatalf("%s %v: %s", tool, args, reply.Text)
	}
	return rows
}

// assertRowFound checks that a call returns the row with that key.
func (c checker) assertRowFound(key, id, tool string, args harness.Args) {
	c.Helper()
	for _, found := range c.getRows(tool, args) {
		if found.getText(key) == id {
			return
		}
	}
	c.Errorf("%s %v does not find %s %s", tool, args, key, id)
}

func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func TestLiveSystem(t *testing.T) {
	if os.Getenv("SAP_HOST") == "" {
		t.Fatal("Set SAP_HOST, SAP_USER and SAP_PASS, and SAP_CLIENT if it is not the default.")
	}
	// One core serves all checks, so that a wrong password costs one failed logon.
	command := harness.New(t).Command("--format", "json", "--max-tokens", "200000")
	for _, variable := range os.Environ() {
		if name := strings.ToUpper(variable); strings.HasPrefix(name, "SAP_") || strings.Contains(name, "_PROXY=") {
			command.Env = append(command.Env, variable)
		}
	}
	client := harness.Connect(t, command)

	for _, typed := range []struct{ tool, entity, key, parameter, parameterField, children string }{
		{"get-business-partners", "businessPartner", "BusinessPartner", "nameContains", "BusinessPartnerFullName", "address"},
		{"get-sales-orders", "salesOrder", "SalesOrder", "soldToParty", "SoldToParty", "items"},
		{"get-purchase-orders", "purchaseOrder", "PurchaseOrder", "supplier", "Supplier", "items"},
	} {
		t.Run(typed.tool, func(t *testing.T) {
			c := checker{t, client}
			if len(c.getRows("list-entity-fields", harness.Args{"entity": typed.entity, "q": typed.key})) == 0 {
				t.Error("the key is not among the fields")
			}
			first := c.getRows(typed.tool, nil)
			if len(first) == 0 {
				t.Skip("the system has no rows")
			}
			last := first[len(first)-1]
			id := last.getText(typed.key)
			byKey := typed.key + " = " + quoteLiteral(id)
			c.assertRowFound(typed.key, id, typed.tool, harness.Args{"skip": len(first) - 1, "top": 1})
			c.assertRowFound(typed.key, id, typed.tool,
				harness.Args{typed.parameter: last.getText(typed.parameterField), "filter": byKey})
			c.assertRowFound(typed.key, id, "query-sap",
				harness.Args{"entity": typed.entity, "filter": byKey, "expand": typed.children})
			c.assertRowFound("count", "1", "query-sap",
				harness.Args{"entity": typed.entity, "filter": byKey, "aggregate": "count"})
			c.assertRowFound("count", "1", "query-sap",
				harness.Args{"entity": typed.entity, "filter": byKey, "groupBy": "year(date)"})
			latest := c.getRows(typed.tool, harness.Args{"sort": "date desc", "fields": "date"})
			if len(latest) != len(first) {
				t.Errorf("%d rows by date, and %d by key", len(latest), len(first))
			}
		})
	}
	t.Run("get-sap-data", func(t *testing.T) {
		c := checker{t, client}
		const set = "API_BUSINESS_PARTNER/A_BusinessPartner"
		for _, partner := range c.getRows("get-sap-data", harness.Args{"endpoint": set + "?$top=1"}) {
			id := partner.getText("BusinessPartner")
			c.assertRowFound("BusinessPartner", id, "get-sap-data",
				harness.Args{"endpoint": fmt.Sprintf("%s(%s)", set, quoteLiteral(id))})
		}
	})
	t.Run("find-sap-entities", func(t *testing.T) {
		checker{t, client}.assertRowFound("entity", "salesOrder", "find-sap-entities", harness.Args{"q": "sales order"})
	})
	for _, entity := range (checker{t, client}).getRows("find-sap-entities", nil) {
		t.Run(entity.getText("entity"), func(t *testing.T) {
			if len(checker{t, client}.getRows("query-sap", harness.Args{"entity": entity.getText("entity"), "top": 1})) == 0 {
				t.Skip("the system has no rows")
			}
		})
	}
}
