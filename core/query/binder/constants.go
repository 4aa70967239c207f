package binder

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"
	"uuid"

	"golang.org/x/text/currency"

	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// bindConstants converts the values of a test to the type of its subject.
func (s scope) bindConstants(subject plan.Output, condition syntax.Condition) (plan.Predicate, error) {
	kind, column := subject.Expr.Kind(), subject.Column
	if plan.IsTextSearch(condition.Operator) {
		if kind != value.String {
			return nil, queryerr.New(queryerr.InvalidValue, "%s is for text, and this is a %s.", condition.Operator, kind).
				WithFix("Use =, <, > or in.")
		}
		if trimmed := strings.Trim(condition.Values[0], "*"); trimmed != "" {
			condition.Values = []string{trimmed}
		}
		if condition.Values[0] == "" {
			return plan.True, nil
		}
	}
	switch {
	case kind == value.String && plan.IsRange(condition.Operator) && condition.Values[0] == "":
		return bindEmptyTextRange(subject.Expr, condition.Operator), nil
	case kind == value.String && (column == nil || column.IsText()):
		return bindText(subject, condition), nil
	case plan.IsTextSearch(condition.Operator):
		return s.bindCodeSearch(subject, condition)
	}
	s.isTopLevelConjunct = s.isTopLevelConjunct && len(condition.Values) == 1
	alternatives := make([]plan.Predicate, len(condition.Values))
	for i, given := range condition.Values {
		var err error
		if alternatives[i], err = s.bindConstant(subject, condition, given); err != nil {
			return nil, err
		}
	}
	return plan.Transform(plan.Or(alternatives...), s.markOrigin), nil
}

func (s scope) markOrigin(expression plan.Expr) plan.Expr {
	if comparison, isComparison := expression.(plan.Comparison); isComparison && s.isGlossary {
		comparison.IsFromGlossary = true
		return comparison
	}
	return expression
}

// bindEmptyTextRange rewrites a range test against the empty text, which is the smallest of all.
func bindEmptyTextRange(subject plan.Expr, operator syntax.Operator) plan.Predicate {
	switch operator {
	case syntax.Greater:
		return plan.NewIsEmpty(subject).Negate()
	case syntax.LessOrEqual:
		return plan.NewIsEmpty(subject)
	case syntax.Less:
		return plan.False
	}
	return plan.True
}

func (s scope) bindConstant(subject plan.Output, condition syntax.Condition, given string) (plan.Predicate, error) {
	kind, column := subject.Expr.Kind(), subject.Column
	switch {
	case given == "" && condition.Operator == syntax.Equal:
		return plan.NewIsEmpty(subject.Expr), nil
	case kind.IsDate() || column != nil && column.GetDigitLayout() != "" && len(given) != len("20060102150405"):
		return s.bindDate(subject, condition, given)
	case kind.IsNumber():
		return s.bindNumber(subject, condition, given)
	case kind == value.String && condition.Operator == syntax.Equal:
		return s.bindCode(subject, given)
	case kind == value.String:
		return bindCodeRange(subject, condition.Operator, given)
	case condition.Operator != syntax.Equal && kind != value.Time:
		return nil, queryerr.New(queryerr.InvalidValue, "A %s has no order.", kind).WithFix("Use = or !=.")
	}
	constant, example := parseConstant(kind, column, given)
	if constant == "" {
		return nil, queryerr.New(queryerr.InvalidValue, "%.40q is not a %s.", given, kind).WithFix("Write %s.", example)
	}
	return plan.NewComparison(subject.Expr, condition.Operator, constant), nil
}

// bindText compares free text without regard to letter case, except in a range.
func bindText(subject plan.Output, condition syntax.Condition) plan.Predicate {
	comparison := plan.Comparison{Left: subject.Expr, Operator: condition.Operator, Values: slices.Clone(condition.Values)}
	if plan.IsRange(condition.Operator) {
		// The service's collation is unknown.
		comparison.IsLocalOnly = isTooLong(subject.Column, condition.Values[0])
		return comparison
	}
	comparison.Values = slices.DeleteFunc(comparison.Values, func(text string) bool {
		return isTooLong(subject.Column, text)
	})
	if len(comparison.Values) == 0 {
		return plan.False
	}
	comparison.IgnoresCase = slices.ContainsFunc(comparison.Values, hasLetterCase)
	return comparison
}

func isTooLong(column *schema.Column, text string) bool {
	return column != nil && column.IsTooLong(text)
}

func hasLetterCase(text string) bool { return strings.ToLower(text) != strings.ToUpper(text) }

