package syntax

import (
	"strings"
	"sync"
	"time"
)

// getPeriodSynonyms maps German and informal words to those that ParsePeriod reads. "" drops a word.
var getPeriodSynonyms = sync.OnceValue(func() map[string]string {
	synonyms := map[string]string{}
	for canonical, words := range map[string]string{
		"": "the of der die das dem den des im in",
		"last": "letzte letzter letztes letzten letztem vorige voriger voriges vorigen vergangene vergangener " +
			"vergangenes vergangenen prior",
		"this": "diese dieser dieses diesen diesem aktuelle aktueller aktuelles aktuellen laufende " +
			"laufender laufendes laufenden",
		"next":      "nächste nächster nächstes nächsten kommende kommenden",
		"today":     "heute current_date curdate",
		"yesterday": "gestern",
		"day":       "tag tage tagen daily täglich",
		"week":      "woche wochen weekly wöchentlich",
		"month":     "monat monate monaten monats monthly monatlich",
		"quarter":   "quartal quartale quartalen quartals quarterly",
		"year":      "jahr jahre jahren jahres yearly annual annually jährlich",
		"half":      "halbjahr",
		"last year": "vorjahr", "last month": "vormonat", "fiscal year": "geschäftsjahr geschaeftsjahr gj",
		"1": "first 1st erste erstes ersten", "2": "second 2nd zweite zweites zweiten",
		"3": "third 3rd dritte drittes dritten", "4": "fourth 4th vierte viertes vierten",
		"january": "januar jänner", "february": "februar", "march": "märz maerz mrz", "may": "mai", "june": "juni",
		"july": "juli", "september": "sept", "october": "oktober okt", "december": "dezember dez",
	} {
		for word := range strings.FieldsSeq(words) {
			synonyms[word] = canonical
		}
	}
	return synonyms
})

// translatePeriod returns text in lower case, with single spaces and with each synonym replaced.
func translatePeriod(text string) string {
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		// The dot of a German ordinal or abbreviation carries no meaning.
		word = strings.TrimSuffix(word, ".")
		if canonical, isSynonym := getPeriodSynonyms()[word]; isSynonym {
			word = canonical
		}
		if word != "" {
			words = append(words, strings.ReplaceAll(word, "_", " "))
		}
	}
	return strings.Join(words, " ")
}

// GetCalendarUnitName returns the key of CalendarUnits that a word such as "Monat" or "monthly" means, or "".
func GetCalendarUnitName(word string) string {
	name := strings.TrimSuffix(translatePeriod(word), "s")
	if _, isUnit := CalendarUnits[name]; !isUnit {
		return ""
	}
	return name
}

// isPeriodWord reports whether a period can start with word, other than with a digit.
func isPeriodWord(word string) bool {
	word, _, _ = strings.Cut(translatePeriod(word), " ")
	_, isDirection := directions[word]
	_, isDay := relativeDays[word]
	return word == "" || isDirection || isDay || ParseMonth(word) != 0 ||
		len(word) == 2 && word[0] == 'q' && isDigit(word[1])
}

// ParseMonth returns the month of an English or German name, or 0.
func ParseMonth(name string) time.Month {
	for _, layout := range []string{"January", "Jan"} {
		if parsed, err := time.Parse(layout, translatePeriod(name)); err == nil {
			return parsed.Month()
		}
	}
	return 0
}

// IsRollingPeriod reports whether text is a number of units up to today, such as "last 30 days".
func IsRollingPeriod(text string) bool {
	words := strings.Fields(translatePeriod(text))
	return len(words) == 3 && directions[words[0]] < 0 && isNumber(words[1])
}
