package demo_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
)

const fieldService = "com.sap.gateway.srvd.zfieldservice.v0001"

func TestV4Bodies(t *testing.T) {
	total := service(salesV4).Rows["SalesOrder"][0]["TotalNetAmount"]
	check(
		t,
		standard(),
		ok(salesV4+"/SalesOrder('1')", `"@odata.context":"$metadata#SalesOrder/$entity"`, `"@odata.metadataEtag":`,
			`"@odata.etag":`,
			`"SalesOrderDate":"2023-03-15"`, `"TotalNetAmount":`+total+`,`, "!_Item"),
		ok(salesV4+"/SalesOrder?$select=SoldToParty&$top=1&$count=true", v4Count(5000), `"SalesOrder":"`,
			"!TotalNetAmount"),
		ok(salesV4+"/SalesOrder/$count?$top=1", "5000"),
		ok(salesV4, `{"name":"SalesOrder","url":"SalesOrder"}`),
		ok(
			salesV4+"/SalesOrder('5')?$expand=_Item($select=Product;$orderby=SalesOrderItem desc;$filter=SalesOrderItem le '20';$top=1;$count=true)",
			`"_Item@odata.count":2`,
			`"SalesOrderItem":"20"`,
			`!"SalesOrderItem":"10"`,
		),
		ok(purchasesV4+"/PurchaseOrder('4500000001')?$expand=_SupplierAddress($select=CityName)", `"_SupplierAddress":{`),
		bad(salesV4+"/SalesOrder?$select=NetAmount", `"message":"Property 'NetAmount' not found`),
		bad(salesV4+"/SalesOrder?$select=_Item/Product"),
		bad(salesV4+"/SalesOrder?$inlinecount=allpages"),
		bad(salesV4+"/SalesOrder?$search=x"),
	)
	body := get(standard(), salesV4+"/SalesOrder('1')", "Accept", "application/json;IEEE754Compatible=true").Body.String()
	if !strings.Contains(body, `"TotalNetAmount":"`+total+`"`) {
		t.Errorf("IEEE754Compatible did not quote the amount: %s", body)
	}
}

func TestV4Filters(t *testing.T) {
	const orders = salesV4 + "/SalesOrder?$count=true&$top=0&$filter="
	with, without := map[string]bool{}, map[string]bool{}
	for _, item := range service(salesV4).Rows["SalesOrderItem"] {
		if item["Product"] == "TG11" {
			with[item["SalesOrder"]] = true
		} else {
			without[item["SalesOrder"]] = true
		}
	}
	check(
		t,
		standard(),
		ok(orders+"_Item/any(i:i/Product eq 'TG11')", v4Count(len(with))),
		ok(orders+"_Item/all(i: i/Product eq 'TG11')", v4Count(5000-len(without))),
		ok(orders+"_Item/any(i:i/_SalesOrder/_Partner/any(p:p/PartnerFunction eq 'SH') and SalesOrder eq '9')",
			v4Count(1)),
		ok(orders+"not _Item/any()", v4Count(0)),
		ok(
			orders+"LastChangeDateTime ge 2023-03-15T00:00:00Z and SalesOrderDate le 2026-03-15 and TotalNetAmount gt 0.5",
			v4Count(5000),
		),
		bad(orders+"SalesOrderDate ge datetime'2024-01-01T00:00:00'"),
		bad(orders+"SalesOrderDate ge '2024-01-01'"),
		bad(orders+"TotalNetAmount gt 5M"),
		bad(orders+"substringof('1',SoldToParty)"),
		bad(orders+"_Item/Product eq 'TG11'"),
	)
}