// parseConstant parses a boolean, time, GUID, binary value or enumeration member. If given is none, it returns "" and
// a description of what is expected.
func parseConstant(kind value.Kind, column *schema.Column, given string) (constant, expected string) {
	switch kind {
	case value.Boolean:
		return parseBoolean(given), "true or false"
	case value.Time:
		for _, layout := range []string{time.TimeOnly, "15:04", "PT15H04M05S", "PT15H04M", "PT15H"} {
			if clock, err := time.Parse(layout, given); err == nil {
				return clock.Format(time.TimeOnly), ""
			}
		}
		return "", "14:30:00"
	case value.GUID:
		if id, err := uuid.Parse(given); err == nil {
			return id.String(), ""
		}
		return "", "its 32 hexadecimal digits"
	case value.Binary:
		data, err := hex.DecodeString(strings.ReplaceAll(given, "-", ""))
		if err != nil {
			data, err = odata.DecodeBinary(given)
		}
		if err != nil {
			return "", "its hexadecimal digits"
		}
		return base64.StdEncoding.EncodeToString(data), "its hexadecimal digits"
	}
	if column == nil {
		return "", "a condition on the field itself"
	}
	index := slices.IndexFunc(column.Members, func(member string) bool { return strings.EqualFold(member, given) })
	if index >= 0 {
		return column.Members[index], ""
	}
	return "", "one of " + strings.Join(column.Members[:min(len(column.Members), 12)], ", ")
}

func parseBoolean(text string) string {
	switch strings.ToLower(text) {
	case "true", "yes", "ja", "x", "1":
		return "true"
	case "false", "no", "nein", "0":
		return "false"
	}
	return ""
}

// bindNumber also accepts a number with its currency or unit, as in "1000 EUR" and "10 pcs".
func (s scope) bindNumber(subject plan.Output, condition syntax.Condition, given string) (plan.Predicate, error) {
	digits, unitWord := splitUnit(given, condition.IsOData)
	number, err := syntax.ParseNumber(digits, condition.IsOData)
	if err != nil {
		return nil, err
	}
	kind := subject.Expr.Kind()
	if strings.Contains(number, ".") && (kind == value.Integer || kind == value.Int64) && subject.Column != nil {
		return nil, queryerr.New(queryerr.InvalidValue, "It holds whole numbers, not %s.", number)
	}
	if unitWord == "" {
		return plan.NewComparison(subject.Expr, condition.Operator, number), nil
	}
	codes := s.findUnitCodes(subject, unitWord)
	if codes == nil {
		return nil, queryerr.New(queryerr.InvalidValue, "%.20q is not a known currency or unit of this field.", unitWord).
			WithFix("Write all digits, like 10000, and filter on the unit's own field.")
	}
	converted, isConverted := subject.Units[0].Expr.(plan.Literal)
	if isConverted && !slices.Contains(codes, converted.Value) {
		if subject.Column == nil {
			return nil, queryerr.New(queryerr.InvalidValue, "The amounts are in %s, not in %s.", converted.Value, codes[0]).
				WithFix("Give the limit in %s.", converted.Value)
		}
		s.currency = ""
		if subject, err = s.bindOutput(subject.Column); err != nil {
			return nil, err
		}
	}
	if !strings.EqualFold(unitWord, codes[0]) {
		s.echo(unitWord, strings.Join(codes, " or "))
	}
	comparison := plan.NewComparison(subject.Expr, condition.Operator, number)
	if _, isConverted := subject.Units[0].Expr.(plan.Literal); isConverted {
		return comparison, nil
	}
	return plan.And(comparison, plan.NewIn(subject.Units[0].Expr, codes...)), nil
}

// splitUnit separates the digits of a value from the words before or after them.
func splitUnit(given string, isOData bool) (digits, unit string) {
	start := strings.IndexFunc(given, func(character rune) bool {
		return unicode.IsDigit(character) || character == '-' || character == '+'
	})
	// A unit such as M3 ends in a digit, so the number ends at the first letter or symbol.
	length := strings.IndexFunc(given[max(start, 0):], func(character rune) bool {
		return unicode.IsLetter(character) || unicode.IsSymbol(character) && character != '+'
	})
	switch {
	case start < 0:
		return given, ""
	case length < 0:
		return given[start:], strings.TrimSpace(given[:start])
	case start > 0 || isOData && length == len(given)-1 || given[length-1] != ' ' && len(given)-length == 1:
		// One attached letter is a magnitude or OData's type suffix.
		return given, ""
	}
	return strings.TrimSpace(given[:length]), given[length:]
}

// findUnitCodes returns the codes that word stands for in the subject's first unit, or nil.
func (s scope) findUnitCodes(subject plan.Output, word string) []string {
	if len(subject.Units) == 0 {
		return nil
	}
	words := s.entity.Schema.Glossary
	if !subject.Units[0].Column.HoldsCurrency() {
		codes, _ := glossary.Lookup(words.Units, word)
		return codes
	}
	if _, err := currency.ParseISO(word); err == nil {
		return []string{strings.ToUpper(word)}
	}
	return words.Codes["TransactionCurrency"].Find(word)
}
