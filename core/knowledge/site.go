package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"syrup/core/web"
)

// MaxReplyBytes limits one reply of a Site.
const MaxReplyBytes = 32 << 20

// ErrBlocked is a site's bot protection turning a request down.
var ErrBlocked = errors.New("blocks requests from this network")

// Site is one of SAP's public sites, which answer in JSON and need no sign-in.
type Site struct {
	// Name is for errors.
	Name string
	// URL has no last slash.
	URL string
	// Client is asked at each request, since the proxy may have changed.
	Client func() (*http.Client, error)
}

// StatusError is a reply other than 200.
type StatusError struct {
	Site   string
	Status int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered with HTTP %d. Try again later, or use another source.", e.Site, e.Status)
}

// Get reads a JSON reply from a site. Empty parameters are left out.
func Get[Reply any](
	ctx context.Context, site Site, path string, parameters map[string]string,
) (reply Reply, err error) {
	query := url.Values{}
	for name, value := range parameters {
		if value != "" {
			query.Set(name, value)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, site.URL+path+"?"+query.Encode(), nil)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Referer", site.URL)
	client, err := site.Client()
	if err != nil {
		return reply, err
	}
	response, err := client.Do(request)
	if err != nil {
		return reply, fmt.Errorf("%s cannot be reached (%w). The user should check the network and the proxy.",
			site.Name, web.ClassifyError(err))
	}
	defer response.Body.Close()

	challenged := response.Header.Get("Cf-Mitigated") != "" || response.Header.Get("X-Amzn-Waf-Action") != ""
	switch status := response.StatusCode; {
	case challenged || status == http.StatusForbidden || status == http.StatusTooManyRequests:
		return reply, fmt.Errorf("%s %w (HTTP %d), as it does for some VPNs. This is not an empty result. "+
			"Try later, or use another source.", site.Name, ErrBlocked, status)
	case status != http.StatusOK:
		return reply, &StatusError{site.Name, status}
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply, fmt.Errorf("The reply of %s broke off (%w). Try again.", site.Name, err)
	}
	if DecodeReply(body, &reply) != nil {
		return reply, fmt.Errorf(
			"%s sent something other than its usual data, perhaps a proxy's or a maintenance page. Try again later.",
			site.Name)
	}
	return reply, nil
}
