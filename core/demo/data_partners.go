package demo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	customerCount = 1200
	supplierCount = 400
	personCount   = 400
)

type location struct {
	country, region, city, postalCode string
	language, legalForm, dialCode     string
	streets                           []string
	market                            *market
}

type partner struct {
	serial                 int
	id, customer, supplier string
	name                   string
	firstName, lastName    string // of a person
	location               *location
	street                 string
	created                time.Time
}

func listLocations() []*location {
	m := markets
	english := []string{"Main Street", "Harbor Road", "Mill Lane", "Station Road", "Park Avenue"}
	german := []string{"Hauptstraße", "Industrieweg", "Am Hafen", "Lindenallee"}
	return []*location{
		{"US", "IL", "Chicago", "60607", "EN", "Inc.", "+1 312", english, m[0]},
		{"US", "TX", "Austin", "78701", "EN", "LLC", "+1 512", english, m[0]},
		{"US", "CA", "San Diego", "92101", "EN", "Corp.", "+1 619", english, m[0]},
		{"US", "MA", "Boston", "02110", "EN", "Inc.", "+1 617", english, m[0]},
		{"DE", "BY", "München", "80331", "DE", "GmbH", "+49 89", german, m[1]},
		{"DE", "HH", "Hamburg", "20095", "DE", "AG", "+49 40", german, m[1]},
		{"DE", "BE", "Berlin", "10115", "DE", "GmbH", "+49 30", german, m[1]},
		{"FR", "69", "Lyon", "69002", "FR", "SARL", "+33 4", []string{"Rue du Port", "Avenue des Tilleuls"}, m[1]},
		{"GB", "LO", "London", "EC1A 4HD", "EN", "Ltd", "+44 20", english, m[2]},
		{"JP", "27", "Osaka", "530-0001", "JA", "K.K.", "+81 6", []string{"Umeda", "Nakanoshima"}, m[3]},
	}
}

func listCompanyNames() []string {
	var names []string
	for first := range strings.FieldsSeq(`Alder Amber Anchor Arbor Aspen Atlas Aurora Basalt Beacon Birch Bluewater Boreal
		Bramble Canyon Cedar Cobalt Comet Copper Coral Crest Delta Dune Ember Falcon Fern Fjord Flint Garnet Glacier
		Granite Harbor Hazel Heron Indigo Iron Juniper Kestrel Lantern Larch Linden Maple Meadow Meridian Nimbus
		Oak Onyx Orion Osprey Pebble Pine Quartz Raven Ridge Saffron Sierra Slate Tundra Vega Willow Zephyr`) {
		for trade := range strings.FieldsSeq(`Automation Bikes Brewing Chemicals Components Construction Controls Dairy
			Electric Energy Engineering Farms Foods Hydraulics Instruments Logistics Machinery Metals Mining Motors
			Packaging Paper Plastics Retail Robotics Systems Textiles Tools Trading Waterworks`) {
			names = append(names, first+" "+trade)
		}
	}
	return names
}

func (c *company) generatePartners() []*partner {
	random, names, all := newRandom(1), listCompanyNames(), listLocations()
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	firstNames := strings.Fields(`Ada Ben Carla David Elena Farid Greta Hiro Ines Jonas Kira Liam Mara Noah Olga
		Paul Rosa Sven Tara Yuki`)
	lastNames := strings.Fields(`Adler Baker Costa Dubois Evans Fischer García Hayes Ito Jensen Klein Lopez
		Müller Novak Okafor Patel Rossi Sato Turner Weber`)
	partners := make([]*partner, customerCount+supplierCount+personCount)
	for i := range partners {
		p := &partner{serial: i + 1, location: pickUniform(random, all),
			created: c.firstDay.AddDate(0, 0, -1-random.IntN(1500))}
		switch person := i - customerCount - supplierCount; {
		case i < customerCount:
			p.id = strconv.Itoa(17100001 + i)
			p.customer = p.id
		case person < 0:
			p.id = strconv.Itoa(17300001 + i - customerCount)
			p.supplier = p.id
		default:
			p.id, p.created = strconv.Itoa(1000001+person), c.spreadDate(person+1, personCount+1)
			p.firstName, p.lastName = firstNames[person%len(firstNames)],
				lastNames[(person+person/len(firstNames))%len(lastNames)]
			p.name = p.firstName + " " + p.lastName
		}
		if p.name == "" {
			p.name = names[i] + " " + p.location.legalForm
		}
		partners[i] = p
	}
	plantPartners(partners, all)
	for _, p := range partners {
		p.street = pickUniform(random, p.location.streets)
	}
	return partners
}

