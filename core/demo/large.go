package demo

import (
	"cmp"
	"iter"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"sync"
	"time"
)

// LargeOptions describes a LargeCompany. The zero value has 1,000,000 orders and never changes.
type LargeOptions struct {
	Options
	// OrderCount defaults to 1,000,000, PartnerCount to 100,000 and ProductCount
	// to 20,000. The last two are raised to 1,000 if they are lower.
	OrderCount, PartnerCount, ProductCount int
	// Day is the last day with orders. The default is today.
	Day time.Time
	// OmitV2Sales and OmitV4Sales leave out that sales order service.
	OmitV2Sales, OmitV4Sales bool
	// ChangeInterval, if positive, is the time between two changes of an order.
	ChangeInterval time.Duration
	// ChangesPerRequest is the number of orders that change before each request.
	ChangesPerRequest int
	// Seed decides which orders change, and how.
	Seed uint64
}

// ChangeKind is what a live change does to an order.
type ChangeKind int

// The kinds of change. Only open orders are completed or deleted, and inserted orders are open.
const (
	OrderCompleted ChangeKind = iota + 1
	OrderInserted
	OrderDeleted
)

// OrderChange is one live change. No order changes twice.
type OrderChange struct {
	Kind       ChangeKind
	SalesOrder string
}

// LargeCompany is a Gateway whose sales orders, billing documents, business partners and products
// are computed on demand, in any number. Its other services are those of Services.
type LargeCompany struct {
	*Gateway
	options LargeOptions
	started time.Time
	// constructors holds, by service name, the function that returns the service's tables in their current state.
	constructors map[string]func() map[string]*virtualTable

	mu     sync.Mutex
	random *rand.Rand
	// orders is replaced, never modified, so that a request sees one state.
	orders           *largeOrders
	changes          []OrderChange
	timedChangeCount int
}

// NewLargeCompany returns the gateway of a company of the given size.
func NewLargeCompany(options LargeOptions) *LargeCompany {
	const minMasterDataCount = 1000
	day := calendarDay(cmp.Or(options.Day, time.Now()))
	partners := newLargePartners(max(minMasterDataCount, cmp.Or(options.PartnerCount, 100_000)), day)
	products := &largeProducts{count: max(minMasterDataCount, cmp.Or(options.ProductCount, 20_000))}
	initialOrders := newLargeOrders(cmp.Or(options.OrderCount, 1_000_000), day, partners, products)
	c := &LargeCompany{
		options: options, started: time.Now(), random: rand.New(rand.NewPCG(options.Seed, 0)), orders: initialOrders,
	}
	c.constructors = map[string]func() map[string]*virtualTable{
		"API_BUSINESS_PARTNER":     partners.newTables,
		"API_PRODUCT_SRV":          products.newTables,
		"API_BILLING_DOCUMENT_SRV": initialOrders.newBillingTables,
		"API_SALES_ORDER_SRV":      func() map[string]*virtualTable { return c.getOrders().newV2Tables() },
		"API_SALESORDER":           func() map[string]*virtualTable { return c.getOrders().newV4Tables() },
	}
	isOmitted := map[string]bool{"API_SALES_ORDER_SRV": options.OmitV2Sales, "API_SALESORDER": options.OmitV4Sales}
	sources := slices.DeleteFunc(builtIn(day), func(s source) bool { return isOmitted[parseServiceName(s.path)] })
	for i, s := range sources {
		if constructor := c.constructors[parseServiceName(s.path)]; constructor != nil {
			sources[i].rows, sources[i].newVirtualTables = nil, constructor
		}
	}
	c.Gateway = newGateway(options.Options, sources)
	c.beforeRequest = c.applyDueChanges
	return c
}

func (c *LargeCompany) getOrders() *largeOrders {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.orders
}

// IterateRows yields the current rows of a computed entity set in key order, with the given fields
// or else with all, also if its service is omitted. It panics if the set or a field is not computed.
func (c *LargeCompany) IterateRows(set string, fields ...string) iter.Seq[Row] {
	var v *virtualTable
	for _, newTables := range c.constructors {
		v = cmp.Or(v, newTables()[set])
	}
	if v == nil {
		panic("demo: no computed entity set " + set)
	}
	columns := v.columns
	if len(fields) > 0 {
		columns = virtualColumns{}
	}
	for _, field := range fields {
		if v.columns[field] == nil {
			panic("demo: no computed field " + path.Join(set, field))
		}
		columns[field] = v.columns[field]
	}
	return func(yield func(Row) bool) {
		for index := range v.rootCount * v.slotCount {
			if v.exists(index) && !yield(buildVirtualRow(columns, index)) {
				return
			}
		}
	}
}

// ListChanges returns the changes so far, in order.
func (c *LargeCompany) ListChanges() []OrderChange {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.changes)
}

func (c *LargeCompany) applyDueChanges() {
	count := c.options.ChangesPerRequest
	if interval := c.options.ChangeInterval; interval > 0 {
		c.mu.Lock()
		dueCount := int(time.Since(c.started) / interval)
		count += dueCount - c.timedChangeCount
		c.timedChangeCount = dueCount
		c.mu.Unlock()
	}
	if count > 0 {
		c.ApplyChanges(count)
	}
}

// ApplyChanges completes, inserts or deletes count orders, or fewer if no order is left to change.
func (c *LargeCompany) ApplyChanges(count int) {
	c.mu.Lock()
	orders := *c.orders
	orders.changes = maps.Clone(orders.changes)
	for range count {
		kind := []ChangeKind{OrderCompleted, OrderCompleted, OrderInserted, OrderDeleted}[c.random.IntN(4)]
		if root, found := orders.findChangeableRoot(kind, c.random.IntN(orders.rootCount)); found {
			orders.changes[root] = kind
			c.changes = append(c.changes, OrderChange{kind, orders.formatNumber(root)})
		}
	}
	c.orders = &orders
	c.mu.Unlock()
	for _, m := range c.mounts {
		m.reloadVirtualTables()
	}
}

// hashIndex returns a pseudo-random number below limit that depends only on index and stream. It is SplitMix64.
func hashIndex(index, stream, limit int) int {
	x := (uint64(index)<<8 + uint64(stream) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return int((x ^ x>>31) >> 32 * uint64(limit) >> 32)
}

// The streams of hashIndex.
const (
	streamCustomer = iota
	streamCustomerLimit
	streamStatus
	streamItemCount
	streamProduct
	streamProductLimit
	streamQuantity
	streamPrice
	streamLeadTime
)

func newConstantColumn(value string) func(int) string { return func(int) string { return value } }

// newConditionalColumn returns a column that is empty where isFilled is false.
func newConditionalColumn(isFilled func(int) bool, compute func(int) string) func(int) string {
	return func(index int) string {
		if isFilled(index) {
			return compute(index)
		}
		return ""
	}
}

// mergeColumns returns the columns of base and of additional.
func mergeColumns(base, additional virtualColumns) virtualColumns {
	maps.Copy(additional, base)
	return additional
}

func existsAlways(int) bool { return true }
