package tools_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"syrup/core/settings"
)

const (
	periodsLoio = "0123456789abcdef0123456789abcdef"
	landingLoio = "ffffffffffffffffffffffffffffffff"
	periodsID   = "sap-help-S4/finance/" + periodsLoio + "~2023.001"
	slugID      = "sap-help-S4/finance/closing-cockpit~2023.001"
	videoID     = "https://help.sap.com/video/periods"
)

// helpPortal has one guide, whose page on periods is in version 2023.001 and the latest.
func helpPortal(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	is := func(name string, values ...string) bool { return slices.Contains(values, query.Get(name)) }
	if r.Header.Get("Accept") != "application/json" || r.Referer() == "" || !strings.HasPrefix(r.UserAgent(), "Syrup/") ||
		strings.Contains(r.URL.RawQuery, "=&") {
		http.Error(w, "", http.StatusTeapot)
		return
	}
	var data string
	switch service := strings.TrimPrefix(r.URL.Path, "/http.svc/"); {
	case service == "elasticsearch" && is("area", "content") && is("language", "en-US") && is("advancedSearch", "0"):
		data = `{"results":[]}`
		if is("product", "", "S4") && is("version", "", "2023.001") && !is("q", "quokka", landingLoio) {
			data = fmt.Sprintf(`{"results":[
				{"loio":%[1]q,"title":"Posting <b>Periods</b>","snippet":"Open &amp; close <b>period</b>s","url":"/docs/S4/finance/%[1]s.html?locale=en-US",
					"product":"SAP S/4HANA","productId":"S4","version":"2023 FPS01","versionId":"2023.001"},
				{"loio":%[1]q,"title":"Posting Periods","url":"/docs/ERP/finance/%[1]s.html","productId":"ERP"},
				{"title":"Closing Cockpit","url":"https://help.sap.com/docs/S4/finance/closing-cockpit","versionId":"2023.001"},
				{"title":"A video","url":"/video/periods"}]}`, periodsLoio)
		}
	case service == "deliverableMetadata" && is("product_url", "S4") && is("deliverable_url", "finance") && is("version", "LATEST", "2023.001", "1909"):
		topic := landingLoio
		if is("topic_url", periodsLoio+".html", "closing-cockpit") && !is("version", "1909") {
			topic = periodsLoio
		}
		data = fmt.Sprintf(`{"deliverable":{"id":23708953,"buildNo":4711},"filePath":"%[1]s.html","topicLoio":%[1]q}`,
			topic)
	case service == "pagecontent" && is("deliverable_id", "23708953") && is("buildNo", "4711"):
		data = `{"body":"<p>Welcome</p>","currentPage":{"t":"Finance"}}`
		if is("file_path", periodsLoio+".html") {
			data = `{"body":"<h1>Posting Periods</h1><p>Open them in OB52.</p><script>track()</script>","currentPage":{"t":"Posting Periods"},"deliverable":{"title":"Finance"}}`
		}
	default:
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `{"status":"OK","data":%s}`, data)
}

func TestHelpHitsAreFetchedWithNoSecondSearch(t *testing.T) {
	r := newReader(t, settings.SourceHelp)
	got := r.callTool("sap_help_search", "query=posting period", "product=S4", "version=2023.001")
	r.assertHitIDs(got, periodsID, slugID, videoID)
	const link = "https://help.sap.com/docs/S4/finance/" + periodsLoio + ".html?version=2023.001"
	r.assertContainsInOrder(got, "📚 SAP S/4HANA 2023 FPS01: Posting Periods\n> Open & close periods\n"+link,
		"(link only): A video")

	r = newReader(t, settings.SourceHelp)
	for _, id := range []string{periodsID, link} {
		if got := r.callTool("sap_help_get", "result_id="+id); got != "Posting Periods\n"+link+"\n\nOpen them in OB52." {
			t.Errorf("%s gave %q", id, got)
		}
		if asked := r.help.takeParameters("version"); !slices.Equal(asked, []string{"2023.001", ""}) {
			t.Errorf("%s took requests for the versions %q", id, asked)
		}
	}
	r.assertContainsInOrder(r.callTool("sap_help_get", "result_id="+slugID), "OB52")
	r.assertContainsInOrder(r.callTool("sap_help_get", "result_id=sap-help-"+periodsLoio), "OB52")
	r.assertErrorContains("need a browser", "sap_help_get", "result_id="+videoID)
	r.assertErrorContains("need a browser", "sap_help_get", "result_id=https://example.com/docs/S4/finance/"+periodsLoio)
}

func TestHelpStatesEveryFallback(t *testing.T) {
	r := newReader(t, settings.SourceHelp)
	for filter, expected := range map[string]string{
		"product=S4 version=1909":     `Nothing in version "1909"; these hits are from other versions.`,
		"product=S5 version=2023.001": `Nothing in product "S5"; these hits are from other products.`,
		"product=S5 version=1909":     `Nothing in product "S5" and version "1909"; these hits are from other products and versions.`,
		"product=S4":                  "⭐️",
	} {
		if got := r.callTool(
			"sap_help_search",
			append(strings.Fields(filter), "query=period")...); !strings.HasPrefix(got, expected) ||
			!strings.Contains(got, periodsID) {
			t.Errorf("%s gave %s", filter, got)
		}
	}
	// The portal lacks the page in one version, and has never heard of the other.
	for _, version := range []string{"1909", "1511"} {
		got := r.callTool("sap_help_get", "result_id=sap-help-S4/finance/"+periodsLoio+"~"+version)
		r.assertContainsInOrder(got, `Version "`+version+`" does not have this page; this is the latest version.`, "OB52")
	}
}

func TestHelpWithNothingToGive(t *testing.T) {
	r := newReader(t, settings.SourceHelp)
	r.assertContainsInOrder(r.callTool("sap_help_search", "query=quokka", "product=S4"), `Nothing matches "quokka"`)
	r.assertErrorContains(
		"no such page",
		"sap_help_get",
		"result_id=sap-help-S4/finance/"+strings.Repeat("a", 32),
	) // Never the landing page in its place.
	r.assertErrorContains("no such page", "sap_help_get", "result_id=sap-help-"+landingLoio)

	r.help.use(respondWith(http.StatusOK, `{"status":"OK","data":null}`))
	r.assertContainsInOrder(r.callTool("sap_help_search", "query=period"), "Nothing matches")
	r.help.use(respondWith(http.StatusOK, `{"status":"OK","data":{"deliverable":{"id":1,"buildNo":1},"body":" "}}`))
	r.assertErrorContains("sent no text", "sap_help_get", "result_id="+periodsID)
	r.help.use(respondWith(http.StatusOK, `{"status":"ERROR"}`))
	r.assertErrorContains("turned the request down", "sap_help_search", "query=period")
}