// plantPartners sets up the cases that trip a search by name or number.
func plantPartners(partners []*partner, all []*location) {
	chicago, austin, munich, hamburg, london, osaka := all[0], all[1], all[4], all[5], all[8], all[9]
	customers, suppliers := partners[:customerCount], partners[customerCount:]
	plant := func(p *partner, name string, address *location) { p.name, p.location = name, address }
	plant(customers[0], "Acme Industries Inc.", chicago)
	plant(customers[2], "McDonald Farm Supply LLC", austin)
	plant(customers[3], "MCDONALD TOOLING LTD", london)
	plant(customers[4], "O'Brien & Sons Ltd", london)
	plant(customers[5], "Summit Cycles Inc.", chicago)
	plant(customers[6], "Summit Medical GmbH", munich)
	plant(customers[7], "Summit Optics K.K.", osaka)
	plant(customers[8], "Halvorsen Marine AG", hamburg)
	plant(customers[9], "Pemberton Glass, Inc.", austin)
	plant(customers[10], "Kühne Fördertechnik GmbH", munich)
	plant(customers[11], "Lakeshore Outfitters LLC", chicago)
	customers[8].customer, customers[9].customer = customers[9].id, customers[8].id
	customers[10].customer, customers[10].supplier = "17109001", "17309001"
	customers[11].id, customers[11].customer = "USCU_L01", "USCU_L01"
	findAffiliate(partners).name = "Demo Company GB Ltd"
	plant(suppliers[0], "Northgate Steel Inc.", chicago)
	plant(suppliers[1], "Brandt Dichtungen GmbH", hamburg)
	plant(suppliers[2], "Whitlock Castings Ltd", london)
	suppliers[1].supplier, suppliers[2].supplier = suppliers[2].id, suppliers[1].id
}

// findAffiliate returns the customer that stands for the British company code in intercompany billing.
func findAffiliate(partners []*partner) *partner {
	for _, p := range slices.Backward(partners[:customerCount]) {
		if p.location.market.code == britishCompanyCode {
			return p
		}
	}
	return nil
}

func (c *company) filterPartners(role func(*partner) string) []*partner {
	var found []*partner
	for _, p := range c.partners() {
		if role(p) != "" {
			found = append(found, p)
		}
	}
	return found
}

func getCustomerID(p *partner) string { return p.customer }
func getSupplierID(p *partner) string { return p.supplier }

func (p *partner) addressID() string   { return strconv.Itoa(22000 + p.serial) }
func (p *partner) houseNumber() string { return strconv.Itoa(1 + p.serial*37%180) }

func (p *partner) searchTerm() string {
	if p.lastName != "" {
		return strings.ToUpper(p.lastName)
	}
	return strings.ToUpper(strings.Fields(p.name)[0])
}

func (c *company) partnerRows() []Row {
	return mapRows(c.partners(), func(p *partner) Row {
		row := Row{
			"BusinessPartner": p.id, "Customer": p.customer, "Supplier": p.supplier,
			"BusinessPartnerFullName": p.name, "BusinessPartnerName": p.name, "SearchTerm1": p.searchTerm(),
			"BusinessPartnerUUID": guid(1, p.serial), "CreatedByUser": getUserID(p.serial),
			"CreationDate": date(p.created), "CreationTime": formatOfficeTime(p.serial),
			"BusinessPartnerIsBlocked": when(p.serial%197 == 0, "true"),
			"ETag":                     getUserID(p.serial) + p.created.Format("20060102150405"),
		}
		if p.lastName == "" {
			row["BusinessPartnerCategory"], row["BusinessPartnerGrouping"] = "2", "BP03"
			row["OrganizationBPName1"], row["FormOfAddress"] = p.name, "0003"
		} else {
			row["BusinessPartnerCategory"], row["BusinessPartnerGrouping"] = "1", "BP02"
			row["FirstName"], row["LastName"], row["PersonFullName"] = p.firstName, p.lastName, p.name
			row["IsNaturalPerson"], row["CorrespondenceLanguage"] = "X", p.location.language
		}
		return row
	})
}

