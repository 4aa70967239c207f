package notestest

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// Addresses for Override.
const (
	DetailAddress      = Portal + "/backend/raw/sapnotes/Detail"
	SearchAddress      = odata + "/sfm/snogwsmynotes/SAPNotes"
	CorrectionsAddress = odata + "/svt/snogwscorrins/CorrInsSet"
	CoveoAddress       = Search + "/rest/search/v2"

	odata = Portal + "/backend/raw/core/W7LegacyProxyVerticle/odata"
)

// MissingNote is the one number that the stand-in has no note for.
const MissingNote = "4040404"

// note takes a number and a language.
const note = `{"Response":{"Error":{},"SAPNote":{
"_loadedLanguage":%[2]q,
"Header":{"Number":{"value":"%[1]s"},"Type":{"value":"SAP Note"},"Version":{"value":4},"ReleasedOn":{"value":"31.01.2025"},"SAPComponentKey":{"value":"XX-TST"}},
"Title":{"value":"%[1]s - Posting stops"},
"LongText":{"value":"<h3 class=\"section\" id=\"Symptom\">Symptom</h3><p>It stops.</p><h3 class=\"section\" id=\"Solution\">Solution</h3><p>Start it.</p>"},
"Validity":{"Items":[{"SoftwareComponent":"ZTEST","From":"100","To":"102"}]},
"Actions":{"Print":{"url":"/print?token=print-secret-token"}},
"Attachments":{"Items":[
	{"FileName":"../steps.txt","URL":"https://` + Files + `/steps"},
	{"FileName":"guide.pdf","URL":"https://` + Documents + `/customerkba/guide"}]}}}}`

// JSON returns a handler that always sends body.
func JSON(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	}
}

// Status returns a handler that always sends a status and no body.
func Status(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func (s *SAP) routeData() {
	s.routes.HandleFunc(DetailAddress, s.guarded(func(w http.ResponseWriter, r *http.Request) {
		language := "E"
		if r.FormValue("t") == "D" {
			language = "D"
		}
		if r.FormValue("q") == MissingNote {
			JSON(`{"Response":{"Error":{"Code":"DOES_NOT_EXIST","Message":"No such note"}}}`)(w, r)
			return
		}
		JSON(fmt.Sprintf(note, r.FormValue("q"), language))(w, r)
	}))
	s.routes.HandleFunc(SearchAddress, s.guarded(searchNotes))

	s.routes.HandleFunc(Portal+"/backend/raw/core/Applications/coveo", s.guarded(JSON(`{}`)))
	s.routes.HandleFunc(Portal+"/backend/raw/coveo/CoveoToken", s.guarded(func(w http.ResponseWriter, r *http.Request) {
		JSON(fmt.Sprintf(`{"token":%q,"organizationId":"tests"}`, s.issue(Search)))(w, r)
	}))
	s.routes.HandleFunc("POST "+CoveoAddress, func(w http.ResponseWriter, r *http.Request) {
		if !s.accepts(Search, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) ||
			r.FormValue("organizationId") != "tests" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		JSON(`{"totalCount":2,"results":[
			{"title":"3000001 - Found by Coveo","clickUri":"https://internal.sap.test/1","raw":{"mh_id":"0003000001","mh_app_component":["XX-COV","XX"],"date":1738281600000}},
			{"title":"Not a note","raw":{}}]}`)(w, r)
	})

	s.routes.HandleFunc(Files+"/steps", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("IDP_SESSION_MARKER_accounts"); err != nil {
			page(w, anonymousPage)
			return
		}
		fmt.Fprint(w, "Step one")
	})
	s.routes.HandleFunc(Documents+"/customerkba/guide", func(w http.ResponseWriter, r *http.Request) {
		if !s.knows(r) {
			autoPost(w, "https://"+Identity+"/saml2/idp/sso", "SAMLRequest", "a+b=", "RelayState", Documents)
			return
		}
		fmt.Fprint(w, "%PDF-1.7")
	})
	s.routes.HandleFunc("POST "+Documents+"/saml/SSO", func(w http.ResponseWriter, r *http.Request) {
		if s.accepts(Documents, r.FormValue("SAMLResponse")) {
			s.beginSession(w, Documents)
		}
		http.Redirect(w, r, "/customerkba/guide", http.StatusFound)
	})
}

// SearchedWords returns the words in a search's $filter, if it is one well-formed condition.
func SearchedWords(filter string) (words string, valid bool) {
	match := regexp.MustCompile(`^FilterKeywordsFuzzy eq '((?:[^']|'')*)'$`).FindStringSubmatch(filter)
	if match == nil {
		return "", false
	}
	return strings.ReplaceAll(match[1], "''", "'"), true
}

func searchNotes(w http.ResponseWriter, r *http.Request) {
	_, valid := SearchedWords(r.FormValue("$filter"))
	top, err := strconv.Atoi(r.FormValue("$top"))
	if !valid || err != nil || r.Header.Get("Accept") != "application/json" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var results []map[string]string
	for i := range top {
		results = append(results, map[string]string{
			"Number":     fmt.Sprintf("%010d", 2000001+i),
			"Title":      fmt.Sprintf("Error F5 %03d, \"Balance in transaction currency\", when posting an invoice", 701+i),
			"Component":  "FI-GL-GL-A",
			"ReleasedOn": "/Date(1738281600000)/",
		})
	}
	list, _ := json.Marshal(results) // Strings always marshal.
	JSON(`{"d":{"__count":"137","results":`+string(list)+`}}`)(w, r)
}
