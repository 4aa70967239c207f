package demo

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// largeLocation is a city with the currency in which its customers order.
type largeLocation struct {
	country, city, currency string
	// percent is the share of the partners in this city.
	percent int
	// unitsPerDollar is the number of the currency's smallest units in one US dollar.
	unitsPerDollar int
	hasDecimals    bool
}

// listLargeLocations returns one location for each percent of the partners, in 27 currencies.
func listLargeLocations() []*largeLocation {
	var expanded []*largeLocation
	for _, location := range []*largeLocation{
		{"DE", "Frankfurt am Main", "EUR", 7, 92, true}, {"DE", "FRANKFURT AM MAIN", "EUR", 1, 92, true},
		{"DE", "Frankfurt (Oder)", "EUR", 1, 92, true}, {"DE", "München", "EUR", 10, 92, true},
		{"DE", "Hamburg", "EUR", 10, 92, true}, {"FR", "Lyon", "EUR", 9, 92, true},
		{"US", "Chicago", "USD", 14, 100, true}, {"US", "McAllen", "USD", 4, 100, true},
		{"US", "San Diego", "USD", 9, 100, true}, {"GB", "London", "GBP", 7, 79, true},
		{"JP", "Osaka", "JPY", 5, 150, false}, {"AE", "Dubai", "AED", 1, 367, true},
		{"AR", "Rosario", "ARS", 1, 98000, true}, {"AU", "Perth", "AUD", 1, 152, true},
		{"BD", "Dhaka", "BDT", 1, 12000, true}, {"BR", "São Paulo", "BRL", 1, 560, true},
		{"CA", "Montréal", "CAD", 1, 138, true}, {"CH", "Zürich", "CHF", 1, 88, true},
		{"CL", "Santiago", "CLP", 1, 950, false}, {"CN", "Shanghai", "CNY", 1, 720, true},
		{"CZ", "Brno", "CZK", 1, 2300, true}, {"DK", "Aarhus", "DKK", 1, 690, true},
		{"HK", "Kowloon", "HKD", 1, 780, true}, {"HU", "Győr", "HUF", 1, 36000, true},
		{"IN", "Pune", "INR", 1, 8400, true}, {"KR", "Busan", "KRW", 1, 1380, false},
		{"MX", "Puebla", "MXN", 1, 1900, true}, {"NO", "Bergen", "NOK", 1, 1080, true},
		{"NZ", "Auckland", "NZD", 1, 167, true}, {"PL", "Łódź", "PLN", 1, 395, true},
		{"SE", "Malmö", "SEK", 1, 1050, true}, {"SG", "Singapore", "SGD", 1, 133, true},
		{"TR", "İzmir", "TRY", 1, 3500, true}, {"ZA", "Durban", "ZAR", 1, 1820, true},
	} {
		expanded = append(expanded, slices.Repeat([]*largeLocation{location}, location.percent)...)
	}
	return expanded
}

// formatAmount writes a number of the currency's smallest units.
func (l *largeLocation) formatAmount(units int) string {
	var buffer [24]byte
	if !l.hasDecimals {
		return strconv.Itoa(units)
	}
	digits := strconv.AppendInt(buffer[:0], int64(units/100), 10)
	return string(append(digits, '.', byte('0'+units/10%10), byte('0'+units%10)))
}

// largePartners computes business partners. Of each five blocks of 100, four are customers and one is suppliers.
type largePartners struct {
	count     int
	created   string
	locations []*largeLocation
	// buyers holds the index of each customer that orders, the most frequent first, and buyerIDs its number.
	buyers   []int
	buyerIDs []string
	// planted holds the name and search term of the partners that trip a search in the wrong letter case.
	planted                       map[int][2]string
	syllables, trades, legalForms []string
}

