package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

const (
	// maxPaddedCodeLength is the length up to which codes keep their zeros, as periods do, and compare as text.
	maxPaddedCodeLength = 3
	// minDocumentNumberLength is the length from which SAP pads numbers, so that 4 and 0004 cannot both exist.
	minDocumentNumberLength = 8
	// maxPaddedLength is the length of the longest field that SAP pads with zeros, the material number.
	maxPaddedLength = 40
)

// bindCode binds the equality of a code or ID with a code, a meaning, a number or a name.
func (s scope) bindCode(subject plan.Output, given string) (plan.Predicate, error) {
	column := subject.Column
	if number, isMarked := strings.CutPrefix(given, "#"); isMarked && value.IsDigits(number) {
		given = number
	}
	if codes := s.findKnownCodes(column, given); codes != nil {
		return plan.NewIn(subject.Expr, codes...), nil
	}
	if value.IsDigits(given) && isTooLong(column, given) {
		given = value.TrimZeros(given)
	}
	upper, fits := strings.ToUpper(given), !isTooLong(column, given)
	if !s.isGlossary && column.GetDirectory() != "" && column.CouldBeID(given) {
		s.statement.GivenIDs = append(s.statement.GivenIDs, plan.GivenID{Column: column, Text: upper})
	}
	switch {
	case s.isGlossary:
		return plan.NewIn(subject.Expr, given), nil
	case value.IsDigits(given) && fits:
		return s.bindNumericID(subject, given), nil
	case column.GetDirectory() != "":
		return s.bindIDOrName(subject, given), nil
	case column.MaxLength == 1 && strings.EqualFold(given, "true"):
		return plan.NewIn(subject.Expr, "X"), nil
	case column.MaxLength == 1 && strings.EqualFold(given, "false"):
		return plan.NewIsEmpty(subject.Expr), nil
	case !fits && len(column.GetCodes().Meanings) > 0:
		return nil, s.newUnknownCodeError(column, given)
	case column.FindNameColumn() != nil && !strings.ContainsAny(given, "0123456789") && !s.isGroupScope:
		byName, err := s.bindColumnTest(column.FindNameColumn(), syntax.NewComparison("", syntax.Contains, given))
		if err != nil || !fits {
			return byName, err
		}
		return plan.Or(plan.NewIn(subject.Expr, upper), byName), nil
	case !fits:
		return nil, newTooLongError(column, given)
	case column.UpperCase || column.IsCurrency || column.IsSingleValue():
		return plan.NewIn(subject.Expr, upper), nil
	case column.MaxLength == 0 || column.MaxLength > schema.MaxCodeLength:
		comparison := plan.NewComparison(subject.Expr, syntax.Equal, given)
		comparison.IgnoresCase = hasLetterCase(given)
		return comparison, nil
	}
	return plan.NewIn(subject.Expr, given, upper), nil
}

// findKnownCodes returns the codes that given means or spells, according to the glossary.
func (s scope) findKnownCodes(column *schema.Column, given string) []string {
	codes := column.GetCodes()
	if _, isCode := codes.Meanings[given]; isCode {
		return []string{given}
	}
	if meant := codes.Find(given); meant != nil && codes.Meanings[strings.ToUpper(given)] == "" {
		s.echo(given, column.Title+" "+strings.Join(append([]string{cmp.Or(meant[0], "empty")}, meant[1:]...), " or "))
		return meant
	}
	for code := range codes.Meanings {
		if value.NormalizeID(code) == value.NormalizeID(given) {
			return []string{code}
		}
	}
	return nil
}

// bindNumericID finds a number with or without its leading zeros, and keeps 4 apart from 0004 where both exist.
func (s scope) bindNumericID(subject plan.Output, given string) plan.Predicate {
	column, unpadded := subject.Column, value.TrimZeros(given)
	forms := []string{given, unpadded}
	if column.MaxLength <= maxPaddedLength {
		forms = append(forms, fmt.Sprintf("%0*s", column.MaxLength, unpadded))
	}
	slices.Sort(forms)
	forms = slices.Compact(forms)
	_, isStored := subject.Expr.(plan.Field)
	switch {
	case len(forms) == 1:
		return plan.NewIn(subject.Expr, given)
	case column.IsSequence() && column.MaxLength <= maxPaddedCodeLength && !column.IsSingleValue():
		return plan.NewIn(subject.Expr, forms...)
	case s.isTopLevelConjunct && !s.VerifiesIDs:
		s.statement.HasUnverifiedID = true
		return plan.NewIn(subject.Expr, given)
	case column.IsSingleValue() || column.IsSingleRange():
		return plan.NewIn(subject.Expr, given)
	case !s.isTopLevelConjunct && column.MaxLength >= minDocumentNumberLength, !isStored:
		return plan.NewIn(subject.Expr, forms...)
	}
	return plan.Deferred{
		Lookup: plan.StoredForm, Column: column, Left: subject.Expr, Operator: syntax.Equal, Text: given, Alternatives: forms,
	}
}

