package gateway_test

import (
	"net/url"
	"path"
	"strings"
	"testing"
	"unicode"

	"syrup/core/gateway"
)

// Whatever passes the guard stays on the host and inside the service that it names, even if a proxy decodes it once more.
func FuzzEndpoint(f *testing.F) {
	for _, text := range []string{
		"/sap/opu/odata/sap/S;v=2/Set('a/b')/Nav?$filter=A+eq+'x&y'&top=1", "S/Set(A='%2F',B=1)/$count", "/sap/opu/odata4/sap/g/srvd/sap/s/0001/$metadata",
		"/x/y.svc/Set", "S/Set('%252e%252e%252f')", "//host/S", `/\host`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		endpoint, err := gateway.ParseEndpoint(text, nil)
		if err != nil {
			return
		}
		address, err := url.Parse(
			"https://sap.example" + (&url.URL{Path: endpoint.Root}).EscapedPath() + "/" + endpoint.Path() + "?" + endpoint.Query(),
		)
		if err != nil || address.Host != "sap.example" || address.Fragment != "" ||
			strings.ContainsFunc(address.Path, unicode.IsControl) {
			t.Fatalf("%v, %v", address, err)
		}
		if cleaned := path.Clean(address.Path) + "/"; !strings.HasPrefix(cleaned, endpoint.Root+"/") {
			t.Errorf("%s leaves %s", cleaned, endpoint.Root)
		}
		if lower := strings.ToLower(
			endpoint.Root,
		); strings.HasPrefix(lower, "/sap/") &&
			!strings.HasPrefix(lower, "/sap/opu/odata") {
			t.Errorf("%s is no OData service", endpoint.Root)
		}
		for name := range address.Query() {
			if !strings.HasPrefix(name, "$") && name != "search" {
				t.Errorf("the option %q is sent", name)
			}
		}
	})
}
