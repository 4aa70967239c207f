package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"syrup/core/demo"
)

const (
	usualFieldCount = 100
	// usualServiceCount is the order of magnitude of a real system's catalog.
	usualServiceCount = 1000
)

var getDemoServices = sync.OnceValue(func() []demo.Service { return demo.Services(time.Now()) })

type rowTransform func([]demo.Row) []demo.Row

// transformServices returns the demo's services with the rows of some entity sets replaced.
// It omits the V4 sales service, whose rows would no longer agree, so that totals read V2 rows.
func transformServices(transforms map[string]rowTransform) []demo.Service {
	services := slices.DeleteFunc(slices.Clone(getDemoServices()), func(service demo.Service) bool {
		return service.Rows["SalesOrder"] != nil
	})
	for i, service := range services {
		services[i].Rows = maps.Clone(service.Rows)
		for set, transform := range transforms {
			if rows, found := service.Rows[set]; found {
				services[i].Rows[set] = transform(rows)
			}
		}
	}
	return services
}

// repeatRows multiplies the rows by factor. It prefixes each copy's keyFields with the number of the copy.
func repeatRows(factor int, keyFields ...string) rowTransform {
	return func(rows []demo.Row) []demo.Row {
		repeated := slices.Clone(rows)
		for copyNumber := 1; copyNumber < factor; copyNumber++ {
			for _, row := range rows {
				row = maps.Clone(row)
				for _, field := range keyFields {
					if row[field] != "" {
						row[field] = fmt.Sprintf("%d%08s", copyNumber, row[field])
					}
				}
				repeated = append(repeated, row)
			}
		}
		return repeated
	}
}

// newLongOrderServices gives each of the first orderCount orders itemCount items.
func newLongOrderServices(orderCount, itemCount int) []demo.Service {
	return transformServices(map[string]rowTransform{"A_SalesOrderItem": func(rows []demo.Row) []demo.Row {
		items := make([]demo.Row, orderCount*itemCount)
		for i := range items {
			items[i] = maps.Clone(rows[i%len(rows)])
			items[i]["SalesOrder"] = strconv.Itoa(1 + i/itemCount)
			items[i]["SalesOrderItem"] = strconv.Itoa(10 * (1 + i%itemCount))
		}
		return items
	}})
}

// newManyOrderServices has orderCount sales orders, with only the fields that a total by customer reads.
func newManyOrderServices(orderCount int) []demo.Service {
	fields := []string{"SoldToParty", "TotalNetAmount", "TransactionCurrency", "OverallSDDocumentRejectionSts"}
	return transformServices(map[string]rowTransform{"A_SalesOrder": func(rows []demo.Row) []demo.Row {
		orders := make([]demo.Row, orderCount)
		for i := range orders {
			orders[i] = demo.Row{"SalesOrder": strconv.Itoa(i + 1)}
			for _, field := range fields {
				orders[i][field] = rows[i%len(rows)][field]
			}
		}
		return orders
	}})
}

// newScaledServices has scale times the demo's orders and partners, and scale times the usual fields and services.
func newScaledServices(scale int) []demo.Service {
	services := transformServices(map[string]rowTransform{
		"A_BusinessPartner": repeatRows(scale, "BusinessPartner", "Customer", "Supplier"),
		"A_SalesOrder":      repeatRows(scale, "SalesOrder", "SoldToParty"),
	})
	services = append(services, newCustomService("ZWIDE_SRV", "Wide view", usualFieldCount*scale))
	subjects := strings.Fields(
		"Sales Purchase Billing Delivery Material Asset Ledger Project Plant Contract Budget Payroll Quality")
	kinds := strings.Fields("Order Request Document Report Overview Approval Worklist")
	for i := len(services); i < usualServiceCount*scale; i++ {
		subject, kind := subjects[i%len(subjects)], kinds[i%len(kinds)]
		name := strings.ToUpper(fmt.Sprintf("Z%s_%s_%d_SRV", subject, kind, i))
		services = append(services, newCustomService(name, subject+" "+kind, 5))
	}
	return services
}

const customMetadata = `<edmx:Edmx Version="1.0" xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx"
	xmlns:sap="http://www.sap.com/Protocols/SAPData"
	xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata">
<edmx:DataServices m:DataServiceVersion="2.0"><Schema Namespace="Z" xmlns="http://schemas.microsoft.com/ado/2008/09/edm">
<EntityType Name="Record"><Key><PropertyRef Name="Field0"/></Key>%s</EntityType>
<EntityContainer Name="Entities" m:IsDefaultEntityContainer="true">
<EntitySet Name="Records" EntityType="Z.Record"/></EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`

// newCustomService returns a service with one entity set, Records, of five rows.
func newCustomService(name, title string, fieldCount int) demo.Service {
	var properties strings.Builder
	rows := []demo.Row{{}, {}, {}, {}, {}}
	for field := range fieldCount {
		fmt.Fprintf(&properties,
			`<Property Name="Field%d" Type="Edm.String" MaxLength="20" sap:label="Feature %[1]d"/>`, field)
		for i, row := range rows {
			row[fmt.Sprint("Field", field)] = fmt.Sprintf("V%d-%d", field, i)
		}
	}
	return demo.Service{
		Path: serviceRoot + name, Title: title,
		Rows: map[string][]demo.Row{"Records": rows}, Metadata: fmt.Appendf(nil, customMetadata, &properties),
	}
}
