package terms

// stemIrregular returns the term of a word that the stemmer would part from its family or mix up with another, else "".
func stemIrregular(folded string) string {
	switch folded {
	case "controller", "controllers":
		return "controller"
	case "responsive", "responsiveness":
		return "responsive"
	case "locale", "locales", "localize", "localized", "localizing", "localization", "localizable", "localised",
		"localisation":
		return "locale"
	case "importance", "important":
		return "importance"
	case "personalize", "personalized", "personalizing", "personalization", "personalizations", "personalisation":
		return "personalize"
	case "container", "containers":
		return "container"
	case "authorize", "authorizes", "authorized", "authorizing", "authorization", "authorizations", "authorisation",
		"authorisations":
		return "authorize"
	case "settings":
		return "settings"
	case "production", "productive":
		return "production"
	case "extension", "extensions", "extensible", "extensibility":
		return "extend"
	case "subscription", "subscriptions":
		return "subscrib"
	case "creation":
		return "creat"
	case "registration", "registrations":
		return "regist"
	case "conversion", "conversions":
		return "convert"
	case "comparison", "comparisons":
		return "compar"
	case "definition", "definitions":
		return "defin"
	case "modification", "modifications":
		return "modifi"
	case "consumption":
		return "consum"
	case "children":
		return "child"
	case "indices":
		return "index"
	case "analysis", "analyses":
		return "analyz"
	case "bound":
		return "bind"
	case "built":
		return "build"
	case "caught":
		return "catch"
	case "chosen":
		return "choos"
	case "hidden":
		return "hide"
	case "kept":
		return "keep"
	case "sent":
		return "send"
	case "shown":
		return "show"
	case "thrown":
		return "throw"
	case "written":
		return "write"
	}
	return ""
}
