package data_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"syrup/core/demo"
)

const shipmentModel = `
set Shipments
  *ID 6U; CarrierID 4U nullable; Code 4U nullable; Note 20 nullable; Amount 15.2 unit=Currency; Currency 3U
  Weight 9.3 unit=WeightUnit; WeightUnit 3U; Day Date; Changed DateTimeOffset; Active Boolean
  >Carrier optional Carriers on=CarrierID:ID
  >Parcels many Parcels on=ID:ShipmentID
set Carriers
  *ID 4U; Name 20; Zone 2U nullable
set Parcels
  *ID 6U; ShipmentID 6U; Content 4U; Size Int32
`

// absent stands for a field that a row lacks, which a service may send as null.
const absent = "(absent)"

var (
	shipmentCodes   = rapid.SampledFrom([]string{"AA", "AB", "B", "", absent})
	shipmentNotes   = rapid.SampledFrom([]string{"Fragile", "FRAGILE glass", "Kühl", "a, b", "", absent})
	shipmentAmounts = rapid.SampledFrom([]string{"-7.50", "0.00", "0.10", "9.99", "10.00", "100.00"})
	shipmentWeights = rapid.SampledFrom([]string{"0.000", "0.125", "2.000", "30.500"})
	weightUnits     = rapid.SampledFrom([]string{"KG", "LB"})
	carrierZones    = rapid.SampledFrom([]string{"N", "S", "", absent})
	parcelContents  = rapid.SampledFrom([]string{"X", "Y", "Z"})
	// These instants fall on different days, months and years in the zones of the tests.
	shipmentInstants = rapid.SampledFrom([]string{
		"2023-12-31T10:59:59Z", "2023-12-31T11:00:00Z", "2024-01-01T07:59:59Z", "2024-01-01T08:00:00Z",
		"2024-01-31T23:59:59.5Z", "2024-02-01T00:00:00Z", "2024-03-10T09:30:00Z", absent,
	})
)

// shipmentData is the rows of the three sets, and the user's time zone.
type shipmentData struct {
	shipments, carriers, parcels []demo.Row
	zone                         *time.Location
}

func dropAbsentFields(row demo.Row) demo.Row {
	for field, value := range row {
		if value == absent {
			delete(row, field)
		}
	}
	return row
}

func drawShipmentData(t *rapid.T, zone *time.Location) *shipmentData {
	data := &shipmentData{zone: zone}
	for i, name := range []string{"Swift", "SWIFT Air", "Polar"} {
		carrier := demo.Row{"ID": fmt.Sprint("C", i), "Name": name, "Zone": carrierZones.Draw(t, "zone")}
		data.carriers = append(data.carriers, dropAbsentFields(carrier))
	}
	for i := range rapid.IntRange(0, 24).Draw(t, "shipmentCount") {
		id := fmt.Sprint("S", 100+i)
		data.shipments = append(data.shipments, dropAbsentFields(demo.Row{
			"ID": id, "CarrierID": rapid.SampledFrom([]string{"C0", "C1", "C2", absent}).Draw(t, "carrier"),
			"Code": shipmentCodes.Draw(t, "code"), "Note": shipmentNotes.Draw(t, "note"),
			"Amount": shipmentAmounts.Draw(t, "amount"), "Currency": currencies.Draw(t, "currency"),
			"Weight": shipmentWeights.Draw(t, "weight"), "WeightUnit": weightUnits.Draw(t, "unit"),
			"Day":     rapid.OneOf(days, days, rapid.Just(absent)).Draw(t, "day"),
			"Changed": shipmentInstants.Draw(t, "changed"), "Active": fmt.Sprint(rapid.Bool().Draw(t, "active")),
		}))
		for range rapid.IntRange(0, 2).Draw(t, "parcelCount") {
			data.parcels = append(data.parcels, demo.Row{
				"ID": fmt.Sprint("P", 100+len(data.parcels)), "ShipmentID": id,
				"Content": parcelContents.Draw(t, "content"), "Size": weights.Draw(t, "size"),
			})
		}
	}
	return data
}

// listFlatRows returns the shipments with their carrier's fields and their periods, under the names of the answer.
func (data *shipmentData) listFlatRows() []demo.Row {
	rows := addField(data.shipments, "Carrier/Name", newLookup(data.carriers, "ID", "Name", "CarrierID"))
	rows = addField(rows, "Carrier/Zone", newLookup(data.carriers, "ID", "Zone", "CarrierID"))
	for _, row := range rows {
		if day := row["Day"]; day != "" {
			row["month(Day)"] = day[:7]
		}
		if instant, err := time.Parse(time.RFC3339, row["Changed"]); err == nil {
			day := instant.In(data.zone).Format(time.DateOnly)
			row["day(Changed)"], row["month(Changed)"] = day, day[:7]
		}
	}
	return rows
}

// drawDatePredicate compares a field with a period. An empty date is neither before, in nor after it.
func drawDatePredicate(t *rapid.T, field, dayField string) predicate {
	period := days.Draw(t, "day")[:rapid.SampledFrom([]int{4, 7, 10}).Draw(t, "precision")]
	comparison := drawComparison(t, field, period, func(row demo.Row) int {
		return strings.Compare(row[dayField][:len(period)], period)
	})
	isInequality := strings.Contains(comparison.text, " != ") || strings.Contains(comparison.text, " ne ")
	return predicate{comparison.text, func(row demo.Row) bool {
		if row[dayField] == "" {
			return isInequality
		}
		return comparison.matches(row)
	}}
}