func TestV4TypesDraftsAndViews(t *testing.T) {
	rows := service(tickets).Rows
	first := rows["Ticket"][0]
	key := fmt.Sprintf("/Ticket(TicketUUID=%s,IsActiveEntity=true)", first["TicketUUID"])
	const counted = tickets + "/Ticket?$count=true&$top=0&$filter="
	urgentInGermany := count(rows["Ticket"], func(r demo.Row) bool {
		return r["Priority"] == "Urgent" && r["Site/Country"] == "DE"
	})
	in2025 := count(rows["TicketCost/Set"], func(r demo.Row) bool { return r["P_Year"] == "2025" })
	check(t, standard(),
		ok(tickets+key, `"#`+fieldService+`.Edit":{}`, `"Site":{"City":"`+first["Site/City"],
			`"Priority":"`+first["Priority"]),
		ok(tickets+key+"?$select=Site/Country&$expand=_Visit($select=Hours)", `"Site":{"Country":`,
			`"_Visit":[{"VisitNumber":1,"Hours":0.75}]`),
		ok(tickets+key+"/_Visit(1)/Hours", `"value":0.75`),
		ok(counted+"IsActiveEntity", v4Count(240)),
		ok(counted+"IsActiveEntity eq false", v4Count(24)),
		ok(counted+"Priority gt "+fieldService+".Priority'High' and Site/Country eq 'DE'", v4Count(urgentInGermany)),
		ok(tickets+"/Ticket?$count=true&$search=LEAKING seal&$top=0&$filter=IsActiveEntity", v4Count(48)),
		bad(counted+"Priority eq 'High'"),
		bad(counted+"contains(Remark,'x')", "not filterable"),
		bad(tickets+"/Ticket?$orderby=Remark", "not sortable"),
		ok(tickets+"/Equipment('EQ-103')", `"@odata.type":"#`+fieldService+`.Vehicle"`, `"Mileage":8400`),
		ok(tickets+"/Equipment('EQ-101')", "!Mileage", "!@odata.type"),
		ok(tickets+"/Equipment/"+fieldService+".Vehicle?$count=true&$filter=Mileage gt 8400", v4Count(3)),
		ok(tickets+"/TicketCost(P_Year='2025')/Set?$count=true", v4Count(in2025), "!P_Year\":"),
		bad(tickets+"/TicketCost", "parameters"),
	)
}

func TestApply(t *testing.T) {
	var costs []int
	for _, row := range service(tickets).Rows["Ticket"] {
		if row["IsActiveEntity"] == "true" && row["Currency"] == "JPY" {
			costs = append(costs, units(t, row["RepairCost"]))
		}
	}
	total := 0
	for _, cost := range costs {
		total += cost
	}
	const apply = tickets + "/Ticket?$apply=filter(IsActiveEntity eq true)/"
	check(
		t,
		standard(),
		ok(
			apply+"groupby((Currency,Site/Country),aggregate(RepairCost with sum as S,RepairCost with max as M,$count as N))&$orderby=S desc&$top=1&$count=true",
			v4Count(
				5,
			),
			fmt.Sprintf(
				`[{"@odata.id":null,"Currency":"JPY","Site":{"Country":"JP"},"S":%d,"M":%d,"N":%d}]`,
				total,
				slices.Max(costs),
				len(costs),
			),
		),
		ok(apply+"aggregate(Currency with countdistinct as D,TicketNumber with min as First)", `"D":4,"First":"1"`),
		ok(apply+"groupby((_Equipment/EquipmentName))&$filter=startswith(_Equipment/EquipmentName,'Fork')&$count=true",
			v4Count(4)),
		ok(apply+"filter(TicketNumber eq '0')/aggregate(RepairCost with average as A,$count as N)", `"A":null,"N":0`),
		ok(apply+"groupby((IsClosed),aggregate($count as N))/aggregate(N with average as A)", `"A":120}`),
		bad(apply+"aggregate(RepairCost with sum as RepairCost)", "Alias"),
		bad(apply+"aggregate(Subject with sum as S)"),
		bad(apply+"groupby((Currency))&$orderby=RepairCost"),
		reply{purchasesV4 + "/PurchaseOrder?$apply=aggregate($count as N)", http.StatusNotImplemented, nil},
	)
}
