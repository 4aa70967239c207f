package tools_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syrup/core/settings"
)

type forumPost struct {
	id, topic, subject, body string
	kudos                    int
	solution                 bool
}

// forumPosts are oldest first. The thread that answers is buried under more new posts than one search returns.
func forumPosts() []forumPost {
	posts := []forumPost{
		{id: "11", topic: "11", subject: "Posting period is not open", body: "<p>Error F5201 appears.</p>", kudos: 2},
		{id: "12", topic: "11", body: "<h2>Accepted answer by nobody</h2><p>Same here.</p>"},
		{id: "13", topic: "11", body: "<p>Use <code>OB52</code>.</p>", solution: true},
		{
			id:      "21",
			topic:   "21",
			subject: "Month end",
			body:    "<p>" + strings.Repeat("Check each posting period. ", 500) + "</p>",
		},
	}
	for i := 100; i < 125; i++ {
		posts = append(posts,
			forumPost{id: fmt.Sprint(i), topic: fmt.Sprint(i), subject: "Job posting", body: "<p>We hire.</p>", kudos: i})
	}
	return posts
}

var (
	liqlString = regexp.MustCompile(`'(?:[^'\\]|\\['\\])*'`)
	liqlShape  = regexp.MustCompile(
		`^SELECT (\S+) FROM messages WHERE (?:((?:(?:subject MATCHES \?|\(subject MATCHES \? OR body MATCHES \?\)) AND )+)depth = 0 LIMIT 20` +
			`|id = \?|id in \(\?(?:, \?)*\)|(topic\.id) = \? ORDER BY post_time ASC LIMIT 100)$`,
	)
)

// forum answers LiQL as SAP Community does: MATCHES takes any one of its words, and the newest posts come first.
func forum(w http.ResponseWriter, r *http.Request) {
	var values []string
	shape := liqlShape.FindStringSubmatch(
		liqlString.ReplaceAllStringFunc(r.URL.Query().Get("q"), func(literal string) string {
			values = append(values, strings.ToLower(literal[1:len(literal)-1]))
			return "?"
		}),
	)
	if shape == nil || r.URL.Path != "/api/2.0/search" {
		http.Error(w, `{"status":"error","message":"Invalid query syntax","data":{"code":604}}`, http.StatusBadRequest)
		return
	}
	fields, matches, byTopic := strings.Split(shape[1], ","), shape[2], shape[3] != ""
	posts := slices.DeleteFunc(forumPosts(), func(p forumPost) bool {
		switch {
		case byTopic:
			return p.topic != values[0]
		case matches == "":
			return !slices.Contains(values, p.id)
		}
		text := p.subject
		if strings.Contains(matches, "body") {
			text += " " + p.body
		}
		has := func(word string) bool { return strings.Contains(strings.ToLower(text), word) }
		return p.id != p.topic ||
			slices.ContainsFunc(values, func(words string) bool { return !slices.ContainsFunc(strings.Fields(words), has) })
	})
	if matches != "" {
		slices.Reverse(posts)
		posts = posts[:min(len(posts), 20)]
	}
	type object = map[string]any
	items := []object{}
	for _, p := range posts {
		all := object{
			"id":             p.id,
			"subject":        p.subject,
			"body":           p.body,
			"search_snippet": "A <b>snippet</b>",
			"post_time":      "2024-05-06T07:08:09.000+02:00",
			"view_href":      "https://community.sap.com/t5/erp/a/qaq-p/" + p.id,
			"kudos":          object{"sum": object{"weight": p.kudos}},
			"depth":          map[bool]int{false: 1}[p.id == p.topic],
			"is_solution":    p.solution,
			"author":         object{"login": "user" + p.id},
			"conversation":   object{"id": p.topic},
		}
		item := object{}
		for _, field := range fields {
			name, _, _ := strings.Cut(field, ".")
			item[name] = all[name]
		}
		items = append(items, item)
	}
	_ = json.MarshalWrite(
		w,
		object{
			"status":    "success",
			"http_code": 200,
			"data":      object{"type": "messages", "size": len(items), "items": items},
		},
	)
}

func TestCommunityRanksByRelevanceAndShowsTheBestThree(t *testing.T) {
	r := newReader(t, settings.SourceCommunity)
	for _, r.call.Style.Budget = range []int{2000, 600} {
		got := r.callTool("sap_community_search", "query=Why is my posting period")
		r.assertHitIDs(got, "community-11", "community-21", "community-124", "community-123", "community-122")
		r.assertContainsInOrder(got, "💬 Community 2024-05-06, 2 kudos: Posting period is not open\n> Error F5201 "+
			"appears.\nhttps://community.sap.com/t5/erp/a/qaq-p/11", "> Check each posting period.", "> We hire.",
			"> A snippet", "> A snippet")
	}
	r.assertContainsInOrder(r.callTool("sap_community_search", "query=quokka"), `Nothing matches "quokka"`)

	r.community.use(func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Query().Get("q"), "id in") {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		forum(w, request)
	})
	r.assertContainsInOrder(r.callTool("sap_community_search", "query=period"), "these are snippets", "community-11",
		"> A snippet")
}

func TestAThreadPutsTheAcceptedAnswerSecond(t *testing.T) {
	r := newReader(t, settings.SourceCommunity)
	const expected = "Posting period is not open\nhttps://community.sap.com/t5/erp/a/qaq-p/11\n\n" +
		"Posted by user11, 2024-05-06, 2 kudos\n\nError F5201 appears.\n\n" +
		"## Accepted answer by user13, 2024-05-06\n\nUse `OB52`.\n\n" +
		"## Reply by user12, 2024-05-06\n\n### Accepted answer by nobody\n\nSame here."
	for _, id := range []string{"community-11", "community-13", "https://community.sap.com/t5/erp/sap-p/td-p/11?page=2", "https://community.sap.com/t5/erp/a/m-p/12#M5"} {
		if got := r.callTool("fetch", "id="+id); got != expected {
			t.Errorf("%s gave %q", id, got)
		}
	}
	r.assertErrorContains("no public post 99", "fetch", "id=community-99")
	r.assertErrorContains("no post of SAP Community", "fetch", "id=community-11' OR id = '21")
}

func TestCommunityRefusals(t *testing.T) {
	r := newReader(t, settings.SourceCommunity)
	r.community.use(respondWith(http.StatusOK, `{"status":"error","message":"Invalid query syntax"}`))
	r.assertErrorContains("Invalid query syntax", "sap_community_search", "query=period")

	r.community.use(respondWith(http.StatusForbidden, "", "Cf-Mitigated", "challenge"))
	r.assertErrorContains("blocks requests", "sap_community_search", "query=period")
	r.community.takeParameters("q")
	r.assertErrorContains("blocks requests", "sap_community_search", "query=ledger")
	if asked := r.community.takeParameters("q"); asked != nil {
		t.Errorf("while blocked, the site was asked %q", asked)
	}
}
