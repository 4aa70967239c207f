package demo

import (
	"maps"
	"strconv"
	"time"
)

const (
	ticketCount    = 240
	equipmentCount = 12
)

type ticket struct {
	number    int
	customer  *partner
	equipment string
	reported  time.Time
	priority  string
	cost      int
}

func equipmentID(index int) string { return "EQ-" + strconv.Itoa(101+index) }

func (c *company) tickets() []ticket {
	random, customers := newRandom(5), c.filterPartners(getCustomerID)
	tickets := make([]ticket, ticketCount)
	for i := range tickets {
		customer := pickSkewed(random, customers)
		tickets[i] = ticket{
			number: i + 1, customer: customer, equipment: equipmentID(random.IntN(equipmentCount)),
			reported: c.spreadDate(i+1, ticketCount+1),
			priority: pickUniform(random, []string{"Low", "Normal", "Normal", "High", "Urgent"}),
			cost:     customer.location.market.fromCents(5000 + random.IntN(200000)),
		}
	}
	return tickets
}

// ticketRows gives every tenth ticket a draft too, with another cost.
func (c *company) ticketRows() []Row {
	subjects := []string{"Leaking seal", "Does not start", "Unusual noise", "Yearly inspection", "Overheating"}
	var rows []Row
	for _, t := range c.tickets() {
		where := t.customer.location
		active := Row{
			"TicketUUID": guid(3, t.number), "IsActiveEntity": "true", "TicketNumber": strconv.Itoa(t.number),
			"Subject": subjects[t.number%len(subjects)], "Customer": t.customer.customer, "Equipment": t.equipment,
			"Priority": t.priority, "Site/City": where.city, "Site/Country": where.country,
			"ReportedDate": date(t.reported),
			"IsClosed":     strconv.FormatBool(t.number < ticketCount-20), "Remark": "Reported by " + t.customer.name,
			"RepairCost": where.market.amount(t.cost), "Currency": where.market.currency,
			"LastChangeDateTime": timestamp(t.reported, t.number),
		}
		if rows = append(rows, active); t.number%10 == 0 {
			draft := maps.Clone(active)
			draft["IsActiveEntity"], draft["HasActiveEntity"], draft["RepairCost"] = "false", "true",
				where.market.amount(2*t.cost)
			active["HasDraftEntity"] = "true"
			rows = append(rows, draft)
		}
	}
	return rows
}

func (c *company) visitRows() []Row {
	technicians := []string{"Kim Larsen", "Omar Haddad", "Jo Whitfield"}
	var rows []Row
	for _, t := range c.tickets() {
		for visit := range t.number % 3 {
			rows = append(rows, Row{
				"TicketUUID": guid(3, t.number), "IsActiveEntity": "true", "VisitNumber": strconv.Itoa(visit + 1),
				"VisitDate": date(t.reported.AddDate(0, 0, visit)), "StartTime": formatOfficeTime(t.number + visit),
				"Technician": technicians[(t.number/3+visit)%len(technicians)],
				"Hours":      formatHundredths(50 + 25*(t.number%14)),
			})
		}
	}
	return rows
}

func (c *company) equipmentRows() []Row {
	rows := make([]Row, equipmentCount)
	for i := range rows {
		number := strconv.Itoa(i + 1)
		row := Row{"Equipment": equipmentID(i), "EquipmentName": "Compressor " + number,
			"CommissioningDate": date(c.firstDay.AddDate(0, -1-i, 0))}
		if i%3 == 2 {
			row[TypeKey], row["EquipmentName"] = "Vehicle", "Forklift "+number
			row["LicensePlate"], row["Mileage"] = "DEMO-"+number, strconv.Itoa(4200*i)
		}
		rows[i] = row
	}
	return rows
}

func (c *company) ticketCostRows() []Row {
	type groupKey struct {
		year      int
		equipment string
		market    market
	}
	var order []groupKey
	counts, costs := map[groupKey]int{}, map[groupKey]int{}
	for _, t := range c.tickets() {
		key := groupKey{t.reported.Year(), t.equipment, *t.customer.location.market}
		if counts[key] == 0 {
			order = append(order, key)
		}
		counts[key]++
		costs[key] += t.cost
	}
	return mapRows(order, func(key groupKey) Row {
		return Row{
			"P_Year": strconv.Itoa(key.year), "Equipment": key.equipment, "Currency": key.market.currency,
			"TicketCount": strconv.Itoa(counts[key]), "RepairCost": key.market.amount(costs[key]),
		}
	})
}
