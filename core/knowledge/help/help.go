// Package help searches and reads the SAP Help Portal.
package help

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/meter"
	"syrup/core/tokens"
	"syrup/core/web"
)

// URL is the portal's own address.
const URL = "https://" + publicHost

const (
	language      = "en-US"
	snippetTokens = 60
)

var errNoTopic = errors.New("SAP Help has no such page. Search again, and use an id exactly as it is given.")

// Portal is the SAP Help Portal as a knowledge.Source.
type Portal struct{ site knowledge.Site }

// New returns the portal at address.
func New(address string, client func() (*http.Client, error)) Portal {
	return Portal{knowledge.Site{Name: "SAP Help", URL: address, Client: client}}
}

// Filter narrows a search by the portal's exact ids, such as SAP_S4HANA_ON-PREMISE and 2023.001.
type Filter struct{ Product, Version string }

// get unwraps the envelope that all the portal's replies have.
func get[Data any](ctx context.Context, p Portal, service string, parameters map[string]string) (Data, error) {
	reply, err := knowledge.Get[struct {
		Status string
		Data   Data
	}](ctx, p.site, "/http.svc/"+service, parameters)
	if err == nil && reply.Status != "OK" {
		err = statusError(reply.Status)
	}
	return reply.Data, err
}

// statusError is the status of an envelope that is not OK.
type statusError string

func (r statusError) Error() string {
	return fmt.Sprintf("SAP Help turned the request down (status %q). Try other words, or try again later.",
		tokens.Clip(string(r), 20))
}

type result struct {
	Loio, Title, Snippet, URL string
	Product, ProductID        string
	Version, VersionID        string
}

func (r result) topic() (topic, bool) {
	t, ok := parseTopic(r.URL)
	t.product, t.version = cmp.Or(r.ProductID, t.product), cmp.Or(r.VersionID, t.version)
	if isLoio(r.Loio) {
		t.name = r.Loio
	}
	return t, ok
}

func (p Portal) results(ctx context.Context, words string, filter Filter) ([]result, error) {
	data, err := get[struct{ Results []result }](ctx, p, "elasticsearch", map[string]string{
		"q":                    words,
		"product":              filter.Product,
		"version":              filter.Version,
		"area":                 "content",
		"language":             language,
		"state":                "PRODUCTION,TEST,DRAFT",
		"transtype":            "standard,html",
		"to":                   "19",
		"advancedSearch":       "0",
		"excludeNotSearchable": "1",
	})
	return data.Results, err
}

// Search implements knowledge.Source.
func (p Portal) Search(ctx context.Context, words string, limit int) ([]knowledge.Hit, error) {
	hits, _, err := p.SearchIn(ctx, words, Filter{}, limit)
	return hits, err
}

// SearchIn searches within a filter. The portal answers an unknown id with no hits, so a filter that finds nothing
// is loosened, and the remark says so.
func (p Portal) SearchIn(
	ctx context.Context, words string, filter Filter, limit int,
) (hits []knowledge.Hit, remark string, err error) {
	filters := []Filter{filter, {}}
	if filter.Product != "" && filter.Version != "" {
		filters = []Filter{filter, {Product: filter.Product}, {Version: filter.Version}, {}}
	}
	for _, used := range slices.Compact(filters) {
		results, err := p.results(ctx, words, used)
		if err != nil {
			return nil, "", err
		}
		if len(results) > 0 {
			return buildHits(results, limit), describeRelaxedFilter(filter, used), nil
		}
	}
	return nil, "", nil
}

func describeRelaxedFilter(asked, used Filter) string {
	var missed, others []string
	if asked.Product != used.Product {
		missed, others = append(missed, fmt.Sprintf("product %q", tokens.Clip(asked.Product, 24))), append(
			others,
			"products",
		)
	}
	if asked.Version != used.Version {
		missed, others = append(missed, fmt.Sprintf("version %q", tokens.Clip(asked.Version, 16))), append(
			others,
			"versions",
		)
	}
	if missed == nil {
		return ""
	}
	return fmt.Sprintf("Nothing in %s; these hits are from other %s. Ids show the exact values: %sPRODUCT/…~VERSION.",
		strings.Join(missed, " and "), strings.Join(others, " and "), idPrefix)
}

