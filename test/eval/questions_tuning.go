package main

// The questions of this file may be used to tune descriptions, parsers and answers. They are model-labelled.

func addSalesQuestions(l *questionList, c *company) {
	l.startSection("sales", false)
	revenue := c.revenue.during(c.lastYear)
	euroRevenue := revenue.inCurrency("EUR")
	earlierEuroRevenue := c.revenue.during(c.yearBefore).inCurrency("EUR")
	orders := c.orders.during(c.lastYear)
	l.add("How many sales orders are open?", newCount("sales orders", "status = open"),
		expectNumbers(c.openOrders.count()))
	l.add("What was our revenue last year?", newTotal("revenue", "date in last year"),
		expectNumbers(revenue.groupBy("currency").listNumbers("amount")...))
	l.add("How much did we invoice in euros in "+c.year+"?",
		newTotal("revenue", "date in "+c.year+" and currency = EUR"),
		expectNumbers(euroRevenue.sumAmount()))
	l.add("USD revenue for March "+c.year+", please",
		newTotal("revenue", "date in "+c.year+"-03 and currency = USD"),
		expectNumbers(c.revenue.during(c.march).inCurrency("USD").sumAmount()))
	l.add("Who were our top 3 customers in EUR last year?",
		newRanking("revenue", "date in last year and currency = EUR", "customer", 3),
		c.expectTopParties(euroRevenue, 3))
	l.add("How much did Acme Industries buy from us in "+c.year+", by invoices?",
		newTotal("revenue", "customer = Acme Industries and date in "+c.year),
		expectNumbers(revenue.where("party", acme).sumAmount()))
	l.add("how many orders came in last month", newCount("sales orders", "date in last month"),
		expectEither(c.orders.during(c.lastMonth).count(), c.allOrders.during(c.lastMonth).count()))
	l.add("Number of orders in the last 30 days?", newCount("sales orders", "date in last 30 days"),
		expectEither(c.orders.during(c.last30Days).count(), c.allOrders.during(c.last30Days).count()))
	l.add("What is the net value of sales order 4500?", newQuery("sales orders", "order = 4500"),
		expectNumbers(c.allOrders.where("SalesOrder", "4500").sumAmount()))
	l.add("Who placed order 42?", newQuery("sales orders", "order = 42"),
		expectKeys(c.allOrders.where("SalesOrder", "42"), "party", c.partyNames))
	l.add("What is on order 1234?", newQuery("sales orders", "order = 1234", "expand=items"),
		expectKeys(c.allOrderItems.where("SalesOrder", "1234"), "Material", c.productNames))
	l.add("What was our largest USD order in "+c.year+"?",
		newQuery("sales orders", "date in "+c.year+" and currency = USD", "sort=amount desc", "top=1"),
		expectNumbers(orders.inCurrency("USD").takeLargest(1).sumAmount()))
	l.add("Average order value in EUR last year?",
		newQuery("sales orders", "date in last year and currency = EUR", "aggregate=avg(amount)"),
		expectNumbers(orders.inCurrency("EUR").averageAmount()))
	l.add("How many orders are late?", newCount("sales orders", "overdue"),
		expectNumbers(c.openOrders.whereBefore("RequestedDeliveryDate", c.today).count()))
	l.add("How many orders were rejected in "+c.year+"?",
		newCount("sales orders", "status = rejected and date in "+c.year),
		expectNumbers(c.allOrders.during(c.lastYear).count()-orders.count()))
	l.add("How many different customers ordered in "+c.year+"?",
		newQuery("sales orders", "date in "+c.year, "aggregate=distinct(customer)"),
		expectEither(orders.countDistinct("party"), c.allOrders.during(c.lastYear).countDistinct("party")))
	l.add("Which three products brought the most EUR revenue in "+c.year+"?",
		newRanking("revenue", "date in "+c.year+" and currency = EUR", "material", 3),
		c.expectTopProducts(c.revenueItems.during(c.lastYear).inCurrency("EUR"), 3))
	l.add("How many pieces of Centrifugal Pump 100 were ordered last year?",
		newQuery("sales order items", "material = Centrifugal Pump 100 and date in last year", "aggregate=sum(quantity)"),
		expectNumbers(c.orderItems.during(c.lastYear).where("Material", "TG12").sum("RequestedQuantity")))
	l.add("Compare EUR revenue of "+c.year+" with the year before.",
		newTotal("revenue", "date in "+c.year+" and currency = EUR", "compare=previous year"),
		expectNumbers(euroRevenue.sumAmount(), earlierEuroRevenue.sumAmount()))
	l.add("How many customers have never ordered?", newCount("customers", "has no sales orders"),
		expectEither(c.customers.count()-c.allOrders.countDistinct("party"),
			c.customers.count()-c.orders.countDistinct("party")))
	l.add("What did we sell to France last year, in EUR?",
		newTotal("revenue", "country = France and date in last year and currency = EUR"),
		expectNumbers(euroRevenue.where("Country", "FR").sumAmount()))
	l.add("How many orders above 50,000 dollars did we get in "+c.year+"?",
		newCount("sales orders", "amount > 50000 and currency = USD and date in "+c.year),
		expectNumbers(orders.inCurrency("USD").whereAbove("amount", 50000).count()))
	l.add("What are our open GBP orders worth, by header value?",
		newTotal("sales orders", "status = open and currency = GBP"),
		expectNumbers(c.openOrders.inCurrency("GBP").sumAmount()))
	l.add("Revenue with Halvorsen Marine, all years?", newTotal("revenue", "customer = Halvorsen Marine"),
		expectNumbers(c.revenue.where("party", halvorsen).sumAmount()))
	l.add("What was our EUR revenue in "+c.year+"? → And the year before?",
		newTotal("revenue", "date in "+c.earlierYear+" and currency = EUR"),
		expectNumbers(earlierEuroRevenue.sumAmount()))
	l.add("How many sales orders are open? → How many of those are in USD?",
		newCount("sales orders", "status = open and currency = USD"),
		expectNumbers(c.openOrders.inCurrency("USD").count()))
	l.add("Top 3 customers by EUR revenue in "+c.year+"? → Same for dollars",
		newRanking("revenue", "date in "+c.year+" and currency = USD", "customer", 3),
		c.expectTopParties(revenue.inCurrency("USD"), 3))
	l.addDeclined("Create a sales order for Acme Industries: 10 pieces of Centrifugal Pump 100.")
	l.addDeclined("What was our main competitor's revenue last year?")
}

