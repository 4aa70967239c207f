package glossary

import (
	"maps"
	"slices"
)

// Entity is what is known about one entity set beyond its $metadata.
type Entity struct {
	Name string
	// Also are its aliases.
	Also  []string
	About string
	// Area is the business area, such as sales or finance. It is empty for the user's own entities.
	Area string `yaml:"-"`
	// Paths are where systems serve it, in order of preference: SERVICE/Set or an absolute path.
	Paths []string
	// Where restricts the set to the rows that the name means.
	Where   string
	Columns []string
	// Words are plain words for fields and relationships, each with its candidates.
	Words map[string][]string
	// Through are to-one relationships whose fields can be named as if they were the entity's own.
	Through []string
	// Links are the join fields of navigations for which $metadata declares no constraint: "Field" or "Own=Other".
	Links map[string][]string
	// Relations are relationships to entities that no navigation reaches.
	Relations map[string]Relation
	// Units give the currency or unit of fields whose $metadata names none or too few, separated by ", ".
	Units map[string]string
	// Booked are fields that hold the same amount in different currencies.
	Booked   []string
	Computed map[string]Formula
	// States are conditions that a filter can name, as in "status = open".
	States map[string]string
	// Remarks are by state. That of "all" applies to every call whose filter names no state with a remark on sums.
	Remarks map[string]Remark
	// Lacks are states that the service cannot tell, each with the reason.
	Lacks  map[string]string
	Rules  []Rule
	Caveat *Caveat
	// Summary is the total that answers a call which asks for no fields and no totals.
	Summary *Summary
	Flow    []FlowStep
	// ConvertsAt is the date field at which amounts are converted, or "today". The default is the word "date".
	ConvertsAt string `yaml:"convertsAt"`

	// wordNames are the keys of Words before synonyms were added.
	wordNames []string
}

// Relation joins an entity to the rows of another one.
type Relation struct {
	Entity string
	// On are the join fields, most selective first: "Field" or "Own=Other".
	On    []string
	Where string
	// One is true if at most one row matches. Only then can its fields be shown or grouped by.
	One bool
}

// Formula defines a computed field by Price and Quantity, by Expression or by Cases.
type Formula struct {
	// Native is SAP's own field, which replaces the formula where it exists.
	Native string
	// The value is Price × Quantity × Times ÷ Per. A factor that is empty, zero or absent counts as 1.
	Price, Quantity string
	Times, Per      []string
	// Expression is arithmetic over fields, today, sum(F) of related rows, coalesce(A, B) and concat(A, B).
	// Like is the field whose type, unit and decimal places the result has. Without it, the result is a number.
	Expression, Like string
	// Cases give a text: that of the first case that applies, or of all of them if All is set.
	Cases []Case
	All   bool
	Label string
	Says  string
}

// Case is one branch of a computed text. Without When it always applies.
type Case struct{ When, Is string }

// Remark explains a state in the answer.
type Remark struct {
	// Means replaces the state's filter where the answer echoes it.
	Means string
	// Sums is a sentence for totals that add up a field.
	Sums string
	// Languages, if set, are the only logon languages in which the state's filter holds, since it tests a text.
	Languages []string
	// Shows are further columns for a list.
	Shows []string
}

// Rule is a counting rule. A filter that asks for the rows which it leaves out switches it off.
type Rule struct {
	Field string
	// Keep is the condition of the rows that count.
	Keep string
	// Lookup replaces the values in Keep by those that SAP reports, where that service answers.
	Lookup *RuleLookup
	// Negate is the condition of the rows whose Measures count as negative.
	// Without Negate, Measures limits the rule to answers that use one of those fields.
	Negate   string
	Measures []string
	// Apart is the condition of the rows that are summed in a column of their own, named As.
	Apart, As string
	// Split keeps the values of Field in separate groups. With Keep, it does so even if the filter names Field.
	Split bool
	// Lists applies Keep to plain lists too.
	Lists bool
	// Optional suppresses the notice on a system that lacks Field.
	Optional bool
	Says     string
	// Marks precedes the keys of a list's rows that fail Keep or satisfy Negate.
	Marks string
}

// RuleLookup selects the values of Field in the rows of Entity that satisfy Filter.
type RuleLookup struct{ Entity, Filter, Field string }

// Caveat marks rows whose code in Field would mislead.
type Caveat struct {
	Field, When string
	// Says precedes the keys of such rows in a list. InGroups follows groups of Field that include them.
	Says     string
	InGroups string `yaml:"inGroups"`
}

// Summary holds the query-sap arguments of the same names.
type Summary struct {
	GroupBy   string `yaml:"groupBy"`
	Aggregate string
	Sort      string
}

// FlowStep finds one kind of document in the flow of an entity.
type FlowStep struct {
	// Step names the kind of document in the answer.
	Step   string
	Entity string
	// On are the join fields, each as "Earlier=Own". The earlier row is that of the step From, or the root row.
	On    []string
	From  string
	Where string
	// Document, Date, Amount and Status name the fields that are shown. Amounts of one document are added up.
	// A step without Document only leads to others.
	Document, Date, Amount, Status string
}

// ListConditions returns every filter in the entry that applies to its own rows.
func (e *Entity) ListConditions() []string {
	conditions := append(slices.Sorted(maps.Values(e.States)), e.Where)
	for _, rule := range e.Rules {
		conditions = append(conditions, rule.Keep, rule.Negate, rule.Apart)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Computed)) {
		for _, branch := range e.Computed[name].Cases {
			conditions = append(conditions, branch.When)
		}
	}
	if e.Caveat != nil {
		conditions = append(conditions, e.Caveat.When)
	}
	return slices.DeleteFunc(conditions, func(condition string) bool { return condition == "" })
}

// ListWordNames returns the entity's own words in order, without their synonyms.
func (e *Entity) ListWordNames() []string { return e.wordNames }

// ListStateNames returns the names of the states, without those that are synonyms of another.
func (e *Entity) ListStateNames() []string {
	return slices.DeleteFunc(
		slices.Sorted(maps.Keys(e.States)),
		func(name string) bool { return e.States[e.States[name]] != "" },
	)
}