// drawMeasurePredicate compares an amount or quantity with a number that may have a unit.
func drawMeasurePredicate(t *rapid.T, field, unitField string, values, units *rapid.Generator[string]) predicate {
	// Two decimals keep a number such as 30.500 from being ambiguous.
	value := parseNumber(values.Draw(t, "value")).FloatString(2)
	compare := func(row demo.Row) int { return parseNumber(row[field]).Cmp(parseNumber(value)) }
	if rapid.Bool().Draw(t, "hasUnit") {
		unit := units.Draw(t, "unit")
		text := field + " > " + value + " " + unit
		return predicate{text, func(row demo.Row) bool { return row[unitField] == unit && compare(row) > 0 }}
	}
	return drawComparison(t, field, value, compare)
}

func drawTextPredicate(t *rapid.T, field string, values ...string) predicate {
	value := rapid.SampledFrom(values).Draw(t, "text")
	return rapid.SampledFrom([]predicate{
		{field + " = " + quote(value), func(row demo.Row) bool { return strings.EqualFold(row[field], value) }},
		{field + " != " + quote(value), func(row demo.Row) bool { return !strings.EqualFold(row[field], value) }},
		{field + " contains " + quote(value), func(row demo.Row) bool {
			return strings.Contains(strings.ToLower(row[field]), strings.ToLower(value))
		}},
		{field + " is empty", func(row demo.Row) bool { return row[field] == "" }},
		{field + " is not empty", func(row demo.Row) bool { return row[field] != "" }},
	}).Draw(t, "textTest")
}

func (data *shipmentData) drawParcelPredicate(t *rapid.T) predicate {
	content, size := parcelContents.Draw(t, "content"), weights.Draw(t, "size")
	hasContent := func(parcel demo.Row) bool { return parcel["Content"] == content }
	isLarger := func(parcel demo.Row) bool { return parseNumber(parcel["Size"]).Cmp(parseNumber(size)) > 0 }
	hasParcel := func(row demo.Row, matches func(demo.Row) bool) bool {
		return slices.ContainsFunc(filterIn(data.parcels, "ShipmentID", row["ID"]), matches)
	}
	return rapid.SampledFrom([]predicate{
		{"Parcels/Content = " + content, func(row demo.Row) bool { return hasParcel(row, hasContent) }},
		{"Parcels/any(p: p/Content eq '" + content + "' and p/Size gt " + size + ")", func(row demo.Row) bool {
			return hasParcel(row, func(parcel demo.Row) bool { return hasContent(parcel) && isLarger(parcel) })
		}},
		{"Parcels/all(p: p/Size gt " + size + ")", func(row demo.Row) bool {
			return !hasParcel(row, func(parcel demo.Row) bool { return !isLarger(parcel) })
		}},
	}).Draw(t, "parcelTest")
}

func (data *shipmentData) drawPredicate(t *rapid.T) predicate {
	switch rapid.IntRange(0, 10).Draw(t, "predicate") {
	case 0:
		return drawTextPredicate(t, "Code", "aa", "B")
	case 1:
		return data.drawParcelPredicate(t)
	case 2:
		return drawTextPredicate(t, "Carrier/Zone", "N", "s")
	case 3:
		return drawDatePredicate(t, "Changed", "day(Changed)")
	case 4:
		return drawDatePredicate(t, "Day", "Day")
	case 5:
		return drawMeasurePredicate(t, "Amount", "Currency", shipmentAmounts, currencies)
	case 6:
		return drawMeasurePredicate(t, "Weight", "WeightUnit", shipmentWeights, weightUnits)
	case 7:
		return drawTextPredicate(t, "Note", "fragile", "KÜHL", "a, b")
	case 8:
		return drawTextPredicate(t, "Carrier/Name", "swift", "POLAR")
	case 9:
		field := rapid.SampledFrom([]string{"Day", "Changed"}).Draw(t, "field")
		return predicate{field + " is empty", func(row demo.Row) bool { return row[field] == "" }}
	}
	return predicate{"Active = true", func(row demo.Row) bool { return row["Active"] == "true" }}
}

// drawLogic combines up to 2^depth predicates with and, or and not.
func drawLogic(t *rapid.T, depth int, drawPredicate func(*rapid.T) predicate) predicate {
	if depth == 0 || rapid.IntRange(0, 2).Draw(t, "isSimple") == 0 {
		return drawPredicate(t)
	}
	a, b := drawLogic(t, depth-1, drawPredicate), drawLogic(t, depth-1, drawPredicate)
	return rapid.SampledFrom([]predicate{
		{"(" + a.text + " or " + b.text + ")", func(row demo.Row) bool { return a.matches(row) || b.matches(row) }},
		{"(" + a.text + " and " + b.text + ")", func(row demo.Row) bool { return a.matches(row) && b.matches(row) }},
		{"not (" + a.text + ")", func(row demo.Row) bool { return !a.matches(row) }},
	}).Draw(t, "operator")
}
