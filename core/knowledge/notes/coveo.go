package notes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"syrup/core/knowledge"
	"syrup/core/meter"
	"syrup/core/web"
)

const (
	coveoApplicationPath = "/backend/raw/core/Applications/coveo"
	coveoTokenPath       = "/backend/raw/coveo/CoveoToken"
	coveoTokenLife       = 14 * time.Minute
)

// coveoGrant lets its bearer search SAP's index at Coveo.
type coveoGrant struct {
	Token          string
	OrganizationID string
	until          time.Time
}

type coveoAccess struct {
	mu    sync.Mutex
	grant coveoGrant
}

type coveoQuery struct {
	Words string `json:"q"`
	// QuerySyntax stays off, so that quotes, @ and AND are only text.
	QuerySyntax bool           `json:"enableQuerySyntax"`
	Locale      string         `json:"locale"`
	Tab         string         `json:"tab"`
	SearchHub   string         `json:"searchHub"`
	Sort        string         `json:"sortCriteria"`
	Limit       int            `json:"numberOfResults"`
	Fields      []string       `json:"fieldsToInclude"`
	Facets      jsontext.Value `json:"facets"`
}

const coveoFacets = `[{"field":"documenttype","type":"specific","currentValues":[
	{"value":"SAP Note","state":"selected"},{"value":"SAP Knowledge Base Article","state":"selected"}]}]`

func (l *Library) searchCoveo(ctx context.Context, words string, language Language, limit int) (Results, error) {
	query, err := json.Marshal(coveoQuery{
		Words: words, Locale: language.locale, Tab: "All", SearchHub: "SAP for Me", Sort: "relevancy", Limit: limit,
		Fields: []string{"mh_id", "mh_description", "mh_app_component", "date"}, Facets: jsontext.Value(coveoFacets),
	}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return Results{}, err
	}
	body, err := l.account.queryCoveo(ctx, query, false)
	if _, refused := errors.AsType[statusError](err); refused {
		body, err = l.account.queryCoveo(ctx, query, true)
	}
	if err != nil {
		return Results{}, err
	}
	var reply struct {
		TotalCount int
		Results    []struct {
			Title scalar
			Raw   row
		}
	}
	if knowledge.DecodeReply(body, &reply) != nil || reply.Results == nil {
		return Results{}, newFormatError("the search results")
	}
	var found Results
	for _, result := range reply.Results {
		found.add(l, result.Raw["mh_id"], cmp.Or(result.Title, result.Raw["mh_description"]),
			result.Raw["mh_app_component"], string(result.Raw["date"]))
	}
	if len(found.Hits) == 0 && len(reply.Results) > 0 {
		return Results{}, newFormatError("the search results")
	}
	return found.limited(limit, reply.TotalCount), nil
}

// queryCoveo sends the token, and neither cookies nor the Passport.
func (a *Account) queryCoveo(ctx context.Context, query []byte, newGrant bool) ([]byte, error) {
	grant, err := a.coveoGrant(ctx, newGrant)
	if err != nil {
		return nil, err
	}
	address := a.site.Search + "/rest/search/v2?organizationId=" + url.QueryEscape(grant.OrganizationID)
	return web.Retry(ctx, func() ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(query))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + grant.Token}, "Content-Type": {"application/json"}}
		got, err := exchange(a.client(nil, nil), request)
		if err == nil && got.status != http.StatusOK {
			err = statusError{request.URL.Host, got.status}
		}
		return got.body, err
	})
}

func (a *Account) coveoGrant(ctx context.Context, anew bool) (coveoGrant, error) {
	a.coveo.mu.Lock()
	grant := a.coveo.grant
	a.coveo.mu.Unlock()
	if !anew && time.Now().Before(grant.until) {
		return grant, nil
	}
	// Aside also keeps the token out of the bodies that the app shows.
	ctx, header := meter.Aside(ctx), http.Header{"X-Requested-With": {"XMLHttpRequest"}}
	if _, err := a.read(ctx, coveoApplicationPath, header); err != nil {
		return coveoGrant{}, err
	}
	body, err := a.read(ctx, coveoTokenPath, header)
	if err != nil {
		return coveoGrant{}, err
	}
	grant = coveoGrant{until: time.Now().Add(coveoTokenLife)}
	if knowledge.DecodeReply(body, &grant) != nil || grant.Token == "" {
		return coveoGrant{}, newFormatError("its search token")
	}
	a.coveo.mu.Lock()
	defer a.coveo.mu.Unlock()
	a.coveo.grant = grant
	return grant, nil
}