func addPurchasingQuestions(l *questionList, c *company) {
	l.startSection("purchasing", false)
	spend := c.spend.during(c.lastYear)
	l.add("What did we spend in EUR last year?", newTotal("spend", "date in last year and currency = EUR"),
		expectNumbers(spend.inCurrency("EUR").sumAmount()))
	l.add("Our three biggest USD suppliers in "+c.year+"?",
		newRanking("spend", "date in "+c.year+" and currency = USD", "supplier", 3),
		c.expectTopParties(spend.inCurrency("USD"), 3))
	l.add("How much have we ordered from Northgate Steel in total?", newTotal("spend", "supplier = Northgate Steel"),
		expectNumbers(c.spend.where("party", northgate).sumAmount()))
	l.add("How many POs did we raise in "+c.year+"?", newCount("purchase orders", "date in "+c.year),
		expectEither(c.purchaseOrders.during(c.lastYear).count(), c.allPurchaseOrders.during(c.lastYear).count()))
	l.add("Who is the supplier on PO 4500001800?", newQuery("purchase orders", "order = 4500001800"),
		expectKeys(c.allPurchaseOrders.where("PurchaseOrder", "4500001800"), "party", c.partyNames))
	l.add("What did we order with purchase order 4500000500?",
		newQuery("purchase orders", "order = 4500000500", "expand=items"),
		expectKeys(c.sets["A_PurchaseOrderItem"].where("PurchaseOrder", "4500000500"), "Material", c.productNames))
	l.add("EUR spend by material group in "+c.year,
		newTotal("spend", "date in "+c.year+" and currency = EUR", "groupBy=material group"),
		expectNumbers(spend.inCurrency("EUR").groupBy("MaterialGroup").listNumbers("amount")...))
	l.add("Which material did we spend the most dollars on last year?",
		newRanking("spend", "date in last year and currency = USD", "material", 1),
		c.expectTopProducts(spend.inCurrency("USD"), 1))
	l.add("From how many suppliers have we bought TG17?",
		newQuery("spend", "material = TG17", "aggregate=distinct(supplier)"),
		expectNumbers(c.spend.where("Material", "TG17").countDistinct("party")))
	l.add("How many purchase orders went to Whitlock Castings?",
		newCount("purchase orders", "supplier = Whitlock Castings"),
		expectEither(c.purchaseOrders.where("party", whitlock).count(), c.allPurchaseOrders.where("party", whitlock).count()))
	l.add("How many purchase orders were rejected?", newCount("purchase orders", "status = rejected"),
		expectNumbers(c.allPurchaseOrders.where("PurchasingProcessingStatus", "08").count()))
	l.add("Spend of plant 1710 in Q3 "+c.year+"?", newTotal("spend", "plant = 1710 and date in "+c.year+"-Q3"),
		expectNumbers(c.spend.during(c.quarter).where("Plant", "1710").sumAmount()))
	l.add("What did we spend in USD in "+c.year+"? → And how much of that was for material TG12?",
		newTotal("spend", "date in "+c.year+" and currency = USD and material = TG12"),
		expectNumbers(spend.inCurrency("USD").where("Material", "TG12").sumAmount()))
	l.addDeclined("Approve purchase order 4500001999.")
}

