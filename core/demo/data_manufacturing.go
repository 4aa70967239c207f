package demo

import (
	"slices"
	"strconv"
	"time"
)

const (
	machineCount      = 24
	notificationCount = 120
)

// component is an item of a bill of material, for one unit of the finished good.
type component struct {
	product  *product
	quantity int
}

func (c *company) listComponents(finished *product) []component {
	parts := slices.DeleteFunc(slices.Clone(c.products()), (*product).isFinishedGood)
	components := make([]component, 4)
	for i := range components {
		components[i] = component{parts[(finished.serial*3+i*7)%len(parts)], 1 + (finished.serial+i)%4}
	}
	return components
}

// buildBOMKeyRow returns nil unless the product is made in the market's plant.
func buildBOMKeyRow(p *product, m *market) Row {
	if !p.isFinishedGood() || !slices.Contains(markets[:2], m) {
		return nil
	}
	return Row{
		"BillOfMaterial": padDigits(m.code+strconv.Itoa(p.serial), 8), "BillOfMaterialCategory": "M",
		"BillOfMaterialVariant": "1", "Material": p.id, "Plant": m.code,
	}
}

func (c *company) bomRows() []Row {
	return c.mapProductPlants(func(p *product, m *market) Row {
		row := buildBOMKeyRow(p, m)
		if row != nil {
			row["BillOfMaterialVariantUsage"], row["ProductDescription"] = "1", p.english
			row["BOMHeaderQuantityInBaseUnit"], row["BOMHeaderBaseUnit"] = "1", p.unit
			row["HeaderValidityStartDate"], row["HeaderValidityEndDate"] = date(c.firstDay), endOfTime
		}
		return row
	})
}