func newLargePartners(count int, day time.Time) *largePartners {
	p := &largePartners{
		count: count, created: day.AddDate(-4, 0, 0).Format(time.DateOnly), locations: listLargeLocations(),
		planted: map[int][2]string{}, legalForms: strings.Fields("GmbH Inc. Ltd AG LLC S.A. Corp."),
		syllables: strings.Fields(`al bar cor dan el fen gar hal ir jor kal lum mar nor ol pen quin ros sel tor
			ul ver wen xan yor zel bri cla dro fli gra kre lo mi nu pa ri su te vo`),
		trades: strings.Fields(`Automation Brewing Chemicals Components Controls Electric Energy Foods
			Logistics Machinery Metals Motors Packaging Plastics Systems Trading`),
	}
	const maxBuyerCount, stride = 19_000, 1_000_003 // a prime, so that the steps visit each partner once
	for step := 1; step <= count && len(p.buyers) < maxBuyerCount; step++ {
		if index := step * stride % count; p.isCustomer(index) {
			p.buyers, p.buyerIDs = append(p.buyers, index), append(p.buyerIDs, p.formatID(index))
		}
	}
	for i, planted := range [][2]string{
		{"Bank of America", "BOFA"}, {"Bank Of America Leasing LLC", "BOFA LEASING"},
		{"ThyssenKrupp Steel Europe AG", "TKSE"}, {"thyssenkrupp Materials GmbH", "TKMX"},
		{"THYSSENKRUPP ELEVATOR LTD", "TKE"}, {"Siemens AG", "SIEMENS"}, {"SIEMENS Energy AG", "SIEMENS"},
		{"McDonald Farm Supply LLC", "FARM"}, {"MCDONALD TOOLING LTD", "TOOLING"}, {"eBay GmbH", "MARKETPLACE"},
		{"Kühne Fördertechnik GmbH", "KUEHNE"}, {"KÜHNE & SÖHNE KG", "KUEHNE"}, {"O'Brien & Sons Ltd", "OBRIEN"},
	} {
		p.planted[p.buyers[(i*37+3)%len(p.buyers)]] = planted
	}
	return p
}

func (p *largePartners) formatID(index int) string { return strconv.Itoa(10_000_001 + index) }
func (p *largePartners) isCustomer(index int) bool { return index/100%5 != 4 }
func (p *largePartners) isSupplier(index int) bool { return !p.isCustomer(index) }

func (p *largePartners) getLocation(index int) *largeLocation {
	return p.locations[(index*37+index/100)%len(p.locations)]
}

// formatName returns a name that is unique among the first 1,024,000 partners. Every seventh is in capitals.
func (p *largePartners) formatName(index int) string {
	if planted, isPlanted := p.planted[index]; isPlanted {
		return planted[0]
	}
	base := len(p.syllables)
	code := index * 7919 % (base * base * base * len(p.trades))
	var buffer [48]byte
	name := buffer[:0]
	for range 3 {
		name, code = append(name, p.syllables[code%base]...), code/base
	}
	name[0] -= 'a' - 'A'
	name = append(append(name, ' '), p.trades[code]...)
	name = append(append(name, ' '), p.legalForms[index/7%len(p.legalForms)]...)
	if index%7 == 0 {
		return strings.ToUpper(string(name))
	}
	return string(name)
}

func (p *largePartners) formatSearchTerm(index int) string {
	if planted, isPlanted := p.planted[index]; isPlanted {
		return planted[1]
	}
	firstWord, _, _ := strings.Cut(p.formatName(index), " ")
	return strings.ToUpper(firstWord)
}