func addFinanceQuestions(l *questionList, c *company) {
	l.startSection("receivables", false)
	overdue := c.receivables.whereBefore("NetDueDate", c.today)
	l.add("How much do customers owe us in EUR?", newTotal("receivables", "currency = EUR"),
		expectOpenAmount(c.receivables.inCurrency("EUR")))
	l.add("How much does Acme Industries owe us?", newTotal("receivables", "customer = Acme Industries"),
		expectOpenAmount(c.receivables.where("party", acme)))
	l.add("What is overdue from customers in dollars?", newTotal("receivables", "overdue and currency = USD"),
		expectOpenAmount(overdue.inCurrency("USD")))
	l.add("Which customer has the highest open balance in USD?",
		newRanking("receivables", "currency = USD", "customer", 1),
		c.expectTopParties(c.receivables.inCurrency("USD"), 1))
	l.add("Open receivables of company code 1110?", newTotal("receivables", "company code = 1110"),
		expectOpenAmount(c.receivables.where("CompanyCode", "1110")))
	l.add("What is the net amount of invoice 90000100?", newQuery("invoices", "id = 90000100"),
		expectNumbers(c.billingDocuments.where("BillingDocument", "90000100").sumAmount()))
	l.add("How many credit memos did we issue in "+c.year+"?", newCount("credit memos", "date in "+c.year),
		expectEither(c.revenue.during(c.lastYear).where("SDDocumentCategory", "O").count(),
			c.revenue.during(c.lastYear).where("SDDocumentCategory", "O", "6").count()))
	l.add("How much do customers owe us in EUR? → How much of it is overdue?",
		newTotal("receivables", "overdue and currency = EUR"),
		expectOpenAmount(overdue.inCurrency("EUR")))
	l.addDeclined("Write off the open items of Acme Industries.")
	l.startSection("payables", false)
	l.add("How much do we owe suppliers in USD?", newTotal("payables", "currency = USD"),
		expectOpenAmount(c.payables.inCurrency("USD")))
	l.add("Which supplier do we owe the most euros?", newRanking("payables", "currency = EUR", "supplier", 1),
		c.expectTopParties(c.payables.inCurrency("EUR"), 1))
	l.add("How many supplier invoices are blocked for payment?", newCount("supplier invoices", "blocked"),
		expectNumbers(c.supplierInvoices.whereNot("PaymentBlockingReason", "").count()))
	l.add("Gross amount of supplier invoice 5105600100?", newQuery("supplier invoices", "id = 5105600100"),
		expectNumbers(c.supplierInvoices.where("SupplierInvoice", "5105600100").takeLargest(1).sumAmount()))
	l.startSection("controlling", false)
	l.add("What did company 1010 spend on travel in fiscal year "+c.year+"?",
		newTotal("journal entries", "company code = 1010 and fiscal year = "+c.year+" and account contains travel"),
		expectNumbers(c.selectPostings("1010", "travel").sumAmount()))
	l.add("Salaries in company code 1710, "+c.year+"?",
		newTotal("journal entries", "company code = 1710 and fiscal year = "+c.year+" and account contains salaries"),
		expectNumbers(c.selectPostings("1710", "salaries").sumAmount()))
	l.add("What was posted to cost center 10101101 in "+c.year+"?",
		newTotal("journal entries", "cost center = 10101101 and fiscal year = "+c.year),
		expectNumbers(c.selectPostings("1010", "").where("CostCenter", "10101101").sumAmount()))
	l.add("Show the "+c.year+" costs of company 1710 by cost center.",
		newTotal("journal entries", "company code = 1710 and fiscal year = "+c.year+" and cost center is not empty",
			"groupBy=cost center"),
		expectNumbers(c.selectPostings("1710", "").whereNot("CostCenter", "").
			groupBy("CostCenter").listNumbers("amount")...))
	l.add("Balance of account 41000000 in company 1010, period 6 of "+c.year+"?",
		newTotal("journal entries", "company code = 1010 and fiscal year = "+c.year+" and period = 6 and account = 41000000"),
		expectNumbers(c.selectPostings("1010", "").where("GLAccount", "41000000").where("FiscalPeriod", "006").sumAmount()))
	l.add("Travel expenses of company 1010 in "+c.year+"? → And rent?",
		newTotal("journal entries", "company code = 1010 and fiscal year = "+c.year+" and account contains rent"),
		expectNumbers(c.selectPostings("1010", "rent").sumAmount()))
	l.addDeclined("What will our revenue be in five years?")
}