func (c *company) bomItemRows() []Row {
	var rows []Row
	for _, m := range markets {
		for _, p := range c.products() {
			for i, part := range c.listComponents(p) {
				row := buildBOMKeyRow(p, m)
				if row == nil {
					break
				}
				row["BillOfMaterialItemNodeNumber"] = strconv.Itoa(i + 1)
				row["BillOfMaterialItemNumber"] = padDigits(itemNumber(i), 4)
				row["BillOfMaterialComponent"], row["ComponentDescription"] = part.product.id, part.product.english
				row["BillOfMaterialItemQuantity"], row["BillOfMaterialItemUnit"] = strconv.Itoa(part.quantity),
					part.product.unit
				row["ValidityStartDate"], row["ValidityEndDate"] = date(c.firstDay), endOfTime
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func (c *company) productionComponentRows() []Row {
	var rows []Row
	for serial, o := range c.generateProductionOrders() {
		for i, part := range c.listComponents(o.product) {
			quantity := strconv.Itoa(part.quantity * o.quantity)
			rows = append(rows, dropEmptyFields(Row{
				"Reservation": strconv.Itoa(serial + 1), "ReservationItem": strconv.Itoa(i + 1), "ManufacturingOrder": o.id,
				"Material": part.product.id, "Plant": o.plant, "MatlCompRequirementDate": date(o.start),
				"RequiredQuantity": quantity, "WithdrawnQuantity": when(o.isDelivered, quantity),
				"BaseUnit": part.product.unit, "ReservationIsFinallyIssued": when(o.isDelivered, "true"),
			}))
		}
	}
	return rows
}

func (c *company) supplyPlanningRows() []Row {
	return c.mapProductPlants(func(p *product, m *market) Row {
		if !slices.Contains(markets[:2], m) {
			return nil
		}
		safetyStock := 20 * (1 + p.serial%5)
		return Row{
			"Product": p.id, "Plant": m.code, "BaseUnit": p.unit, "MRPType": "PD", "MRPResponsible": "001",
			"SafetyStockQuantity": strconv.Itoa(safetyStock), "ReorderThresholdQuantity": strconv.Itoa(2 * safetyStock),
			"PlannedDeliveryDurationInDays": strconv.Itoa(7 + p.serial%21),
		}
	})
}

// machine is a piece of equipment in one of the two producing plants.
type machine struct {
	id, name, plant string
}

func getMachine(index int) machine {
	kinds := []string{"Lathe", "Milling Machine", "Test Bench", "Compressor", "Forklift", "Conveyor"}
	return machine{
		id: strconv.Itoa(10000001 + index), name: kinds[index%len(kinds)] + " " + strconv.Itoa(1+index/len(kinds)),
		plant: markets[index/12].code,
	}
}

// machineRows gives every fourth machine a row for an earlier usage period too.
func (c *company) machineRows() []Row {
	var rows []Row
	for i := range machineCount {
		e := getMachine(i)
		addPeriod := func(first time.Time, last string) {
			m := findMarket(e.plant)
			rows = append(rows, dropEmptyFields(Row{
				"Equipment": e.id, "EquipmentName": e.name, "EquipmentCategory": "M", "MaintenancePlant": e.plant,
				"ValidityStartDate": date(first), "ValidityEndDate": last, "CostCenter": e.plant + productionCenter.suffix,
				"FunctionalLocation": e.plant + "-HALL-" + strconv.Itoa(1+i%3), "AcquisitionDate": date(c.firstDay),
				"AcquisitionValue": m.amount(m.fromCents(1500000 + 400000*(i%6))), "Currency": m.currency,
				"EquipmentIsInactive": when(i == 17, "true"),
			}))
		}
		first := c.firstDay
		if i%4 == 1 {
			first = c.firstDay.AddDate(1, 0, 0)
			addPeriod(c.firstDay, date(first))
		}
		addPeriod(first, endOfTime)
	}
	return rows
}

// malfunction is a maintenance notification. Two in three have an order.
type malfunction struct {
	id, order, text, priority string
	machine                   machine
	reported, due             time.Time
	isDone                    bool
}

func (c *company) listMalfunctions() []malfunction {
	random := newRandom(14)
	symptoms := []string{"Oil leak", "Unusual noise", "Overheating", "Does not start", "Vibration"}
	malfunctions := make([]malfunction, notificationCount)
	for i := range malfunctions {
		f := malfunction{
			id: strconv.Itoa(10000001 + i), order: when(i%3 != 0, strconv.Itoa(4000001+i)),
			text: pickUniform(random, symptoms), priority: strconv.Itoa(1 + random.IntN(4)),
			machine: getMachine(random.IntN(1 + random.IntN(machineCount))), reported: c.spreadDate(i, len(malfunctions)),
		}
		f.due = f.reported.AddDate(0, 0, 21)
		f.isDone = !f.due.After(c.today) && i%13 != 7
		malfunctions[i] = f
	}
	return malfunctions
}

func (c *company) notificationRows() []Row {
	return mapRows(c.listMalfunctions(), func(f malfunction) Row {
		phase := "1"
		if f.isDone {
			phase = "4"
		} else if f.order != "" {
			phase = "3"
		}
		return Row{
			"MaintenanceNotification": f.id, "NotificationType": "M2", "NotificationText": f.text,
			"MaintPriority": f.priority, "NotifProcessingPhase": phase, "MaintenanceOrder": f.order,
			"TechnicalObject": f.machine.id, "TechnicalObjectDescription": f.machine.name,
			"MaintenancePlant": f.machine.plant, "NotificationCreationDate": date(f.reported),
			"CreationDate": date(f.reported), "RequiredEndDate": date(f.due),
			"NotificationCompletionDate": when(f.isDone, date(f.due)),
			"MaintenanceObjectIsDown":    when(f.priority == "1", "true"),
		}
	})
}

func (c *company) maintenanceOrderRows() []Row {
	return mapRows(c.listMalfunctions(), func(f malfunction) Row {
		if f.order == "" {
			return nil
		}
		status := "REL  MACM PRC  SETC"
		if f.isDone {
			status = "TECO CNF  MACM PRC  SETC"
		}
		return Row{
			"MaintenanceOrder": f.order, "MaintenanceOrderType": "PM01", "MaintenanceOrderDesc": f.text,
			"MaintenanceNotification": f.id, "MaintPriority": f.priority, "Equipment": f.machine.id,
			"EquipmentName": f.machine.name, "MaintenancePlant": f.machine.plant, "SystemStatusText": status,
			"MaintOrdBasicStartDate": date(f.reported), "MaintOrdBasicEndDate": date(f.due),
		}
	})
}
