package demo

import (
	"fmt"
	"strconv"
)

type product struct {
	serial          int
	id              string
	english, german string
	unit, group     string
	cents           int // the list price of one unit, in US cents
}

func generateProducts() []*product {
	families := []product{
		{english: "Trading Good", german: "Handelsware", unit: "PC", group: "L001", cents: 1755},
		{english: "Centrifugal Pump", german: "Kreiselpumpe", unit: "PC", group: "L004", cents: 48000},
		{english: "Ball Valve", german: "Kugelhahn", unit: "PC", group: "L001", cents: 3900},
		{english: "Hydraulic Oil", german: "Hydrauliköl", unit: "L", group: "L003", cents: 640},
		{english: "Seal kit for pump", german: "Dichtsatz für Pumpe", unit: "PC", group: "L001", cents: 2250},
		{english: "Electric Motor", german: "Elektromotor", unit: "PC", group: "L004", cents: 31500},
		{english: "Steel Granulate", german: "Stahlgranulat", unit: "KG", group: "L002", cents: 285},
		{english: "Pump Hose", german: "Pumpenschlauch", unit: "M", group: "L002", cents: 1190},
		{english: "Control Unit", german: "Steuergerät", unit: "PC", group: "L004", cents: 22900},
		{english: "Roller Bearing", german: "Rollenlager", unit: "PC", group: "L001", cents: 1480},
		{english: "Copper Cable", german: "Kupferkabel", unit: "M", group: "L002", cents: 410},
		{english: "Pressure Sensor", german: "Drucksensor", unit: "PC", group: "L001", cents: 8700},
	}
	const sizes = 5
	products := make([]*product, sizes*len(families))
	for i := range products {
		p, size := families[i%len(families)], i/len(families)
		p.serial, p.id = i+1, "TG"+strconv.Itoa(11+i)
		model := fmt.Sprintf(" %d00", size+1)
		p.english, p.german, p.cents = p.english+model, p.german+model, p.cents+p.cents*size/4
		products[i] = &p
	}
	return products
}

func (p *product) isFinishedGood() bool { return p.group == "L004" }

// getCost returns the valuation price of one unit, in US cents.
func (p *product) getCost() int { return p.cents * 62 / 100 }

// getGrossWeight returns the weight of one unit, in hundredths of a kilogram.
func (p *product) getGrossWeight() int { return p.cents / 36 }

func (c *company) productRows() []Row {
	productTypes := map[string]string{"L001": "HAWA", "L002": "ROH", "L003": "HIBE", "L004": "FERT"}
	return mapRows(c.products(), func(p *product) Row {
		created := c.firstDay.AddDate(0, 0, -30-p.serial)
		return Row{
			"Product": p.id, "ProductType": productTypes[p.group],
			"ProductGroup": p.group, "BaseUnit": p.unit, "Division": "00", "ItemCategoryGroup": "NORM",
			"IndustrySector": "M",
			"NetWeight":      formatHundredths(p.cents/40) + "0", "GrossWeight": formatHundredths(p.getGrossWeight()) + "0",
			"WeightUnit":   "KG",
			"CreationDate": date(created), "CreatedByUser": getUserID(p.serial),
			"LastChangeDateTime": timestamp(created, p.serial),
		}
	})
}

func (c *company) descriptionRows() []Row {
	var rows []Row
	for _, p := range c.products() {
		rows = append(rows,
			Row{"Product": p.id, "Language": "EN", "ProductDescription": p.english},
			Row{"Product": p.id, "Language": "DE", "ProductDescription": p.german})
	}
	return rows
}

func (c *company) stockedMaterialRows() []Row {
	return mapRows(c.products(), func(p *product) Row { return Row{"Material": p.id, "MaterialBaseUnit": p.unit} })
}