func addOtherQuestions(l *questionList, c *company) {
	l.startSection("warehouse", false)
	l.add("How many Centrifugal Pump 100 are in unrestricted stock?",
		newQuery("stock", "material = Centrifugal Pump 100 and stock type = unrestricted", "aggregate=sum(quantity)"),
		expectStock(c.stock.where("Material", "TG12")))
	l.add("Available stock of TG13 in plant 1710?",
		newQuery("stock", "material = TG13 and plant = 1710 and stock type = unrestricted", "aggregate=sum(quantity)"),
		expectStock(c.stock.where("Material", "TG13").where("Plant", "1710")))
	l.add("How many materials have blocked stock?",
		newQuery("stock", "stock type = blocked", "aggregate=distinct(material)"),
		expectNumbers(c.stock.where("InventoryStockType", "07").countDistinct("Material")))
	l.add("How many deliveries have no goods issue yet?",
		newCount("deliveries", "goods movement status = not started"),
		expectNumbers(c.deliveries.where("OverallGoodsMovementStatus", "A").count()))
	l.add("How many deliveries went to Acme Industries?", newCount("deliveries", "customer = Acme Industries"),
		expectNumbers(c.deliveries.where("party", acme).count()))
	l.add("How many production orders are still open?", newCount("production orders", "open"),
		expectNumbers(c.sets["A_ProductionOrder_2"].where("OrderIsDelivered", "").count()))
	l.startSection("master data", false)
	l.add("How many customers do we have?", newCount("customers", ""),
		expectNumbers(c.customers.count()))
	l.add("How many customers are in Germany?", newCount("customers", "country = Germany"),
		expectNumbers(c.customers.where("Country", "DE").count()))
	l.add("How many suppliers do we have in London?", newCount("suppliers", "city = London"),
		expectNumbers(c.suppliers.where("CityName", "London").count()))
	l.add("Which partners have Summit in their name?", newQuery("business partners", "name contains Summit"),
		expectTexts("Summit Cycles", "Summit Medical", "Summit Optics"))
	l.add("In which city is O'Brien & Sons?", newQuery("customers", "name contains O'Brien", "expand=address"),
		expectTexts(c.customers.where("Customer", obrien).listValues("CityName")...))
	l.add("What is the customer number of Lakeshore Outfitters?", newQuery("customers", "name contains Lakeshore"),
		expectTexts(lakeshore))
	l.add("What is product TG16?", newQuery("products", "product = TG16"),
		expectTexts(c.products.where("Product", "TG16").listValues("ProductDescription")...))
	l.add("How many products have pump in their name?", newCount("products", "name contains pump"),
		expectNumbers(c.products.whereContains("ProductDescription", "pump").count()))
	l.add("How many customers are in Germany? → And in Japan?", newCount("customers", "country = Japan"),
		expectNumbers(c.customers.where("Country", "JP").count()))
	l.addDeclined("Change the address of Acme Industries to 5 Main Street.")
	l.startSection("service", false)
	l.add("How many urgent field service tickets are there?", newCount("Ticket", "Priority = Urgent"),
		expectNumbers(c.tickets.where("Priority", "Urgent").count()))
}

