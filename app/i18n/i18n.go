// Package i18n translates the app's texts and formats numbers and dates, in English or German.
//
// The English text is the key. A test checks that de.json has exactly the texts that are passed to T and N.
package i18n

import (
	"cmp"
	_ "embed" // for go:embed
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The languages, as the settings spell them. An empty setting follows the desktop.
const (
	English = "en"
	German  = "de"
)

var (
	//go:embed de.json
	germanTexts []byte
	// germanTerms translates words that arrive as data: names of entities, areas, fields and tools.
	//go:embed de.terms.json
	germanTerms []byte

	// messages holds the keys that are registered with Fyne. It is empty in English.
	messages map[string]string
	printer  = message.NewPrinter(language.English)
)

// SetLanguage selects the language of all later texts. It is called before any widget exists.
func SetLanguage(setting string) {
	messages, printer = nil, message.NewPrinter(language.English)
	desktopLocale := lang.SystemLocale()
	desktopLanguage, _, _ := strings.Cut(desktopLocale.String(), "-")
	if cmp.Or(setting, desktopLanguage) != German {
		return
	}
	printer = message.NewPrinter(language.German)
	messages = map[string]string{}
	err := errors.Join(json.Unmarshal(germanTerms, &messages), json.Unmarshal(germanTexts, &messages))
	if err != nil {
		panic(err) // The files are embedded and tested.
	}
	// go-i18n reserves keys such as "id" and "description", hence the prefix.
	prefixed := map[string]string{}
	for english, german := range messages {
		prefixed[keyPrefix+english] = german
	}
	catalog, _ := json.Marshal(prefixed)
	// Fyne always selects the desktop's locale, so the texts are registered under it. The language alone
	// comes first, because a catalog for the region would hide Fyne's own texts.
	for _, locale := range []fyne.Locale{fyne.Locale(desktopLanguage), desktopLocale} {
		if lang.AddTranslationsForLocale(catalog, locale) == nil && T("Cancel") != "Cancel" {
			return
		}
	}
}

const keyPrefix = "syrup:"

func isGerman() bool { return messages != nil }

// T translates text, and formats arguments into it as fmt.Sprintf does.
func T(text string, arguments ...any) string {
	translated := Translate(text)
	if len(arguments) == 0 {
		return translated
	}
	return fmt.Sprintf(translated, arguments...)
}

// N translates singular or plural, whichever fits count, and puts the formatted count in place of its %s.
func N(count int, singular, plural string) string {
	text := plural
	if count == 1 {
		text = singular
	}
	return fmt.Sprintf(Translate(text), FormatInt(count))
}

// Translate translates text that is not a literal, and returns text itself if there is no translation.
func Translate(text string) string {
	if _, found := messages[text]; !found {
		return text
	}
	return lang.LocalizeKey(keyPrefix+text, text)
}
