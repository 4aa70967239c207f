package plan

import "slices"

// Equal reports whether two expressions compute the same value.
func Equal(a, b Expr) bool {
	fieldA, isFieldA := a.(Field)
	fieldB, isFieldB := b.(Field)
	if isFieldA || isFieldB {
		return isFieldA && isFieldB && fieldA.Column.Equal(fieldB.Column)
	}
	return a.String() == b.String()
}

// IndexOf returns the index of the first of expressions that equals expression, or -1.
func IndexOf[T Expr](expressions []T, expression Expr) int {
	return slices.IndexFunc(expressions, func(other T) bool { return Equal(other, expression) })
}

// AppendUnique appends those of added that expressions lacks.
func AppendUnique[T Expr](expressions []T, added ...T) []T {
	for _, expression := range added {
		if IndexOf(expressions, expression) < 0 {
			expressions = append(expressions, expression)
		}
	}
	return expressions
}

// Transform rewrites an expression from the bottom up. It stays in one entity's scope: of a join it visits only the
// left keys. A predicate must be rewritten to a predicate.
func Transform[T Expr](expression T, rewrite func(Expr) Expr) T {
	var visit func(Expr) Expr
	visit = func(current Expr) Expr { return rewrite(mapOperands(current, visit)) }
	return mapOptional(expression, visit)
}

// TransformAll is Transform that also enters the scope of each join.
func TransformAll[T Expr](expression T, rewrite func(Expr) Expr) T {
	return Transform(expression, func(current Expr) Expr {
		switch typed := current.(type) {
		case Exists:
			typed.Join.Where = TransformAll(typed.Join.Where, rewrite)
			current = typed
		case Lookup:
			typed.Join.Where = TransformAll(typed.Join.Where, rewrite)
			typed.Value = TransformAll(typed.Value, rewrite)
			current = typed
		}
		return rewrite(current)
	})
}

// Walk calls visit for an expression and, if that returns true, for its operands in the same scope.
func Walk(expression Expr, visit func(Expr) bool) {
	if expression != nil && visit(expression) {
		mapOperands(expression, func(operand Expr) Expr {
			Walk(operand, visit)
			return operand
		})
	}
}

// Collect returns the distinct subexpressions of type T in expressions, each after those that it contains.
func Collect[T Expr](expressions ...Expr) (found []T) {
	var visit func(Expr) Expr
	visit = func(current Expr) Expr {
		mapOperands(current, visit)
		if typed, isMatch := current.(T); isMatch {
			found = AppendUnique(found, typed)
		}
		return current
	}
	for _, expression := range expressions {
		mapOptional(expression, visit)
	}
	return found
}

func mapOptional[T Expr](expression T, mapper func(Expr) Expr) T {
	if Expr(expression) == nil {
		return expression
	}
	return mapper(expression).(T)
}

func mapSlice[T Expr](expressions []T, mapper func(Expr) Expr) []T {
	mapped := make([]T, len(expressions))
	for i, expression := range expressions {
		mapped[i] = mapOptional(expression, mapper)
	}
	return mapped
}

// mapOperands returns expression with mapper applied to each direct operand.
func mapOperands(expression Expr, mapper func(Expr) Expr) Expr {
	switch e := expression.(type) {
	case Arithmetic:
		return Arithmetic{e.Operator, mapper(e.Left), mapper(e.Right)}
	case Round:
		return Round{mapper(e.Value), mapOptional(e.ScaleOf, mapper), e.MinScale}
	case Coalesce:
		return Coalesce{mapSlice(e.Values, mapper)}
	case Case:
		branches := make([]Branch, len(e.Branches))
		for i, branch := range e.Branches {
			branches[i] = Branch{mapOptional(branch.When, mapper), mapper(branch.Then)}
		}
		return Case{branches, e.JoinsAll, e.Separator}
	case Bucket:
		return Bucket{e.Unit, mapper(e.Date), e.Location}
	case Shift:
		return Shift{mapper(e.Date), e.Interval}
	case Convert:
		return Convert{mapper(e.Amount), mapper(e.Currency), mapper(e.Date), e.Target}
	case Call:
		e.Value = mapOptional(e.Value, mapper)
		e.Where, e.NegateWhen = mapOptional(e.Where, mapper), mapOptional(e.NegateWhen, mapper)
		return e
	case Window:
		return Window{e.Function, mapper(e.Value), mapSlice(e.PartitionBy, mapper)}
	case Lookup:
		e.Join.Left = mapSlice(e.Join.Left, mapper)
		return e
	case Conjunction:
		return And(mapSlice(e.Operands, mapper)...)
	case Disjunction:
		return Or(mapSlice(e.Operands, mapper)...)
	case Comparison:
		e.Left = mapper(e.Left)
		return e
	case FieldComparison:
		e.Left, e.Right = mapper(e.Left), mapper(e.Right)
		return e
	case KeySet:
		e.Left = mapSlice(e.Left, mapper)
		return e
	case Exists:
		e.Join.Left = mapSlice(e.Join.Left, mapper)
		return e
	case Deferred:
		e.Left = mapper(e.Left)
		e.Company, e.Year = mapOptional(e.Company, mapper), mapOptional(e.Year, mapper)
		return e
	}
	return expression
}

// Replace returns predicate with each occurrence of old, or of its negation, replaced accordingly.
func Replace(predicate Predicate, old Exists, replacement Predicate) Predicate {
	text, negatedText := old.String(), old.Negate().String()
	return Transform(predicate, func(current Expr) Expr {
		if _, isExists := current.(Exists); !isExists {
			return current
		}
		switch current.String() {
		case text:
			return replacement
		case negatedText:
			return replacement.Negate()
		}
		return current
	})
}