func (c *company) stockRows() []Row {
	const unrestricted, inInspection, blocked = "01", "02", "07"
	random, suppliers := newRandom(2), c.filterPartners(getSupplierID)
	var rows []Row
	for _, p := range c.products() {
		add := func(plant, stockType string, most int) Row {
			quantity := strconv.Itoa(1 + random.IntN(most))
			if p.unit != "PC" {
				quantity += fmt.Sprintf(".%03d", 125*random.IntN(8))
			}
			rows = append(rows, Row{
				"Material": p.id, "Plant": plant, "StorageLocation": getStorageLocation(plant),
				"InventoryStockType": stockType,
				"MaterialBaseUnit":   p.unit, "MatlWrhsStkQtyInMatlBaseUnit": quantity,
			})
			return rows[len(rows)-1]
		}
		add("1710", unrestricted, 900)
		add("1010", unrestricted, 600)
		if p.serial%5 <= 2 {
			add("1710", inInspection, 60)
		}
		if p.serial%7 <= 2 {
			add("1010", blocked, 25)
		}
		if p.serial%5 == 2 {
			consignment := add("1710", unrestricted, 200)
			consignment["InventorySpecialStockType"], consignment["Supplier"] = "K", pickSkewed(random, suppliers).supplier
		}
		if p.serial%13 == 1 {
			reserved := add("1710", unrestricted, 40)
			reserved["InventorySpecialStockType"], reserved["SDDocumentItem"] = "E", "10"
			reserved["SDDocument"] = strconv.Itoa(salesOrderCount - p.serial)
		}
	}
	return rows
}

func (c *company) mapProductPlants(buildRow func(*product, *market) Row) []Row {
	var rows []Row
	for _, m := range markets {
		rows = append(rows, mapRows(c.products(), func(p *product) Row { return buildRow(p, m) })...)
	}
	return rows
}

func (c *company) productPlantRows() []Row {
	return c.mapProductPlants(func(p *product, m *market) Row {
		row := Row{
			"Product": p.id, "Plant": m.code, "BaseUnit": p.unit, "ProfitCenter": profitCenter, "MRPType": "PD",
			"PurchasingGroup": "00" + strconv.Itoa(1+p.serial%3), "ProcurementType": "F",
		}
		if p.isFinishedGood() {
			row["ProcurementType"] = "X" // made or bought
		}
		return row
	})
}

// valuationRows fills both prices, of which InventoryValuationProcedure selects one:
// S the standard price, V the moving average. Bulk goods are priced per 100 units.
func (c *company) valuationRows() []Row {
	return c.mapProductPlants(func(p *product, m *market) Row {
		priceUnit := 1
		if p.unit != "PC" {
			priceUnit = 100
		}
		price := m.fromCents(p.getCost() * priceUnit)
		row := Row{
			"Product": p.id, "ValuationArea": m.code, "Currency": m.currency, "BaseUnit": p.unit,
			"PriceUnitQty": strconv.Itoa(priceUnit), "ValuationClass": "3100", "InventoryValuationProcedure": "V",
			"MovingAveragePrice": m.amount(price), "StandardPrice": m.amount(price * 9 / 10),
		}
		if p.isFinishedGood() {
			row["ValuationClass"], row["InventoryValuationProcedure"] = "7920", "S"
			row["StandardPrice"], row["MovingAveragePrice"] = m.amount(price), m.amount(price*11/10)
		}
		return row
	})
}

type productGroup struct{ id, english, german string }

var productGroups = []productGroup{
	{"L001", "Trading Materials", "Handelswaren"}, {"L002", "Raw Materials", "Rohstoffe"},
	{"L003", "Operating Supplies", "Betriebsstoffe"}, {"L004", "Finished Goods", "Fertigerzeugnisse"},
}

func productGroupRows() []Row {
	return mapRows(productGroups, func(g productGroup) Row { return Row{"MaterialGroup": g.id} })
}

func productGroupTextRows() []Row {
	var rows []Row
	for _, g := range productGroups {
		rows = append(rows, buildTextRows(g.english, g.german, func(text string) Row {
			return Row{"MaterialGroup": g.id, "MaterialGroupName": text, "MaterialGroupText": text}
		})...)
	}
	return rows
}
