package gateway

import (
	"context"
	"errors"
	"net/http"

	"syrup/core/odata"
)

const maxEmptyPages = 20

var errEndlessPages = errors.New(
	"SAP's links to the next page lead in a circle or to no rows, so the result is incomplete. Narrow the filter.",
)

// Service is one OData service with its model.
type Service struct {
	Root  string
	Model *odata.Model

	system *System
}

// Get requests an escaped path below the service's root.
func (s *Service) Get(ctx context.Context, path, query, accept string) (*http.Response, error) {
	return s.system.Get(ctx, Request{Path: escapeRoot(s.Root) + "/" + path, Query: query, Accept: accept})
}

// NewService returns the service at root with a model that Open has returned, so that one call uses one model throughout.
func (s *Services) NewService(root string, model *odata.Model) *Service {
	return &Service{Root: root, Model: model, system: s.System}
}

func (s *Service) readResponse(ctx context.Context, path, query string, reader odata.Reader) (odata.Page, error) {
	response, err := s.Get(ctx, path, query, s.Model.Version.Accept())
	if err != nil {
		return odata.Page{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent && reader.Single {
		return odata.Page{}, nil
	}
	return reader.Read(response.Body, s.Model.Version)
}

// ReadAll streams rows, and follows next links until it has minRowCount of them, or all if that is 0.
// The page that it returns has the first response's count and the last one's link.
func (s *Service) ReadAll(
	ctx context.Context,
	path, query string,
	minRowCount int,
	reader odata.Reader,
) (all odata.Page, err error) {
	isFollowed := map[string]bool{}
	for emptyCount := 0; ; {
		page, err := s.readResponse(ctx, path, query, reader)
		if err == nil && reader.AfterPage != nil {
			err = reader.AfterPage()
		}
		if len(isFollowed) == 0 {
			all = page
		} else {
			all.Rows, all.Next = all.Rows+page.Rows, page.Next
		}
		if err != nil || all.Next == "" || minRowCount > 0 && all.Rows >= minRowCount {
			return all, err
		}
		if page.Rows == 0 {
			emptyCount++
		}
		isFollowed[query] = true
		query = odata.NextQuery(all.Next)
		if isFollowed[query] || query == "" || emptyCount > maxEmptyPages {
			return all, errEndlessPages
		}
	}
}
