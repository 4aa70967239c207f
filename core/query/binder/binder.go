// Package binder resolves a parsed query against a schema and a clock, and produces a typed statement.
// It reads no rows: a value that must be looked up becomes a plan.Deferred predicate.
package binder

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"syrup/core/glossary"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
)

// Request is a parsed query with its scalar arguments.
type Request struct {
	syntax.Query
	// EntityName is the entity as the call gave it.
	EntityName string
	// Compare is the text of the compare argument. Currency is the ISO code that amounts are converted to.
	Compare, Currency string
	Skip, Top         int
	IsExport          bool
	// Language is the logon language, or "" for the SAP user's default.
	Language string
	// Now is the current time in the user's zone.
	Now time.Time
	// VerifiesIDs checks each ID for other spellings and for being a name, which costs requests.
	VerifiesIDs bool
}

// binder holds the state of one Bind call.
type binder struct {
	Request
	statement *plan.Statement
	// mentionsDrafts is true if the filter decides itself whether drafts are included.
	mentionsDrafts bool
	// periodTests are the date tests among the top-level conjuncts, for compare.
	periodTests []periodTest
	// remarks are those of the states that the filter names.
	remarks []glossary.Remark
	aliases map[string]plan.Output
}

// scope is the context in which names are resolved. It is passed by value.
type scope struct {
	*binder
	entity *schema.Entity
	// prefix are the to-one navigations that lead to entity from the rows that are read.
	prefix []*schema.Relationship
	// currency is the target of conversion, or "".
	currency string
	// isGlossary is true inside the glossary's own conditions, whose values need no echo and no verification.
	isGlossary bool
	// isTopLevelConjunct is true for a non-negated AND term. A wrong ID then returns zero rows, so its
	// verification can be deferred.
	isTopLevelConjunct bool
	isNegated          bool
	// isGroupScope is true in a condition on groups.
	isGroupScope bool
	depth        int
}

// Bind resolves request against entity.
func Bind(entity *schema.Entity, request Request) (*plan.Statement, error) {
	b := &binder{Request: request, statement: &plan.Statement{}, aliases: map[string]plan.Output{}}
	if err := b.normalize(entity); err != nil {
		return nil, err
	}
	isGrouped := len(b.GroupBy)+len(b.Aggregate) > 0
	if isGrouped {
		var err error
		if entity, err = b.chooseLevel(entity); err != nil {
			return nil, err
		}
	}
	statement := b.statement
	statement.Entity, statement.Skip, statement.Top, statement.IsExport = entity, b.Skip, b.Top, b.IsExport
	root := b.newScope(entity)
	if err := root.bindParameters(); err != nil {
		return nil, err
	}
	bindShape := root.bindList
	if isGrouped {
		bindShape = root.bindTotal
	}
	if err := bindShape(); err != nil {
		return nil, err
	}
	var err error
	statement.Scope, err = root.bindEntityScope()
	return statement, err
}

// BindFilter binds a condition in the filter language to entity, together with the entity's own scope.
// It serves the engine's look-ups, whose conditions come from the glossary.
func BindFilter(entity *schema.Entity, filter string, now time.Time) (plan.Predicate, error) {
	root := newLookupScope(entity, now)
	own, err := root.bindEntityScope()
	if err != nil {
		return nil, err
	}
	where, err := root.bindGlossaryCondition(filter)
	return plan.And(own, where), err
}

// BindField binds a field, path or glossary word of entity for one of the engine's look-ups.
func BindField(entity *schema.Entity, name string, now time.Time) (plan.Output, error) {
	return newLookupScope(entity, now).bindName(name)
}

func newLookupScope(entity *schema.Entity, now time.Time) scope {
	b := &binder{Now: now, statement: &plan.Statement{}}
	return b.newScope(entity)
}

func (b *binder) newScope(entity *schema.Entity) scope {
	return scope{binder: b, entity: entity, currency: b.Currency}
}

// enter returns the scope of a related entity.
func (s scope) enter(entity *schema.Entity, prefix []*schema.Relationship) scope {
	s.entity, s.prefix, s.isGroupScope = entity, prefix, false
	return s
}

// resolve returns the column of a name, as seen from the rows that are read.
func (s scope) resolve(name string) (*schema.Column, error) {
	column, err := s.entity.Resolve(name)
	if err != nil {
		return nil, err
	}
	return column.PrependSteps(s.prefix...), nil
}

// normalize rewrites the shorthands of a request that change its kind.
func (b *binder) normalize(entity *schema.Entity) error {
	for _, term := range syntax.NewConjunction(b.Conditions).ListTerms() {
		b.mentionsDrafts = b.mentionsDrafts || entity.HasDrafts() && isColumnNamed(entity.Find(term.Name), schema.ActiveField)
	}
	// An aggregate in fields asks for a total, and the other fields are then its groups.
	var plainFields []syntax.Item
	for _, item := range b.Fields {
		if item.Function != "" && containsAggregate(item.Term) {
			b.Aggregate = append(slices.Clip(b.Aggregate), item)
		} else {
			plainFields = append(plainFields, item)
		}
	}
	b.Fields = plainFields
	if b.Compare != "" && len(b.GroupBy)+len(b.Aggregate) == 0 {
		return queryerr.New(queryerr.Unsupported, "compare applies to totals.").
			WithFix("Add aggregate=sum(amount) or aggregate=count.")
	}
	return b.applySummary(entity)
}