func (c *company) addressRows() []Row {
	return mapRows(c.partners(), func(p *partner) Row {
		return Row{
			"BusinessPartner": p.id, "AddressID": p.addressID(), "AddressUUID": guid(2, p.serial), "FullName": p.name,
			"ValidityStartDate": date(p.created) + "T00:00:00Z", "ValidityEndDate": "9999-12-31T23:59:59Z",
			"StreetName": p.street, "HouseNumber": p.houseNumber(), "PostalCode": p.location.postalCode,
			"CityName": p.location.city, "Region": p.location.region, "Country": p.location.country,
			"Language": p.location.language,
		}
	})
}

func (c *company) emailRows() []Row {
	return mapRows(c.partners(), func(p *partner) Row {
		return Row{
			"AddressID": p.addressID(), "OrdinalNumber": "1", "IsDefaultEmailAddress": "true",
			"EmailAddress": fmt.Sprintf("contact@partner%d.example", p.serial),
		}
	})
}

func (c *company) phoneRows() []Row {
	return mapRows(c.partners(), func(p *partner) Row {
		return Row{
			"AddressID": p.addressID(), "OrdinalNumber": "1", "IsDefaultPhoneNumber": "true",
			"PhoneNumber": fmt.Sprintf("%s 555 01%02d", p.location.dialCode, p.serial%100),
		}
	})
}

func (c *company) roleRows() []Row {
	holders := func(role func(*partner) string, code string) []Row {
		return mapRows(c.filterPartners(role), func(p *partner) Row {
			return Row{
				"BusinessPartner": p.id, "BusinessPartnerRole": code,
				"ValidFrom": date(p.created) + "T00:00:00Z", "ValidTo": "9999-12-31T23:59:59Z",
			}
		})
	}
	return append(holders(getCustomerID, "FLCU01"), holders(getSupplierID, "FLVN01")...)
}

func (c *company) customerRows() []Row {
	return mapRows(c.filterPartners(getCustomerID), func(p *partner) Row {
		full := strings.ToUpper(p.name + "/" + p.location.postalCode + " " + p.location.city)
		return Row{
			"Customer": p.customer, "Supplier": p.supplier, "CustomerAccountGroup": "CUST",
			"CustomerName": p.name, "BPCustomerName": p.name, "CustomerFullName": full, "BPCustomerFullName": full,
			"OrderIsBlockedForCustomer":   when(p.serial%173 == 100, "01"),
			"DeliveryIsBlocked":           when(p.serial%311 == 150, "01"),
			"BillingIsBlockedForCustomer": when(p.serial%401 == 250, "01"),
			"PostingIsBlocked":            when(p.serial%499 == 300, "true"),
			"CreatedByUser":               getUserID(p.serial), "CreationDate": date(p.created),
		}
	})
}

func (c *company) supplierRows() []Row {
	return mapRows(c.filterPartners(getSupplierID), func(p *partner) Row {
		return Row{
			"Supplier": p.supplier, "Customer": p.customer, "SupplierAccountGroup": "SUPL", "SupplierName": p.name,
			"PurchasingIsBlocked":         when(p.serial%83 == 70, "true"),
			"PostingIsBlocked":            when(p.serial%166 == 70 || p.serial == 1590, "true"),
			"PaymentIsBlockedForSupplier": when(p.serial%149 == 90, "true"),
			"SupplierFullName":            strings.ToUpper(p.name + "/" + p.location.postalCode + " " + p.location.city),
			"CreatedByUser":               getUserID(p.serial), "CreationDate": date(p.created),
		}
	})
}

func (c *company) customerSalesAreaRows() []Row {
	return mapRows(c.filterPartners(getCustomerID), func(p *partner) Row {
		return Row{
			"Customer": p.customer, "SalesOrganization": p.location.market.code, "DistributionChannel": "10",
			"Division": "00", "CustomerPaymentTerms": paymentTerms, "IncotermsClassification": "EXW",
			"Currency": p.location.market.currency,
		}
	})
}

func (c *company) supplierPurchasingRows() []Row {
	return mapRows(c.filterPartners(getSupplierID), func(p *partner) Row {
		return Row{
			"Supplier": p.supplier, "PurchasingOrganization": p.location.market.code, "PaymentTerms": paymentTerms,
			"IncotermsClassification": "DAP", "PurchaseOrderCurrency": p.location.market.currency,
		}
	})
}
