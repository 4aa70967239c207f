entities:
  - name: rental
    paths: [API_RENTAL_SRV/Rental]
    columns: [Rental, StartDate, NetAmount]
    words: {date: [StartDate], status: [Stage], items: [Item], tool: [Item/Tool], due date: [DueDate]}
    relations:
      site: {entity: rentalBranch, on: [Branch], one: true}
    states:
      open: Stage in (A, B)
      overdue: open and DueDate < today
    rules:
      - {field: Stage, keep: Stage != X, says: without cancelled rentals, marks: Cancelled}
      - {field: Kind, negate: Kind = R, measures: [NetAmount], says: refunds subtracted, marks: Refunds}
  - name: rentalItem
    paths: [API_RENTAL_SRV/RentalItem]
    columns: [Rental, Item, Tool, Quantity]
    through: [Rental]
    words: {amount: [ItemAmount]}
  - name: rentalBranch
    paths: [API_RENTAL_SRV/Branch]
    relations:
      rentals: {entity: rental, on: [Branch]}
codes:
  Stage:
    meanings: {A: reserved, B: out, C: returned, X: cancelled}
