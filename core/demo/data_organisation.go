package demo

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

const (
	usCompanyCode      = "1710"
	germanCompanyCode  = "1010"
	britishCompanyCode = "1110"

	chartOfAccounts = "YCOA"
	controllingArea = "A000"
	profitCenter    = "YB110"
	endOfTime       = "9999-12-31"

	paymentTerms    = "0004"
	paymentTermDays = 30
)

// market is a company code with its sales organisation and plant of the same number.
type market struct {
	code, name, currency, country, city string
	// perDollar is the currency's minor units for one US dollar, at list prices.
	perDollar  int
	taxPercent int
	// fiscalYearVariant starts the fiscal year in firstMonth. A fiscal year is named after its first day.
	fiscalYearVariant string
	firstMonth        time.Month
}

var markets = []*market{
	{usCompanyCode, "Demo Company US", "USD", "US", "Chicago", 100, 8, "K4", time.January},
	{germanCompanyCode, "Demo Company DE", "EUR", "DE", "Hamburg", 92, 19, "K4", time.January},
	{britishCompanyCode, "Demo Company GB", "GBP", "GB", "London", 79, 20, "K4", time.January},
	{"1510", "Demo Company JP", "JPY", "JP", "Osaka", 150, 10, "V3", time.April},
}

func findMarket(code string) *market {
	return markets[slices.IndexFunc(markets, func(m *market) bool { return m.code == code })]
}

func (m *market) fromCents(cents int) int { return cents * m.perDollar / 100 }
func (m *market) computeTax(net int) int  { return net * m.taxPercent / 100 }

// amount formats a count of the currency's minor units.
func (m *market) amount(units int) string {
	if m.currency == "JPY" {
		return strconv.Itoa(units)
	}
	return formatHundredths(units)
}

type fiscalPeriod struct{ year, period int }

func (m *market) getFiscalPeriod(day time.Time) fiscalPeriod {
	months := day.Year()*12 + int(day.Month()-m.firstMonth)
	return fiscalPeriod{months / 12, months%12 + 1}
}

func (p fiscalPeriod) formatPeriod() string     { return padDigits(strconv.Itoa(p.period), 3) }
func (p fiscalPeriod) formatYearPeriod() string { return strconv.Itoa(p.year*1000 + p.period) }

// numberRange identifies a sequence of document numbers.
type numberRange struct {
	first, year int
	companyCode string
}

// getNumberRange returns a range that restarts in each company code and fiscal year.
func (m *market) getNumberRange(first int, day time.Time) numberRange {
	return numberRange{first: first, year: m.getFiscalPeriod(day).year, companyCode: m.code}
}

// numberRanges counts the numbers taken from each range.
type numberRanges map[numberRange]int

func (r numberRanges) takeNumber(key numberRange) int {
	r[key]++
	return key.first + r[key] - 1
}

func getStorageLocation(plant string) string { return plant[:3] + "A" }

type ledger struct{ id, name string }

// ledgers starts with the leading ledger.
var ledgers = []ledger{{"0L", "Leading Ledger"}, {"2L", "Group Ledger"}}

type glAccount struct {
	number, english, german string
	// group is GLAccountGroup.
	group string
}

var (
	bankAccount             = &glAccount{"11001000", "Bank", "Bank", "FIN."}
	receivablesAccount      = &glAccount{"12100000", "Receivables", "Forderungen", "ABST"}
	requestsAccount         = &glAccount{"12190000", "Down Paymt Requests", "Anzahlungsanford.", "ABST"}
	inputTaxAccount         = &glAccount{"12600000", "Input Tax", "Vorsteuer", "SAKO"}
	machineryAccount        = &glAccount{"16002000", "Machinery", "Maschinen", "ABST"}
	accumulatedAccount      = &glAccount{"17000000", "Accumulated Depreciation", "Kumulierte Abschreibung", "ABST"}
	payablesAccount         = &glAccount{"21100000", "Payables", "Verbindlichkeiten", "ABST"}
	downPaymentsAccount     = &glAccount{"21190000", "Down Paymts Received", "Erhaltene Anzahlungen", "ABST"}
	outputTaxAccount        = &glAccount{"22000000", "Output Tax", "Umsatzsteuer", "SAKO"}
	accrualsAccount         = &glAccount{"24000000", "Accruals", "Rückstellungen", "SAKO"}
	capitalAccount          = &glAccount{"31000000", "Share Capital", "Gezeichnetes Kapital", "SAKO"}
	retainedEarningsAccount = &glAccount{"33000000", "Retained Earnings", "Gewinnvortrag", "SAKO"}
	revenueAccount          = &glAccount{"41000000", "Sales Revenue", "Umsatzerlöse", profitAndLossGroup}
	materialAccount         = &glAccount{"51100000", "Material Expenses", "Materialaufwand", profitAndLossGroup}
	travelAccount           = &glAccount{"61008000", "Travel Expenses", "Reisekosten", profitAndLossGroup}
	salariesAccount         = &glAccount{"61100000", "Salaries", "Gehälter", profitAndLossGroup}
	rentAccount             = &glAccount{"63005000", "Rent", "Miete", profitAndLossGroup}
	depreciationAccount     = &glAccount{"64000000", "Depreciation", "Abschreibungen", profitAndLossGroup}
	auditAccount            = &glAccount{"65400000", "Audit Fees", "Prüfungskosten", profitAndLossGroup}

	glAccounts = []*glAccount{
		bankAccount, receivablesAccount, requestsAccount, inputTaxAccount, machineryAccount, accumulatedAccount,
		payablesAccount, downPaymentsAccount, outputTaxAccount, accrualsAccount, capitalAccount,
		retainedEarningsAccount, revenueAccount, materialAccount, travelAccount, salariesAccount, rentAccount,
		depreciationAccount, auditAccount,
	}
)