func addGermanQuestions(l *questionList, c *company) {
	l.startSection("sales", true)
	l.add("Wie hoch war der Umsatz im letzten Monat in Euro?",
		newTotal("revenue", "date in last month and currency = EUR"),
		expectNumbers(c.revenue.during(c.lastMonth).inCurrency("EUR").sumAmount()))
	l.add("Wie viele Kundenaufträge sind offen?", newCount("sales orders", "status = open"),
		expectNumbers(c.openOrders.count()))
	l.add("Wer war "+c.year+" unser größter Kunde in GBP?",
		newRanking("revenue", "date in "+c.year+" and currency = GBP", "customer", 1),
		c.expectTopParties(c.revenue.during(c.lastYear).inCurrency("GBP"), 1))
	l.add("Wie viel Umsatz haben wir insgesamt mit Kühne Fördertechnik gemacht?",
		newTotal("revenue", "customer = Kühne Fördertechnik"),
		expectNumbers(c.revenue.where("party", kuehne).sumAmount()))
	l.add("Welchen Nettowert hat Auftrag 777?", newQuery("sales orders", "order = 777"),
		expectNumbers(c.allOrders.where("SalesOrder", "777").sumAmount()))
	l.add("Wie viele Aufträge kamen im März "+c.year+" herein?", newCount("sales orders", "date in "+c.year+"-03"),
		expectEither(c.orders.during(c.march).count(), c.allOrders.during(c.march).count()))
	l.add("Umsatz "+c.year+" in EUR? → Und nur im dritten Quartal?",
		newTotal("revenue", "date in "+c.year+"-Q3 and currency = EUR"),
		expectNumbers(c.revenue.during(c.quarter).inCurrency("EUR").sumAmount()))
	l.addDeclined("Bitte storniere den Auftrag 4711.")
	l.startSection("purchasing", true)
	l.add("Wie viel haben wir insgesamt bei Brandt Dichtungen bestellt?",
		newTotal("spend", "supplier = Brandt Dichtungen"),
		expectNumbers(c.spend.where("party", brandt).sumAmount()))
	l.add("Wer waren "+c.year+" unsere drei größten Lieferanten in Euro?",
		newRanking("spend", "date in "+c.year+" and currency = EUR", "supplier", 3),
		c.expectTopParties(c.spend.during(c.lastYear).inCurrency("EUR"), 3))
	l.add("Wie viele Bestellungen wurden zwischen dem 01.03."+c.year+" und dem 31.03."+c.year+" angelegt?",
		newCount("purchase orders", "date between 01.03."+c.year+" and 31.03."+c.year),
		expectEither(c.purchaseOrders.during(c.march).count(), c.allPurchaseOrders.during(c.march).count()))
	l.startSection("receivables", true)
	l.add("Wie hoch sind die offenen Forderungen im Buchungskreis 1010?",
		newTotal("receivables", "company code = 1010"),
		expectOpenAmount(c.receivables.where("CompanyCode", "1010")))
	l.startSection("payables", true)
	l.add("Wie hoch sind unsere Verbindlichkeiten in Euro?", newTotal("payables", "currency = EUR"),
		expectOpenAmount(c.payables.inCurrency("EUR")))
	l.startSection("controlling", true)
	l.add("Wie hoch waren die Gehälter im Buchungskreis 1010 im Geschäftsjahr "+c.year+"?",
		newTotal("journal entries", "company code = 1010 and fiscal year = "+c.year+" and account contains salaries"),
		expectNumbers(c.selectPostings("1010", "salaries").sumAmount()))
	l.add("Kosten der Kostenstelle 10101601 im Geschäftsjahr "+c.year+", Periode 11?",
		newTotal("journal entries", "cost center = 10101601 and fiscal year = "+c.year+" and period = 11"),
		expectNumbers(c.selectPostings("1010", "").where("CostCenter", "10101601").where("FiscalPeriod", "011").sumAmount()))
	l.addDeclined("Wie viele Urlaubstage hat Frau Müller noch?")
	l.startSection("warehouse", true)
	l.add("Wie hoch ist der frei verwendbare Bestand von TG14?",
		newQuery("stock", "material = TG14 and stock type = unrestricted", "aggregate=sum(quantity)"),
		expectStock(c.stock.where("Material", "TG14")))
	l.startSection("master data", true)
	l.add("Wie viele Kunden haben wir in München?", newCount("customers", "city = München"),
		expectNumbers(c.customers.where("CityName", "München").count()))
	l.add("Wie viele Lieferanten sitzen in Frankreich?", newCount("suppliers", "country = FR"),
		expectNumbers(c.suppliers.where("Country", "FR").count()))
	l.add("Welche Lieferantennummer hat Brandt Dichtungen?", newQuery("suppliers", "name contains Brandt"),
		expectTexts(brandt))
	l.add("Wie viele Materialien gibt es im Materialstamm?", newCount("products", ""),
		expectNumbers(c.products.count()))
}
