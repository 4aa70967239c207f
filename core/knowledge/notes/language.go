package notes

import (
	"fmt"
	"strings"
)

// Language is one that SAP offers notes in.
type Language struct {
	iso, name string
	// key is SAP's own one-character code.
	key    string
	locale string
}

var english = Language{"EN", "English", "E", "en-US"}

var languages = [...]Language{
	english,
	{"DE", "German", "D", "de-DE"},
	{"JA", "Japanese", "J", "ja-JP"},
	{"PT", "Portuguese", "P", "pt-BR"},
	{"ES", "Spanish", "S", "es-ES"},
	{"FR", "French", "F", "fr-FR"},
	{"IT", "Italian", "I", "it-IT"},
	{"RU", "Russian", "R", "ru-RU"},
	{"ZH", "Chinese", "1", "zh-CN"},
	{"KO", "Korean", "3", "ko-KR"},
}

// ParseLanguage takes an ISO code, a locale, SAP's code or an English name. Nothing means English.
func ParseLanguage(text string) (Language, error) {
	if text == "" {
		return english, nil
	}
	given, _, _ := strings.Cut(strings.ReplaceAll(text, "_", "-"), "-")
	var codes []string
	for _, language := range languages {
		if strings.EqualFold(given, language.iso) || strings.EqualFold(given, language.key) ||
			strings.EqualFold(given, language.name) {
			return language, nil
		}
		codes = append(codes, language.iso)
	}
	return Language{}, fmt.Errorf("lang must be one of %s, not %s.", strings.Join(codes, ", "), quoteText(text, 20))
}