func (p *largePartners) newTables() map[string]*virtualTable {
	newPartnerTable := func(exists func(int) bool, columns virtualColumns, keyAliases ...string) *virtualTable {
		return &virtualTable{rootCount: p.count, slotCount: 1, exists: exists, columns: columns, keyAliases: keyAliases}
	}
	created := newConstantColumn(p.created)
	formatAddressID := func(index int) string { return strconv.Itoa(20_001 + index) }
	formatUpperName := func(index int) string { return strings.ToUpper(p.formatName(index)) }
	return map[string]*virtualTable{
		"A_BusinessPartner": newPartnerTable(existsAlways, virtualColumns{
			"BusinessPartner": p.formatID, "BusinessPartnerCategory": newConstantColumn("2"), "CreationDate": created,
			"Customer":                newConditionalColumn(p.isCustomer, p.formatID),
			"Supplier":                newConditionalColumn(p.isSupplier, p.formatID),
			"BusinessPartnerFullName": p.formatName, "BusinessPartnerName": p.formatName,
			"OrganizationBPName1": p.formatName, "SearchTerm1": p.formatSearchTerm,
			"BusinessPartnerGrouping": newConstantColumn("BP03"),
		}, "Customer", "Supplier"),
		"A_BusinessPartnerAddress": newPartnerTable(existsAlways, virtualColumns{
			"BusinessPartner": p.formatID, "AddressID": formatAddressID, "FullName": p.formatName,
			"Country":           func(index int) string { return p.getLocation(index).country },
			"CityName":          func(index int) string { return p.getLocation(index).city },
			"PostalCode":        func(index int) string { return strconv.Itoa(10_000 + index*31%90_000) },
			"HouseNumber":       func(index int) string { return strconv.Itoa(1 + index%97) },
			"StreetName":        newConstantColumn("Station Road"),
			"ValidityStartDate": newConstantColumn(p.created + "T00:00:00Z"),
			"ValidityEndDate":   newConstantColumn("9999-12-31T23:59:59Z"),
		}),
		"A_AddressEmailAddress": newPartnerTable(existsAlways, virtualColumns{
			"AddressID": formatAddressID, "OrdinalNumber": newConstantColumn("1"),
			"IsDefaultEmailAddress": newConstantColumn("true"),
			"EmailAddress":          func(index int) string { return "contact@partner" + p.formatID(index) + ".example" },
		}),
		"A_Customer": newPartnerTable(p.isCustomer, virtualColumns{
			"Customer": p.formatID, "CustomerName": p.formatName, "BPCustomerName": p.formatName, "CreationDate": created,
			"CustomerFullName": formatUpperName, "BPCustomerFullName": formatUpperName,
			"CustomerAccountGroup": newConstantColumn("CUST"),
		}),
		"A_Supplier": newPartnerTable(p.isSupplier, virtualColumns{
			"Supplier": p.formatID, "SupplierName": p.formatName, "SupplierFullName": formatUpperName,
			"CreationDate": created, "SupplierAccountGroup": newConstantColumn("SUPL"),
		}),
	}
}

// largeProducts computes products, each with a German and an English description.
type largeProducts struct{ count int }

type largeProductFamily struct{ english, german, unit, group string }

var largeProductFamilies = [...]largeProductFamily{
	{"Centrifugal Pump", "Kreiselpumpe", "PC", "L004"}, {"Ball Valve", "Kugelhahn", "PC", "L001"},
	{"Hydraulic Oil", "Hydrauliköl", "L", "L003"}, {"Seal kit for pump", "Dichtsatz für Pumpe", "PC", "L001"},
	{"ELECTRIC MOTOR", "ELEKTROMOTOR", "PC", "L004"}, {"Steel Granulate", "Stahlgranulat", "KG", "L002"},
	{"Copper Cable", "Kupferkabel", "M", "L002"}, {"pH Sensor", "pH-Sensor", "PC", "L001"},
	{"Roller Bearing", "Rollenlager", "PC", "L001"},
}

func (p *largeProducts) formatID(index int) string { return "M" + strconv.Itoa(1_000_001+index) }

func (p *largeProducts) getFamily(index int) *largeProductFamily {
	return &largeProductFamilies[index%len(largeProductFamilies)]
}

func (p *largeProducts) getPriceInCents(index int) int {
	return 200 + hashIndex(index, streamPrice, 40_000)
}

// formatDescription plants three spellings of one brand in the first, middle and last product.
func (p *largeProducts) formatDescription(index int, isGerman bool) string {
	switch index {
	case 0:
		return "HydroMax Booster"
	case p.count / 2:
		return "HYDROMAX FILTER"
	case p.count - 1:
		return "Adapter hydroMAX"
	}
	model := " " + strconv.Itoa(100+index/len(largeProductFamilies))
	if isGerman {
		return p.getFamily(index).german + model
	}
	return p.getFamily(index).english + model
}

func (p *largeProducts) newTables() map[string]*virtualTable {
	languages := []string{"DE", "EN"}
	return map[string]*virtualTable{
		"A_Product": {rootCount: p.count, slotCount: 1, exists: existsAlways, columns: virtualColumns{
			"Product": p.formatID, "ProductType": newConstantColumn("HAWA"), "Division": newConstantColumn("00"),
			"ProductGroup": func(index int) string { return p.getFamily(index).group },
			"BaseUnit":     func(index int) string { return p.getFamily(index).unit },
		}},
		"A_ProductDescription": {rootCount: p.count, slotCount: 2, exists: existsAlways, columns: virtualColumns{
			"Product":            func(index int) string { return p.formatID(index / 2) },
			"Language":           func(index int) string { return languages[index%2] },
			"ProductDescription": func(index int) string { return p.formatDescription(index/2, index%2 == 0) },
		}},
	}
}