func buildHits(results []result, limit int) []knowledge.Hit {
	var hits []knowledge.Hit
	seen := map[string]bool{}
	for _, r := range results {
		hit := knowledge.Hit{
			Title:   web.PlainText(r.Title),
			Snippet: tokens.Clip(web.PlainText(r.Snippet), snippetTokens),
			Score:   knowledge.RankScore(len(hits)),
			Library: strings.TrimSpace("📚 " + cmp.Or(r.Product, "SAP Help") + " " + r.Version),
		}
		// The portal lists a topic once for each product and version that has it.
		key := r.URL
		if t, readable := r.topic(); readable {
			hit.ID, hit.URL, key = t.id(), t.url(), t.name
		} else if address, err := (&url.URL{Scheme: "https", Host: publicHost}).Parse(r.URL); err == nil && r.URL != "" {
			hit.ID, hit.URL, hit.Library = address.String(), address.String(), hit.Library+" (link only)"
		}
		if hit.ID != "" && !seen[key] && len(hits) < limit {
			hits, seen[key] = append(hits, hit), true
		}
	}
	return hits
}

// Owns implements knowledge.Source.
func (p Portal) Owns(id string) bool {
	return strings.HasPrefix(id, idPrefix) || strings.HasPrefix(id, URL+"/") || isLoio(id)
}

// Fetch implements knowledge.Source. If the page is missing from the id's version, it returns the latest and says so.
func (p Portal) Fetch(ctx context.Context, id string) (knowledge.Document, error) {
	t, ok := parseTopic(id)
	if !ok {
		return knowledge.Document{}, errors.New("That is no page of SAP Help that can be read here. " +
			"Use an id that starts with sap-help-, as a search gives it; other links need a browser.")
	}
	if t.deliverable == "" {
		var err error
		if t, err = p.locate(ctx, t); err != nil {
			return knowledge.Document{}, err
		}
	}
	document, err := p.read(ctx, t)
	if asked := t.version; errors.Is(err, errNoTopic) && asked != "" {
		t.version = ""
		if document, err = p.read(ctx, t); err == nil {
			document.Metadata["requestedVersion"] = asked
			document.Text = fmt.Sprintf("Version %q does not have this page; this is the latest version.\n\n%s", asked,
				document.Text)
		}
	}
	return document, err
}

// locate finds the deliverable of a bare loio.
func (p Portal) locate(ctx context.Context, expected topic) (topic, error) {
	results, err := p.results(meter.Aside(ctx), expected.name, Filter{})
	for _, r := range results {
		if t, ok := r.topic(); ok && t.name == expected.name {
			t.version = cmp.Or(expected.version, t.version)
			return t, nil
		}
	}
	return expected, cmp.Or(err, errNoTopic)
}

func (p Portal) read(ctx context.Context, t topic) (knowledge.Document, error) {
	place, err := get[struct {
		FilePath, TopicLoio string
		Deliverable         struct{ ID, BuildNo knowledge.Scalar }
	}](meter.Aside(ctx), p, "deliverableMetadata", map[string]string{
		"product_url":                    t.product,
		"deliverable_url":                t.deliverable,
		"topic_url":                      t.file(),
		"version":                        cmp.Or(t.version, "LATEST"),
		"language":                       language,
		"deliverableInfo":                "1",
		"toc":                            "1",
		"loadlandingpageontopicnotfound": "true",
	})
	if err != nil {
		return knowledge.Document{}, orNoTopic(err)
	}
	// For a topic that it lacks, the portal names the deliverable's landing page.
	substituted := isLoio(t.name) && cmp.Or(place.TopicLoio, t.name) != t.name
	if substituted || place.Deliverable.ID == "" {
		return knowledge.Document{}, errNoTopic
	}
	page, err := get[struct {
		Body        string
		CurrentPage struct{ T string }
		Deliverable struct{ Title string }
	}](ctx, p, "pagecontent", map[string]string{
		"deliverable_id": string(place.Deliverable.ID), "buildNo": string(place.Deliverable.BuildNo),
		"file_path": cmp.Or(place.FilePath, t.file()), "deliverableInfo": "1",
	})
	if err != nil {
		return knowledge.Document{}, orNoTopic(err)
	}
	text, err := web.Markdown(page.Body, t.url())
	if err != nil || text == "" {
		return knowledge.Document{}, fmt.Errorf("SAP Help sent no text for this page. The user can open %s.", t.url())
	}
	title := cmp.Or(page.CurrentPage.T, page.Deliverable.Title, t.name)
	return knowledge.Document{
		ID:    t.id(),
		Title: title,
		URL:   t.url(),
		Text:  strings.TrimPrefix(text, "# "+title+"\n\n"),
		Metadata: map[string]string{
			"source":  "help",
			"product": t.product,
			"version": cmp.Or(t.version, "LATEST"),
			"guide":   page.Deliverable.Title,
		},
	}, nil
}

// orNoTopic tells a missing page from a portal that is down.
func orNoTopic(err error) error {
	status, answered := errors.AsType[*knowledge.StatusError](err)
	if _, refused := errors.AsType[statusError](err); refused ||
		answered && (status.Status == http.StatusNotFound || status.Status == http.StatusBadRequest) {
		return errNoTopic
	}
	return err
}
