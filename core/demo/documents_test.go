package demo_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"syrup/core/demo"
)

const realData = "../../../shared/data"

func realFile(t *testing.T, name string) []byte {
	t.Helper()
	if _, err := os.Stat(realData); err != nil {
		t.Skipf("SAP's published $metadata documents are not at %s", realData)
	}
	content, err := os.ReadFile(filepath.Join(realData, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

type propertyFacts struct {
	Name      string `xml:",attr"`
	Type      string `xml:",attr"`
	MaxLength int    `xml:",attr"`
	Scale     string `xml:",attr"`
	Unit      string `xml:"unit,attr"`
}

type named struct {
	Name       string `xml:",attr"`
	EntityType string `xml:",attr"`
}

type typeFacts struct {
	Name        string          `xml:",attr"`
	Keys        []named         `xml:"Key>PropertyRef"`
	Properties  []propertyFacts `xml:"Property"`
	Navigations []named         `xml:"NavigationProperty"`
}

// setsOf reads a document independently of the gateway.
func setsOf(t *testing.T, document []byte) map[string]typeFacts {
	t.Helper()
	var edmx struct {
		Types []typeFacts `xml:"DataServices>Schema>EntityType"`
		Sets  []named     `xml:"DataServices>Schema>EntityContainer>EntitySet"`
	}
	if err := xml.Unmarshal(document, &edmx); err != nil {
		t.Fatal(err)
	}
	sets := map[string]typeFacts{}
	for _, set := range edmx.Sets {
		for _, facts := range edmx.Types {
			if strings.HasSuffix(set.EntityType, "."+facts.Name) {
				sets[set.Name] = facts
			}
		}
	}
	return sets
}

func TestRowsFitTheirModel(t *testing.T) {
	for _, s := range services() {
		for set, facts := range setsOf(t, s.Metadata) {
			lengths, keys := map[string]int{}, map[string]bool{}
			for _, p := range facts.Properties {
				lengths[p.Name] = p.MaxLength
			}
			for _, row := range s.Rows[set] {
				var parts []string
				for _, field := range facts.Keys {
					parts = append(parts, row[field.Name])
				}
				key := strings.Join(parts, "|")
				if keys[key] {
					t.Fatalf("%s has two rows with key %s", set, key)
				}
				keys[key] = true
				for path, value := range row {
					name, _, _ := strings.Cut(path, "/")
					if limit, known := lengths[name]; !known && row[demo.TypeKey] == "" ||
						limit > 0 && utf8.RuneCountInString(value) > limit {
						t.Fatalf("%s: %s=%s does not fit the model", set, path, value)
					}
				}
			}
		}
	}
}

func TestModelAgreesWithSAPs(t *testing.T) {
	for file, r := range map[string]reply{
		"API_BUSINESS_PARTNER.recent": ok(partners+"/A_BusinessPartner('17100009')?$expand=to_Customer,to_BusinessPartnerAddress/to_EmailAddress", `"CustomerName":"Halvorsen`, "partner9.example"),
		"API_SALES_ORDER_SRV": ok(sales+"/A_SalesOrder('5')?$expand=to_Item/to_ScheduleLine",
			`"ScheduleLine":"1"`),
		"API_PURCHASEORDER_PROCESS_SRV": ok(purchases+"/A_PurchaseOrder('4500000001')?$expand=to_PurchaseOrderItem/to_ScheduleLine", `"ScheduleLine":"1"`),
		"API_BILLING_DOCUMENT_SRV":      ok(billing+"/A_BillingDocument('90000001')/to_Item", `"Material":"TG`),
		"API_PRODUCT_SRV":               ok(products+"/A_Product('TG12')/to_Description", "Kreiselpumpe"),
		"API_MATERIAL_STOCK_SRV": ok(stock+"/A_MaterialStock('TG12')/to_MatlStkInAcctMod",
			`"InventorySpecialStockType":"K"`),
		"API_JOURNALENTRYITEMBASIC_SRV": ok(journal+"/A_JournalEntryItemBasic?$select=Ledger,AmountInGlobalCurrency&$inlinecount=allpages", v2Count(2)),
		"V4_SALESORDER_0001": ok(salesV4+"/SalesOrder('5')?$expand=_Item", `"Product":"TG`,
			`"SAP__Messages":[]`, `"@odata.etag"`),
		"V4_PURCHASEORDER_0001": ok(purchasesV4+"/PurchaseOrder('4500000001')?$expand=_PurchaseOrderItem,_SupplierAddress", `"Material":"TG`, `"_SupplierAddress":{`),
	} {
		ours := services()[slices.IndexFunc(services(),
			func(s demo.Service) bool { return strings.HasPrefix(r.target, s.Path+"/") })]
		swapped := ours
		swapped.Metadata = realFile(t, "edmx/"+file+".edmx")
		check(t, demo.NewGateway(demo.Options{}, swapped), r)
		sapSets := setsOf(t, swapped.Metadata)
		for set, facts := range setsOf(t, ours.Metadata) {
			compareTypes(t, facts, sapSets[set])
		}
	}
}

func compareTypes(t *testing.T, ours, saps typeFacts) {
	t.Helper()
	missing := func(key named) bool { return !slices.Contains(saps.Keys, key) }
	if ours.Name != saps.Name || len(ours.Keys) != len(saps.Keys) || slices.ContainsFunc(ours.Keys, missing) {
		t.Errorf("%s has key %v; SAP's %s has %v", ours.Name, ours.Keys, saps.Name, saps.Keys)
	}
	for _, p := range ours.Properties {
		unscaled := p
		unscaled.Scale = strings.TrimPrefix(p.Scale, "0")
		if !slices.Contains(saps.Properties, p) && !slices.Contains(saps.Properties, unscaled) {
			t.Errorf("%s: SAP has no property %+v", ours.Name, p)
		}
	}
	for _, nav := range ours.Navigations {
		if !slices.Contains(saps.Navigations, nav) {
			t.Errorf("%s: SAP has no navigation %s", ours.Name, nav.Name)
		}
	}
}

func realService(t *testing.T, file string, rows map[string][]demo.Row) *demo.Gateway {
	t.Helper()
	return demo.NewGateway(demo.Options{},
		demo.Service{Path: "/real", Metadata: realFile(t, "edmx/"+file+".edmx"), Rows: rows})
}

func TestRealViewsAndTypes(t *testing.T) {
	const view = "/real/C_SLSORDDELIVPERFANLYTSQRY"
	check(t, realService(t, "C_SLSORDDELIVPERFANLYTSQRY_CDS", map[string][]demo.Row{"C_SLSORDDELIVPERFANLYTSQRYResults": {
		{"ID": "1", "SoldToParty": "7", "P_DisplayCurrency": "EUR"},
		{"ID": "2", "SoldToParty": "8", "P_DisplayCurrency": "USD"},
	}}),
		ok(view+"(P_ExchangeRateType='M',P_DisplayCurrency='EUR')/Results?$select=SoldToParty", `"SoldToParty":"7"`,
			`!"SoldToParty":"8"`),
		bad(view+"(P_DisplayCurrency='EUR')/Results"), bad(view))
	check(t, realService(t, "V4_PARAMETERISED", map[string][]demo.Row{"ZC_STOCKAGEING/Set": {{"Material": "M1"}}}),
		ok("/real/ZC_STOCKAGEING(p_refdate=2024-01-31)/Set", `"Material":"M1"`), bad("/real/ZC_STOCKAGEING"))
	check(t, realService(t, "GWSAMPLE_BASIC", map[string][]demo.Row{
		"ContactSet": {{"ContactGuid": "0050568C-901D-1EDA-BCAE-E8394DE7E116"}},
	}),
		ok("/real/ContactSet(guid'0050568c-901d-1eda-bcae-e8394de7e116')", "ContactSet(guid'0050568C"),
		bad("/real/ContactSet('0050568c-901d-1eda-bcae-e8394de7e116')"))
	check(
		t,
		realService(t, "API_COSTCENTER_SRV", map[string][]demo.Row{
			"A_CostCenter": {{"ControllingArea": "A000", "CostCenter": "1", "ValidityEndDate": "9999-12-31"}},
		}),
		ok(
			"/real/A_CostCenter(ControllingArea='A000',CostCenter='1',ValidityEndDate=datetime'9999-12-31T00%3A00%3A00')",
			"T00%3A00%3A00",
		),
	)
}

func TestEveryRealDocumentIsServed(t *testing.T) {
	archive, err := gzip.NewReader(strings.NewReader(string(realFile(t, "fiori-v2-metadata.tar.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	served := 0
	for files := tar.NewReader(archive); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		document, readErr := io.ReadAll(files)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		if header.Typeflag == tar.TypeReg && strings.Contains(string(document), "Edmx") {
			checkEverySet(t, header.Name, document)
			served++
		}
	}
	files, _ := filepath.Glob(realData + "/edmx/*.edmx")
	for _, file := range files {
		checkEverySet(t, file, realFile(t, "edmx/"+filepath.Base(file)))
	}
	served += len(files)
	if served < 224 {
		t.Errorf("served %d documents, expected 224", served)
	}
}

// checkEverySet reads a row of initial values from each set, or a known refusal.
func checkEverySet(t *testing.T, name string, document []byte) {
	t.Helper()
	rows := map[string][]demo.Row{}
	for _, declaration := range strings.Split(string(document), "<EntitySet ")[1:] {
		_, after, _ := strings.Cut(" "+declaration, ` Name="`)
		set, _, _ := strings.Cut(after, `"`)
		rows[set] = []demo.Row{{}}
	}
	gateway := demo.NewGateway(demo.Options{}, demo.Service{Path: "/real", Metadata: document, Rows: rows})
	check(t, gateway, ok("/real/"))
	for set := range rows {
		response := get(gateway, "/real/"+set)
		explained := slices.ContainsFunc([]string{"not addressable", "requires a filter", "its parameters"},
			func(reason string) bool {
				return strings.Contains(response.Body.String(), reason)
			})
		if response.Code != http.StatusBadRequest || !explained {
			if got := read(t, gateway, "/real/"+set); len(got.Rows) != 1 {
				t.Errorf("%s: %s gave %d rows", name, set, len(got.Rows))
			}
		}
	}
}