// applySummary turns a bare call into the entity's usual total. A filter on a number asks for the rows that hold it.
func (b *binder) applySummary(entity *schema.Entity) error {
	summary := entity.Entry.Summary
	if summary == nil || b.IsExport || len(b.Fields)+len(b.Expand)+len(b.GroupBy)+len(b.Aggregate) > 0 {
		return nil
	}
	for _, term := range syntax.NewConjunction(b.Conditions).ListTerms() {
		if column := entity.Find(term.Name); term.IsField() && column != nil && column.Kind.IsNumber() {
			return nil
		}
	}
	parsed, err := syntax.ParseQuery(
		syntax.Arguments{GroupBy: summary.GroupBy, Aggregate: summary.Aggregate, Sort: summary.Sort},
	)
	b.GroupBy, b.Aggregate = parsed.GroupBy, parsed.Aggregate
	if len(b.Sort) == 0 {
		b.Sort = parsed.Sort
	}
	return err
}

func isColumnNamed(column *schema.Column, name string) bool {
	return column != nil && column.Name == name
}

// bindWhere binds the call's conditions on rows.
func (s scope) bindWhere(conditions []syntax.Condition) (err error) {
	s.isTopLevelConjunct = true
	s.statement.Where, err = s.bindCondition(syntax.NewConjunction(conditions))
	return err
}

// bindEntityScope binds what the entity adds to every filter: its own condition, and that drafts are left out.
func (s scope) bindEntityScope() (plan.Predicate, error) {
	own, err := s.bindGlossaryCondition(s.entity.Entry.Where)
	if err != nil || !s.entity.HasDrafts() || s.mentionsDrafts {
		return own, err
	}
	return plan.And(own, plan.NewIn(plan.Field{Column: s.entity.FindExact(schema.ActiveField)}, "true")), nil
}

// maxGlossaryDepth bounds the nesting of states and computed fields, which can refer to each other.
const maxGlossaryDepth = 8

// enterGlossary returns the scope for a text from the glossary.
func (s scope) enterGlossary(text string) (scope, error) {
	s.isGlossary, s.isGroupScope = true, false
	s.depth++
	if s.depth > maxGlossaryDepth {
		return s, queryerr.New(queryerr.InvalidGlossary, "The glossary's definition %.60q refers to itself.", text).
			WithFix("The user must correct %s.", glossary.FileName)
	}
	return s, nil
}

// parsedConditions caches the glossary's conditions, which every call binds again.
var parsedConditions sync.Map

// bindGlossaryCondition binds a filter from the glossary. An empty text is True.
func (s scope) bindGlossaryCondition(text string) (plan.Predicate, error) {
	if text == "" {
		return plan.True, nil
	}
	inner, err := s.enterGlossary(text)
	if err != nil {
		return nil, err
	}
	inner.currency = ""
	cached, _ := parsedConditions.Load(text)
	condition, isCached := cached.(syntax.Condition)
	if !isCached {
		if condition, err = syntax.ParseFilter(text); err != nil {
			return nil, err
		}
		parsedConditions.Store(text, condition)
	}
	return inner.bindCondition(condition)
}

// echo records how a value of the call was read.
func (s scope) echo(given, meaning string) {
	if !s.isGlossary {
		s.statement.Notes.AddReading(given, meaning)
	}
}

// bindRules binds the counting rules of the entity. A rule whose fields the system lacks has no Field.Expr.
func (s scope) bindRules() ([]plan.Rule, error) {
	s.currency, s.isTopLevelConjunct, s.isNegated = "", false, false
	rules := make([]plan.Rule, len(s.entity.Entry.Rules))
	for i, definition := range s.entity.Entry.Rules {
		rule, err := s.bindRule(definition)
		if err != nil && !isMissingFromSystem(err) {
			return nil, err
		} else if err != nil {
			rule = plan.Rule{Definition: definition}
		}
		rules[i] = rule
	}
	return rules, nil
}

func (s scope) bindRule(definition glossary.Rule) (rule plan.Rule, err error) {
	rule.Definition = definition
	column := cmp.Or(s.entity.FindCandidate(definition.Field), s.entity.FindDeclared(definition.Field))
	if column == nil {
		return rule, queryerr.New(queryerr.UnknownField, "%s has no field %s.", s.entity, definition.Field)
	}
	if rule.Field, err = s.bindOutput(column); err != nil {
		return rule, err
	}
	bindOptional := func(text string) plan.Predicate {
		if text == "" || err != nil {
			return nil
		}
		var predicate plan.Predicate
		predicate, err = s.bindGlossaryCondition(text)
		return predicate
	}
	rule.Keep, rule.Negate = bindOptional(definition.Keep), bindOptional(definition.Negate)
	rule.Apart = bindOptional(definition.Apart)
	return rule, err
}

// isMissingFromSystem reports whether err means that this release or this user lacks a field or a service.
func isMissingFromSystem(err error) bool {
	return queryerr.HasCode(err, queryerr.UnknownField) || queryerr.HasCode(err, queryerr.ServiceUnavailable)
}

// SplitState separates "open orders" into an entity name and the condition that its state stands for.
func SplitState(words *glossary.Glossary, name string) (entityName string, conditions []syntax.Condition) {
	if words.FindEntity(name) != nil {
		return name, nil
	}
	parts := strings.Fields(name)
	for count := 1; count < len(parts); count++ {
		state, rest := strings.Join(parts[:count], " "), strings.Join(parts[count:], " ")
		entry := words.FindEntity(rest)
		if entry == nil {
			continue
		}
		_, isState := glossary.Lookup(entry.States, state)
		_, isLacked := glossary.Lookup(entry.Lacks, state)
		if isState || isLacked {
			return rest, []syntax.Condition{syntax.NewComparison("status", syntax.Equal, state)}
		}
	}
	return name, nil
}
