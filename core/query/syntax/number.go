package syntax

import (
	"regexp"
	"strings"
	"sync"

	"syrup/core/query/queryerr"
)

const maxNumberLength = 100

type numberPatterns struct{ plain, ambiguous, english, german *regexp.Regexp }

var getNumberPatterns = sync.OnceValue(func() numberPatterns {
	return numberPatterns{
		plain:     regexp.MustCompile(`^-?\d+(\.\d+)?$`),
		ambiguous: regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3}|\.\d\d0)$`),
		english:   regexp.MustCompile(`^-?\d{1,3}([,' ]\d{3})+(\.\d+)?$`),
		german:    regexp.MustCompile(`^-?(\d+,\d+|\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,})$`),
	}
})

// ParseNumber returns text as plain digits with a decimal point. With isOData it drops a type suffix, as in 12.5M.
func ParseNumber(text string, isOData bool) (string, error) {
	number := strings.TrimPrefix(text, "+")
	if isOData && len(number) > 1 && strings.ContainsAny(number[len(number)-1:], "MmLlDdFf") {
		number = number[:len(number)-1]
	}
	patterns := getNumberPatterns()
	switch {
	case len(number) > maxNumberLength:
		return "", queryerr.New(queryerr.InvalidValue, "A number has at most %d digits.", maxNumberLength)
	case patterns.ambiguous.MatchString(number) && (!isOData || strings.Contains(number, ",")):
		whole, fraction := number[:len(number)-4], number[len(number)-3:]
		asDecimal := strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
		return "", queryerr.New(queryerr.InvalidValue, "%s is ambiguous.", number).
			WithFix("Write %s or %s.", whole+fraction, asDecimal)
	case patterns.plain.MatchString(number):
		return number, nil
	case patterns.english.MatchString(number):
		return strings.NewReplacer(",", "", "'", "", " ", "").Replace(number), nil
	case patterns.german.MatchString(number):
		return strings.NewReplacer(".", "", ",", ".").Replace(number), nil
	}
	return "", queryerr.New(queryerr.InvalidValue, "%.30q is not a number.", text).
		WithFix("Write all digits, like 1500000 or 12.50.")
}