const profitAndLossGroup = "ERG."

func (a *glAccount) isProfitAndLoss() bool { return a.group == profitAndLossGroup }

// getType returns GLAccountType: P for primary costs and revenue, X for the balance sheet.
func (a *glAccount) getType() string {
	if a.isProfitAndLoss() {
		return "P"
	}
	return "X"
}

// shortenName cuts a name to the 20 characters of SAP's short text.
func shortenName(name string) string { return fmt.Sprintf("%.20s", name) }

// costCenter exists in each company code, whose number precedes the suffix.
type costCenter struct{ suffix, english, german string }

var (
	administrationCenter = &costCenter{"1101", "Administration", "Verwaltung"}
	productionCenter     = &costCenter{"1301", "Production", "Fertigung"}
	salesCenter          = &costCenter{"1601", "Sales", "Vertrieb"}
	costCenters          = []*costCenter{administrationCenter, productionCenter, salesCenter}
)

func companyCodeRows() []Row {
	return mapRows(markets, func(m *market) Row {
		return Row{
			"CompanyCode": m.code, "CompanyCodeName": m.name, "CityName": m.city, "Country": m.country,
			"Currency": m.currency, "Language": "EN", "ChartOfAccounts": chartOfAccounts,
			"FiscalYearVariant": m.fiscalYearVariant, "ControllingArea": controllingArea,
		}
	})
}

func plantRows() []Row {
	return mapRows(markets, func(m *market) Row {
		return Row{"Plant": m.code, "PlantName": "Plant " + m.city, "CompanyCode": m.code, "CompanyCodeName": m.name}
	})
}

func ledgerRows() []Row {
	return mapRows(ledgers, func(l ledger) Row {
		return Row{"Ledger": l.id, "IsLeadingLedger": when(l == ledgers[0], "true"), "LedgerApplication": "FI"}
	})
}

func ledgerTextRows() []Row {
	return mapRows(ledgers, func(l ledger) Row { return Row{"Ledger": l.id, "Language": "EN", "LedgerName": l.name} })
}

func glAccountRows() []Row {
	return mapRows(glAccounts, func(a *glAccount) Row {
		return Row{
			"ChartOfAccounts": chartOfAccounts, "GLAccount": a.number, "GLAccountExternal": a.number,
			"GLAccountGroup": a.group, "GLAccountType": a.getType(),
			"IsBalanceSheetAccount": when(!a.isProfitAndLoss(), "true"),
			"IsProfitLossAccount":   when(a.isProfitAndLoss(), "true"),
		}
	})
}

// buildTextRows returns an English and a German row.
func buildTextRows(english, german string, buildRow func(text string) Row) []Row {
	rows := []Row{buildRow(english), buildRow(german)}
	rows[0]["Language"], rows[1]["Language"] = "EN", "DE"
	return rows
}

func glAccountTextRows() []Row {
	var rows []Row
	for _, a := range glAccounts {
		rows = append(rows, buildTextRows(a.english, a.german, func(text string) Row {
			return Row{
				"ChartOfAccounts": chartOfAccounts, "GLAccount": a.number,
				"GLAccountName": shortenName(text), "GLAccountLongName": text,
			}
		})...)
	}
	return rows
}

func (center *costCenter) buildKeyRow(m *market) Row {
	return Row{
		"ControllingArea": controllingArea, "CostCenter": m.code + center.suffix,
		"ValidityStartDate": "2012-01-01", "ValidityEndDate": endOfTime,
	}
}

func costCenterRows() []Row {
	var rows []Row
	for _, m := range markets {
		for i, center := range costCenters {
			row := center.buildKeyRow(m)
			row["CompanyCode"], row["CostCenterCurrency"], row["ProfitCenter"] = m.code, m.currency, profitCenter
			row["CostCenterCategory"] = []string{"W", "F", "V"}[i]
			row["CostCtrResponsiblePersonName"] = []string{"Ines Costa", "Sven Adler", "Tara Hayes"}[i]
			rows = append(rows, row)
		}
	}
	return rows
}

func costCenterTextRows() []Row {
	var rows []Row
	for _, m := range markets {
		for _, center := range costCenters {
			rows = append(rows, buildTextRows(center.english, center.german, func(text string) Row {
				row := center.buildKeyRow(m)
				row["CostCenterName"], row["CostCenterDescription"] = text, text+" "+m.country
				return row
			})...)
		}
	}
	return rows
}

func profitCenterRows() []Row {
	return []Row{{
		"ControllingArea": controllingArea, "ProfitCenter": profitCenter, "ValidityStartDate": "2012-01-01",
		"ValidityEndDate": endOfTime, "Segment": "1000_A", "ProfitCtrResponsiblePersonName": "Mara Jensen",
	}}
}

func salesOrganisationRows() []Row {
	return mapRows(markets, func(m *market) Row {
		return Row{"SalesOrganization": m.code, "SalesOrganizationCurrency": m.currency, "CompanyCode": m.code}
	})
}

func salesOrganisationTextRows() []Row {
	var rows []Row
	for _, m := range markets {
		rows = append(rows, buildTextRows("Sales "+m.country, "Vertrieb "+m.country, func(text string) Row {
			return Row{"SalesOrganization": m.code, "SalesOrganizationName": text}
		})...)
	}
	return rows
}

func storageLocationRows() []Row {
	var rows []Row
	for _, m := range markets {
		rows = append(rows,
			Row{"Plant": m.code, "StorageLocation": getStorageLocation(m.code), "StorageLocationName": "Warehouse"},
			Row{"Plant": m.code, "StorageLocation": m.code[:3] + "B", "StorageLocationName": "Production"})
	}
	return rows
}
