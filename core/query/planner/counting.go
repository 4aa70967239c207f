package planner

import (
	"cmp"
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
)

// activeRule is a counting rule as far as the call leaves it in force.
type activeRule struct {
	plan.Rule
	// tests are those of the call that name the rule's field.
	tests []fieldTest
	// isWidened is true if Keep also accepts rows that one alternative of the call asks for.
	isWidened bool
}

// selectRules switches off or widens each rule whose excluded rows the call asks for.
func (r *rewriter) selectRules(rules []plan.Rule, tests []fieldTest, reportsMissing bool) (active []activeRule) {
	for _, bound := range rules {
		if bound.Field.Expr == nil {
			if reportsMissing && !bound.Definition.Optional {
				r.Notes.AddNotice("This system lacks " + bound.Definition.Field + ", so its counting rule could not be applied.")
			}
			continue
		}
		rule := activeRule{Rule: bound, tests: selectTests(tests, bound.Field.Column.Name)}
		for _, test := range rule.tests {
			switch {
			case rule.Keep != nil && test.asksBeyond(bound.Keep) && test.isTopLevelConjunct:
				rule.Keep = nil
			case rule.Keep != nil && test.asksBeyond(bound.Keep):
				rule.Keep, rule.isWidened = plan.Or(rule.Keep, test.predicate), true
			case rule.Negate != nil && test.selectsOnly(rule.Negate):
				rule.Negate = nil
			case rule.Apart != nil && test.pinsOneValue():
				rule.Apart = nil
			}
		}
		active = append(active, rule)
	}
	return active
}

// selectApplicable drops each rule that is limited to measures other than the fields in sources.
func selectApplicable(rules []plan.Rule, sources []string) []plan.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule plan.Rule) bool {
		measures := rule.Definition.Measures
		isMeasured := slices.ContainsFunc(sources, func(name string) bool { return slices.Contains(measures, name) })
		return rule.Definition.Negate == "" && len(measures) > 0 && !isMeasured
	})
}

func listSources(calls []plan.Call) (sources []string) {
	for _, call := range calls {
		sources = append(sources, call.Sources...)
	}
	return sources
}

// describe returns the rule's part of the notice on what was counted.
func (a activeRule) describe() string {
	if a.isWidened && a.Keep != nil {
		return "also the rows that the call names by " + a.Field.Name
	}
	return a.Definition.Says
}

// negates reports whether the rule changes the sign of a value that is computed from the fields in sources.
func (a activeRule) negates(sources ...string) bool {
	return a.Negate != nil &&
		slices.ContainsFunc(sources, func(name string) bool { return slices.Contains(a.Definition.Measures, name) })
}

// signCall makes a sum or an extreme count the rule's rows as negative, unless the call selects only those.
func (a activeRule) signCall(call plan.Call) plan.Expr {
	selectsOnlyNegated := func(test fieldTest) bool {
		return test.column.Name == a.Field.Column.Name && test.selectsOnly(a.Negate)
	}
	isSigned := call.Function != plan.Count && call.Function != plan.Distinct && a.negates(call.Sources...)
	if !isSigned || slices.ContainsFunc(listFieldTests(call.Where, true), selectsOnlyNegated) {
		return call
	}
	if call.NegateWhen == nil {
		call.NegateWhen = plan.False
	}
	call.NegateWhen = plan.Or(call.NegateWhen, a.Negate)
	return call
}

func (r *rewriter) addCountedNotice(prefix string, descriptions []string) {
	descriptions = slices.Compact(
		slices.DeleteFunc(descriptions, func(description string) bool { return description == "" }),
	)
	if len(descriptions) > 0 {
		r.Notes.AddNotice(prefix + ": " + strings.Join(descriptions, "; ") + ".")
	}
}

// applyJoinRules makes "has" and the sums over related rows use the rows that count in the related entity.
func (r *rewriter) applyJoinRules(expression plan.Expr) plan.Expr {
	switch typed := expression.(type) {
	case plan.Exists:
		typed.Join, _ = r.applyRulesToJoin(typed.Join, nil)
		return typed
	case plan.Lookup:
		typed.Join, typed.Value = r.applyRulesToJoin(typed.Join, typed.Value)
		return typed
	}
	return expression
}

func (r *rewriter) applyRulesToJoin(join plan.Join, aggregate plan.Expr) (plan.Join, plan.Expr) {
	if join.Rules == nil {
		return join, aggregate
	}
	var descriptions []string
	rules := selectApplicable(join.Rules, listSources(plan.Collect[plan.Call](aggregate)))
	for _, rule := range r.selectRules(rules, listFieldTests(join.Where, true), false) {
		if rule.Keep != nil {
			join.Where = plan.And(join.Where, rule.Keep)
			descriptions = append(descriptions, rule.describe())
		}
		aggregate = transformCalls(aggregate, rule.signCall)
	}
	if !join.IsFromGlossary {
		r.addCountedNotice("Counted in "+join.GetRelationship().To.String(), descriptions)
	}
	join.Rules = nil
	return join, aggregate
}

