package data_test

import (
	"strings"
	"testing"

	"syrup/core/demo"
)

func filterContaining(rows []demo.Row, field, part string) []demo.Row {
	return filterRows(rows, func(row demo.Row) bool {
		return strings.Contains(strings.ToLower(row[field]), strings.ToLower(part))
	})
}

func filterEqualFold(rows []demo.Row, field, value string) []demo.Row {
	return filterRows(rows, func(row demo.Row) bool { return strings.EqualFold(row[field], value) })
}

func TestNamesMatchInAnyLetterCaseAmongManyPartners(t *testing.T) {
	t.Parallel()
	const name = "BusinessPartnerFullName"
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{})
	all, orders := s.listRows("A_BusinessPartner", "BusinessPartner", name), s.listOrders()
	for _, part := range []string{"thyssenkrupp", "ThyssenKrupp", "siemens ag", "EBAY", "mcdonald", "kühne",
		"o'brien & sons"} {
		expected := filterContaining(all, name, part)
		s.assertRows("get-business-partners|top=100|nameContains="+part, expected, "BusinessPartner")
		expectedOrders := filterIn(orders, "SoldToParty", listValues(expected, "BusinessPartner")...)
		s.assertCount("entity=orders|filter=customer contains "+quote(part), len(excludeRejected(expectedOrders)))
	}
	for _, whole := range []string{"Bank Of America", "bank of america leasing llc", "siemens ag", "EBAY GMBH"} {
		expected := filterIn(orders, "SoldToParty", filterEqualFold(all, name, whole)[0]["BusinessPartner"])
		s.assertRows("entity=orders|top=1000|filter=customer = "+whole, expected, "SalesOrder")
	}
	s.assertErrorContains("entity=orders|filter=customer = thyssenkrupp", "ThyssenKrupp Steel",
		"thyssenkrupp Materials", "THYSSENKRUPP ELEVATOR")
}

func TestCitiesMatchInAnyLetterCaseAmongManyAddresses(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{})
	addresses := s.listRows("A_BusinessPartnerAddress", "CityName")
	for _, city := range []string{"frankfurt am main", "MCALLEN", "münchen"} {
		s.assertCount("entity=business partners|filter=city = "+city, len(filterEqualFold(addresses, "CityName", city)))
	}
}

func TestDescriptionsMatchInAnyLetterCaseAmongManyProducts(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{ProductCount: 25_000})
	descriptions := filterIn(s.listRows("A_ProductDescription"), "Language", "EN")
	expected := filterContaining(descriptions, "ProductDescription", "hydromax")
	s.assertRows("entity=products|filter=description contains hydromax", expected, "Product")
	items := filterIn(s.listRows("A_SalesOrderItem", "SalesOrder", "Material"), "Material",
		listValues(expected, "Product")...)
	s.assertRows("entity=order items|top=1000|filter=material contains hydromax", items, "SalesOrder", "Material")
}

func TestFiveCustomersOfACountryTakeAFewSmallRequests(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{PartnerCount: 100_000})
	var expected []demo.Row
	customers := s.listRows("A_Customer", "Customer")[:200]
	for address := range s.company.IterateRows("A_BusinessPartnerAddress", "BusinessPartner", "Country") {
		if address["Country"] == "DE" && len(filterIn(customers, "Customer", address["BusinessPartner"])) > 0 {
			expected = append(expected, address)
		}
		if len(expected) == 10 {
			break
		}
	}
	const call = "entity=customers|filter=country = Germany"
	s.assertRows(call, expected[:5], "BusinessPartner")
	s.assertWork(call, 6, 1000)
	s.assertRows(call+"|skip=5", expected[5:], "BusinessPartner")
	s.assertWork(call+"|skip=5", 6, 1000)
}
