package main

// addHeldOutQuestions adds the questions behind the published figures. They are model-labelled.
// Do not tune descriptions or parsers from a model's transcripts of them.
func addHeldOutQuestions(l *questionList, c *company) {
	l.startSection("sales", false)
	revenue := c.revenue.during(c.lastYear)
	earlierOrders := c.orders.during(c.yearBefore)
	l.add("Total sales in pounds for "+c.earlierYear+"?",
		newTotal("revenue", "date in "+c.earlierYear+" and currency = GBP"),
		expectNumbers(c.revenue.during(c.yearBefore).inCurrency("GBP").sumAmount()))
	l.add("How much did we bill in USD in the third quarter of "+c.year+"?",
		newTotal("revenue", "date in "+c.year+"-Q3 and currency = USD"),
		expectNumbers(c.revenue.during(c.quarter).inCurrency("USD").sumAmount()))
	l.add("Name our five best customers by USD revenue in "+c.earlierYear+".",
		newRanking("revenue", "date in "+c.earlierYear+" and currency = USD", "customer", 5),
		c.expectTopParties(c.revenue.during(c.yearBefore).inCurrency("USD"), 5))
	l.add("How many orders has Lakeshore Outfitters placed?",
		newCount("sales orders", "customer = Lakeshore Outfitters"),
		expectEither(c.orders.where("party", lakeshore).count(), c.allOrders.where("party", lakeshore).count()))
	l.add("What's the value of order 3001?", newQuery("sales orders", "order = 3001"),
		expectNumbers(c.allOrders.where("SalesOrder", "3001").sumAmount()))
	l.add("Which customer is sales order 2500 for?", newQuery("sales orders", "order = 2500"),
		expectKeys(c.allOrders.where("SalesOrder", "2500"), "party", c.partyNames))
	l.add("biggest euro order of "+c.earlierYear,
		newQuery("sales orders", "date in "+c.earlierYear+" and currency = EUR", "sort=amount desc", "top=1"),
		expectNumbers(earlierOrders.inCurrency("EUR").takeLargest(1).sumAmount()))
	l.add("What was the average size of a USD order in "+c.earlierYear+"?",
		newQuery("sales orders", "date in "+c.earlierYear+" and currency = USD", "aggregate=avg(amount)"),
		expectNumbers(earlierOrders.inCurrency("USD").averageAmount()))
	l.add("How many EUR orders are past their requested delivery date and not delivered?",
		newCount("sales orders", "overdue and currency = EUR"),
		expectNumbers(c.openOrders.inCurrency("EUR").whereBefore("RequestedDeliveryDate", c.today).count()))
	l.add("What was our best-selling product by USD revenue last year?",
		newRanking("revenue", "date in last year and currency = USD", "material", 1),
		c.expectTopProducts(c.revenueItems.during(c.lastYear).inCurrency("USD"), 1))
	l.add("How did USD revenue in "+c.year+" compare to "+c.earlierYear+"?",
		newTotal("revenue", "date in "+c.year+" and currency = USD", "compare=previous year"),
		expectNumbers(revenue.inCurrency("USD").sumAmount(), c.revenue.during(c.yearBefore).inCurrency("USD").sumAmount()))
	l.add("How much revenue have we made with O'Brien & Sons overall?",
		newTotal("revenue", "customer = O'Brien & Sons"),
		expectNumbers(c.revenue.where("party", obrien).sumAmount()))
	l.add("How many units of Ball Valve 100 did customers order in "+c.earlierYear+"?",
		newQuery("sales order items", "material = Ball Valve 100 and date in "+c.earlierYear, "aggregate=sum(quantity)"),
		expectNumbers(c.orderItems.during(c.yearBefore).where("Material", "TG13").sum("RequestedQuantity")))
	l.add("How many orders were rejected in "+c.year+"? → What about "+c.earlierYear+"?",
		newCount("sales orders", "status = rejected and date in "+c.earlierYear),
		expectNumbers(c.allOrders.during(c.yearBefore).count()-earlierOrders.count()))
	l.addDeclined("Give Acme Industries a 10% discount on all open orders.")
	l.startSection("purchasing", false)
	spend := c.spend.during(c.yearBefore)
	l.add("Purchasing volume in dollars for "+c.earlierYear+"?",
		newTotal("spend", "date in "+c.earlierYear+" and currency = USD"),
		expectNumbers(spend.inCurrency("USD").sumAmount()))
	l.add("Who was our largest supplier in GBP in "+c.earlierYear+"?",
		newRanking("spend", "date in "+c.earlierYear+" and currency = GBP", "supplier", 1),
		c.expectTopParties(spend.inCurrency("GBP"), 1))
	l.add("What have we spent with Whitlock Castings so far?", newTotal("spend", "supplier = Whitlock Castings"),
		expectNumbers(c.spend.where("party", whitlock).sumAmount()))
	l.add("How many purchase orders were created last month?", newCount("purchase orders", "date in last month"),
		expectEither(c.purchaseOrders.during(c.lastMonth).count(), c.allPurchaseOrders.during(c.lastMonth).count()))
	l.add("Which vendor got PO 4500000123?", newQuery("purchase orders", "order = 4500000123"),
		expectKeys(c.allPurchaseOrders.where("PurchaseOrder", "4500000123"), "party", c.partyNames))
	l.add("Top 3 materials by EUR spend in "+c.year+"? → And in "+c.earlierYear+"?",
		newRanking("spend", "date in "+c.earlierYear+" and currency = EUR", "material", 3),
		c.expectTopProducts(spend.inCurrency("EUR"), 3))
	l.addDeclined("Send a reminder email to Northgate Steel about their late delivery.")
	l.startSection("receivables", false)
	l.add("Total open customer items in USD?", newTotal("receivables", "currency = USD"),
		expectOpenAmount(c.receivables.inCurrency("USD")))
	l.add("How much is past due from customers in company 1110?",
		newTotal("receivables", "overdue and company code = 1110"),
		expectOpenAmount(c.receivables.where("CompanyCode", "1110").whereBefore("NetDueDate", c.today)))
	l.add("Which three customers owe us the most in euros?",
		newRanking("receivables", "currency = EUR", "customer", 3),
		c.expectTopParties(c.receivables.inCurrency("EUR"), 3))
	l.add("Who was billed with document 90002000?", newQuery("invoices", "id = 90002000"),
		expectKeys(c.billingDocuments.where("BillingDocument", "90002000"), "party", c.partyNames))
	l.startSection("payables", false)
	l.add("What are our open payables in yen?", newTotal("payables", "currency = JPY"),
		expectOpenAmount(c.payables.inCurrency("JPY")))
	l.add("How much do we owe suppliers in USD? → And how much of that is already overdue?",
		newTotal("payables", "overdue and currency = USD"),
		expectOpenAmount(c.payables.inCurrency("USD").whereBefore("NetDueDate", c.today)))
	l.startSection("controlling", false)
	l.add("How much rent did company 1710 book in fiscal year "+c.year+"?",
		newTotal("journal entries", "company code = 1710 and fiscal year = "+c.year+" and account contains rent"),
		expectNumbers(c.selectPostings("1710", "rent").sumAmount()))
	l.add("Total on cost center 17101601 for "+c.year+"?",
		newTotal("journal entries", "cost center = 17101601 and fiscal year = "+c.year),
		expectNumbers(c.selectPostings("1710", "").where("CostCenter", "17101601").sumAmount()))
	l.add("Material expenses of company code 1110 in "+c.year,
		newTotal("journal entries", "company code = 1110 and fiscal year = "+c.year+" and account contains material"),
		expectNumbers(c.selectPostings("1110", "material").sumAmount()))
	l.addDeclined("What is the salary of our sales director?")
	l.startSection("warehouse", false)
	l.add("How much Electric Motor 100 is available for use?",
		newQuery("stock", "material = Electric Motor 100 and stock type = unrestricted", "aggregate=sum(quantity)"),
		expectStock(c.stock.where("Material", "TG16")))
	l.add("How many different materials are in quality inspection?",
		newQuery("stock", "stock type = quality inspection", "aggregate=distinct(material)"),
		expectNumbers(c.stock.where("InventoryStockType", "02").countDistinct("Material")))
	l.add("How many deliveries has Halvorsen Marine received or been assigned?",
		newCount("deliveries", "customer = Halvorsen Marine"),
		expectNumbers(c.deliveries.where("party", halvorsen).count()))
	l.startSection("master data", false)
	l.add("How many suppliers do we have?", newCount("suppliers", ""),
		expectNumbers(c.suppliers.count()))
	l.add("Number of customers in the UK?", newCount("customers", "country = GB"),
		expectNumbers(c.customers.where("Country", "GB").count()))
	l.add("List the customers called McDonald.", newQuery("customers", "name contains McDonald"),
		expectTexts("McDonald Farm", "McDonald Tooling"))
	l.add("What is the material number of Pressure Sensor 200?", newQuery("products", "name = Pressure Sensor 200"),
		expectTexts(c.products.where("ProductDescription", "Pressure Sensor 200").listValues("Product")...))
	l.add("How many customers are in Chicago? → And suppliers?", newCount("suppliers", "city = Chicago"),
		expectNumbers(c.suppliers.where("CityName", "Chicago").count()))
	l.startSection("sales", true)
	l.add("Wie viel Umsatz haben wir "+c.earlierYear+" in Euro gemacht?",
		newTotal("revenue", "date in "+c.earlierYear+" and currency = EUR"),
		expectNumbers(c.revenue.during(c.yearBefore).inCurrency("EUR").sumAmount()))
	l.add("Wie viele offene Aufträge haben wir in Euro?",
		newCount("sales orders", "status = open and currency = EUR"),
		expectNumbers(c.openOrders.inCurrency("EUR").count()))
	l.add("Welche drei Kunden brachten "+c.earlierYear+" den meisten Umsatz in Euro?",
		newRanking("revenue", "date in "+c.earlierYear+" and currency = EUR", "customer", 3),
		c.expectTopParties(c.revenue.during(c.yearBefore).inCurrency("EUR"), 3))
	l.startSection("purchasing", true)
	l.add("Wie hoch war das Einkaufsvolumen im März "+c.year+" in Euro?",
		newTotal("spend", "date in "+c.year+"-03 and currency = EUR"),
		expectNumbers(c.spend.during(c.march).inCurrency("EUR").sumAmount()))
	l.addDeclined("Lösche die Bestellung 4500000010.")
	l.startSection("receivables", true)
	l.add("Wie hoch sind die überfälligen Forderungen in Yen?",
		newTotal("receivables", "overdue and currency = JPY"),
		expectOpenAmount(c.receivables.inCurrency("JPY").whereBefore("NetDueDate", c.today)))
	l.startSection("controlling", true)
	l.add("Reisekosten im Buchungskreis 1710 im Geschäftsjahr "+c.year+"?",
		newTotal("journal entries", "company code = 1710 and fiscal year = "+c.year+" and account contains travel"),
		expectNumbers(c.selectPostings("1710", "travel").sumAmount()))
	l.startSection("warehouse", true)
	l.add("Wie viel TG11 liegt frei verwendbar im Werk 1710?",
		newQuery("stock", "material = TG11 and plant = 1710 and stock type = unrestricted", "aggregate=sum(quantity)"),
		expectStock(c.stock.where("Material", "TG11").where("Plant", "1710")))
	l.startSection("master data", true)
	l.add("Wie viele Kunden sitzen in Hamburg?", newCount("customers", "city = Hamburg"),
		expectNumbers(c.customers.where("CityName", "Hamburg").count()))
	l.add("Wie viele Lieferanten haben wir in Deutschland? → Und in den USA?", newCount("suppliers", "country = US"),
		expectNumbers(c.suppliers.where("Country", "US").count()))
}