// applyTotalRules puts one set of rows behind every aggregate.
func (r *rewriter) applyTotalRules() {
	tests := listFieldTests(r.Where, true)
	calls := plan.Collect[plan.Call](plan.ListExprs(r.Measures)...)
	for _, call := range calls {
		tests = append(tests, listFieldTests(call.Where, false)...)
	}
	hasSum := slices.ContainsFunc(calls, func(call plan.Call) bool { return call.Function == plan.Sum })
	var descriptions []string
	keepsAll := true
	for _, rule := range r.selectRules(selectApplicable(r.Rules, listSources(calls)), tests, true) {
		isGrouped := plan.FindOutput(r.Groups, rule.Field.Expr) >= 0
		if rule.Definition.Split && isGrouped {
			// Each value has a group of its own, so none needs to be left out.
			continue
		}
		if rule.Definition.Split && hasSum {
			r.applySplit(rule)
		}
		isSigned := slices.ContainsFunc(calls, func(call plan.Call) bool { return !plan.Equal(rule.signCall(call), call) })
		switch {
		case rule.Keep != nil:
			r.answer.Counted = plan.And(r.answer.Counted, rule.Keep)
			keepsAll = keepsAll && rule.isWidened
		case isSigned:
			r.transformAggregates(rule.signCall)
		case rule.Apart != nil && !isGrouped:
			r.applyApart(rule)
		default:
			continue
		}
		descriptions = append(descriptions, rule.describe())
	}
	r.addCountedNotice("Counted", descriptions)
	caveat := r.Entity.Entry.Caveat
	isCaveatField := func(group plan.Output) bool { return group.Column != nil && group.Column.Name == caveat.Field }
	if caveat != nil && keepsAll && slices.ContainsFunc(r.Groups, isCaveatField) {
		r.Notes.AddNotice(caveat.InGroups)
	}
}

// applySplit keeps the values of the rule's field in separate groups. A condition on groups and a ranking are about
// the total, such as a material's whole stock, unless the values must never be added, as those of two ledgers.
func (r *rewriter) applySplit(rule activeRule) {
	canAddValues := rule.Definition.Keep == ""
	isRanked := len(r.Sort) > 0 && plan.FindOutput(r.Measures, r.Sort[0].Output.Expr) >= 0
	switch {
	case canAddValues && slices.ContainsFunc(rule.tests, func(test fieldTest) bool { return !test.IsNegated }):
	case canAddValues && (len(r.Tested) > 0 || isRanked):
		r.Notes.AddNotice("Summed over all values of " + rule.Field.Name + ".")
	default:
		r.Groups = plan.AppendOutputs(r.Groups, rule.Field)
		r.splitGroups = append(r.splitGroups, rule.Field)
	}
}

// applyApart leaves the rule's rows out of every aggregate, and sums them in columns of their own.
func (r *rewriter) applyApart(rule activeRule) {
	var added []plan.Output
	for _, measure := range r.Measures {
		if call, isCall := measure.Expr.(plan.Call); isCall && call.Function == plan.Sum {
			measure.Expr = restrictCall(rule.Apart)(call)
			measure.Name, measure.Label = measure.Name+" "+rule.Definition.As, measure.Label+", "+rule.Definition.As
			measure.IsSupplement = true
			added = append(added, measure)
		}
	}
	r.transformAggregates(restrictCall(rule.Apart.Negate()))
	r.Measures = append(r.Measures, added...)
}

// applyListRules applies the rules to a ranking and to the sums of an analytical set. A plain list keeps every row and
// marks those that do not count, and an export gets columns that add up to the total.
func (r *rewriter) applyListRules() {
	selection := r.Selection
	r.answer.Selection = selection
	markCaveats(selection)
	tests := listFieldTests(r.Where, true)
	isLookup := isLookupByKey(r.Entity, tests)
	showsServerSum := slices.ContainsFunc(selection.Outputs, func(output plan.Output) bool {
		return output.Column != nil && output.Column.IsServerSum()
	})
	isRanking := len(r.Sort) > 0 && len(r.Sort[0].Output.Units) > 0 && !isLookup
	var descriptions []string
	var marked []activeRule
	var shown []string
	for _, output := range selection.Outputs {
		shown = append(shown, output.Name)
	}
	for _, rule := range r.selectRules(selectApplicable(r.Rules, shown), tests, isRanking || showsServerSum) {
		if rule.Definition.Split && showsServerSum {
			selection.Outputs = plan.AppendOutputs(selection.Outputs, rule.Field)
		}
		switch {
		case rule.Keep != nil && (isRanking || showsServerSum || rule.Definition.Lists && !isLookup):
			r.answer.Counted = plan.And(r.answer.Counted, rule.Keep)
			descriptions = append(descriptions, rule.describe())
		case isRanking && r.Sort[0].Output.Column != nil && rule.negates(r.Sort[0].Output.Column.Name):
			// The largest credit memo is not one of the largest invoices.
			r.answer.Counted = plan.And(r.answer.Counted, rule.Negate.Negate())
			descriptions = append(descriptions, "without "+strings.ToLower(cmp.Or(rule.Definition.Marks, "negative rows")))
		case !r.Entity.Type.Analytical && (rule.Keep != nil || rule.Negate != nil):
			marked = append(marked, rule)
		}
	}
	r.addCountedNotice("Counted", descriptions)
	if showsServerSum {
		r.showLocalDimensions()
	}
	if r.IsExport {
		r.addCountedColumns(marked)
	} else {
		markRows(selection, marked)
	}
}