// bindIDOrName takes text that looks like an ID as one, until an empty result calls for verification.
func (s scope) bindIDOrName(subject plan.Output, given string) plan.Predicate {
	if subject.Column.CouldBeID(given) && s.isTopLevelConjunct && !s.VerifiesIDs {
		s.statement.HasUnverifiedID = true
		return plan.NewIn(subject.Expr, strings.ToUpper(given))
	}
	deferred := plan.Deferred{
		Lookup: plan.NameEquals, Column: subject.Column, Left: subject.Expr, Operator: syntax.Equal, Text: given,
	}
	if s.isTopLevelConjunct && !s.VerifiesIDs && !isTooLong(subject.Column, given) {
		// If names cannot be read, the text is tried as an ID, and an empty result then reports the cause.
		s.statement.HasUnverifiedID = true
		deferred.Alternatives = []string{strings.ToUpper(given)}
	}
	return deferred
}

func bindCodeRange(subject plan.Output, operator syntax.Operator, given string) (plan.Predicate, error) {
	switch column := subject.Column; {
	case isTooLong(column, given):
		return nil, newTooLongError(column, given)
	case column.MaxLength <= maxPaddedCodeLength && value.IsDigits(given):
		given = fmt.Sprintf("%0*s", column.MaxLength, given)
	case column.UpperCase:
		given = strings.ToUpper(given)
	}
	return plan.NewComparison(subject.Expr, operator, given), nil
}

// bindCodeSearch searches a part of a code or ID, and also of the name that belongs to it.
func (s scope) bindCodeSearch(subject plan.Output, condition syntax.Condition) (plan.Predicate, error) {
	column, given := subject.Column, condition.Values[0]
	isNumber := value.IsDigits(given)
	if column.GetDirectory() != "" && !isNumber {
		return plan.Deferred{
			Lookup: plan.NameSearch, Column: column, Left: subject.Expr, Operator: condition.Operator, Text: given,
		}, nil
	}
	comparison := plan.NewComparison(subject.Expr, condition.Operator, strings.ToUpper(given))
	comparison.IgnoresCase = !column.UpperCase && !column.IsCurrency && hasLetterCase(given)
	// SAP searches the padded form of a number, which starts with zeros.
	comparison.IsLocalOnly = isNumber && (condition.Operator == syntax.StartsWith || given[0] == '0')
	var byCode plan.Predicate = comparison
	if isTooLong(column, given) {
		byCode = plan.False
	}
	name := column.FindNameColumn()
	if isNumber || name == nil || s.isGroupScope {
		return byCode, nil
	}
	byName, err := s.bindColumnTest(name, condition)
	if err != nil {
		return nil, err
	}
	return plan.Or(byCode, byName), nil
}

func (s scope) newUnknownCodeError(column *schema.Column, given string) error {
	const maxListed = 8
	meanings := column.GetCodes().ListMeanings()
	return queryerr.New(queryerr.InvalidValue, "%.30q is not a known code.", given).
		WithFix("Use %s.%s", strings.Join(meanings[:min(len(meanings), maxListed)], ", "), s.describeStatesOf(column))
}

// describeStatesOf lists the states if column is the entity's status.
func (s scope) describeStatesOf(column *schema.Column) string {
	if status := s.entity.FindDeclared("status"); status == nil || status.Name != column.Name {
		return ""
	}
	return s.describeStates()
}

func newTooLongError(column *schema.Column, given string) error {
	for _, other := range column.Owner.ListColumns() {
		if other.Name != column.Name && other.GetCodes().Find(given) != nil {
			return queryerr.New(queryerr.InvalidValue, "%.40q is not one of its codes.", given).
				WithFix("Filter on %s = %.40q instead.", other.Name, given)
		}
	}
	return queryerr.New(queryerr.InvalidValue,
		"%.40q is too long for a code of at most %d characters.", given, column.MaxLength).
		WithFix("Give the code; groupBy=%s in query-sap shows those in use.", column.Title)
}