func markCaveats(selection *plan.Selection) {
	if selection.Caveat != nil {
		selection.Mark = plan.Case{
			Branches: []plan.Branch{{When: selection.Caveat, Then: plan.NewText(selection.Entity.Entry.Caveat.Says)}},
		}
	}
	for _, child := range selection.Children {
		markCaveats(child)
	}
}

func markRows(selection *plan.Selection, rules []activeRule) {
	mark, _ := selection.Mark.(plan.Case)
	var negative []plan.Branch
	for _, rule := range rules {
		if rule.Keep != nil {
			text := cmp.Or(rule.Definition.Marks, "Not counted in totals")
			mark.Branches = append(mark.Branches, plan.Branch{When: rule.Keep.Negate(), Then: plan.NewText(text)})
		} else if rule.Definition.Marks != "" {
			negative = append(
				negative,
				plan.Branch{When: rule.Negate, Then: plan.NewText(rule.Definition.Marks + ", negative in totals")},
			)
		}
	}
	if mark.Branches = append(mark.Branches, negative...); mark.Branches != nil {
		selection.Mark = mark
	}
}

// addCountedColumns shows the fields of the rules, and each amount and quantity as a total counts it.
func (r *rewriter) addCountedColumns(rules []activeRule) {
	selection := r.Selection
	if selection.Caveat != nil {
		for _, field := range plan.Collect[plan.Field](selection.Caveat) {
			selection.Outputs = plan.AppendOutputs(selection.Outputs, newFieldOutput(field.Column))
		}
	}
	selection.Mark = nil
	if len(rules) == 0 {
		return
	}
	var counted []plan.Output
	for _, output := range selection.Outputs {
		if len(output.Units) != 1 || output.Column == nil || output.Column.IsShared() {
			continue
		}
		keep, signed := plan.True, output.Expr
		for _, rule := range rules {
			keep = plan.And(keep, rule.Keep)
			if rule.negates(output.Column.Name) {
				signed = plan.NewIf(rule.Negate, plan.NewNegative(output.Expr), signed)
			}
		}
		expression := plan.NewIf(keep, signed, plan.NewNumber("0"))
		counted = append(
			counted,
			plan.Output{
				Expr:  expression,
				Name:  output.Name + "Counted",
				Label: output.Label + " (counted)",
				Units: output.Units,
			},
		)
	}
	var descriptions []string
	for _, rule := range rules {
		selection.Outputs = plan.AppendOutputs(selection.Outputs, rule.Field)
		descriptions = append(descriptions, rule.describe())
	}
	selection.Outputs = append(selection.Outputs, counted...)
	if len(counted) > 0 {
		r.addCountedNotice("The columns that end in Counted add up to the total", descriptions)
	}
}

// showLocalDimensions shows the fields of an analytical set that the filter needs locally, since SAP groups by them.
func (r *rewriter) showLocalDimensions() {
	r.Notes.AddNotice("SAP sums the amounts over all fields that are not shown.")
	rules := pushdownRules{entity: r.Entity}
	for _, conjunct := range plan.ListConjuncts(plan.And(r.Where, r.answer.Counted)) {
		if _, isJoin := conjunct.(plan.Exists); isJoin || rules.canPushDown(conjunct) {
			continue
		}
		for _, field := range plan.Collect[plan.Field](conjunct) {
			r.Selection.Outputs = plan.AppendOutputs(r.Selection.Outputs, newFieldOutput(field.Column))
		}
	}
}

func newFieldOutput(column *schema.Column) plan.Output {
	return plan.Output{
		Expr:   plan.Field{Column: column},
		Name:   column.Title,
		Label:  cmp.Or(column.Label, column.Title),
		Column: column,
	}
}

// listDraftFlag returns the column that tells a draft from its saved row, if the filter lets both through.
func (r *rewriter) listDraftFlag() []plan.Output {
	if !r.Entity.HasDrafts() {
		return nil
	}
	tests := selectTests(listFieldTests(r.Where, true), schema.ActiveField)
	if len(tests) == 0 || slices.ContainsFunc(tests, fieldTest.pinsOneValue) {
		return nil
	}
	return []plan.Output{newFieldOutput(tests[0].column)}
}

func (r *rewriter) addDraftColumn() {
	r.Selection.Outputs = plan.AppendOutputs(r.Selection.Outputs, r.listDraftFlag()...)
}

func (r *rewriter) addDraftGroup() {
	flag := r.listDraftFlag()
	r.Groups, r.splitGroups = plan.AppendOutputs(r.Groups, flag...), append(r.splitGroups, flag...)
}
