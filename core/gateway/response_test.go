package gateway

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"syrup/core/tokens"
)

func FuzzErrorBody(f *testing.F) {
	const secret = `S3cr<t/pw`
	for _, seed := range []string{
		`{"error":{"code":"/IWFND/MED/170","message":{"value":"No service"},"innererror":{"errordetails":[{"message":"S3cr<t\/pw"}]}}}`,
		`{"fault":{"faultstring":"S3cr\u003ct/pw is wrong"}}`,
		`<error><code>A/1</code><message>S3cr&lt;t&#47;pw</message></error>`,
		"<html><meta charset=latin1><script>x</script><p>Gr\xfc\xdfe UCON</p>© SAP", `<html><input type="password">`,
		`{"error":{"code":"` + strings.Repeat("1a", 30) + `","message":"` + strings.Repeat("1-", 200) + `"}}`,
	} {
		f.Add(uint8(3), "text/html", []byte(seed))
	}
	statuses := []int{200, 400, 401, 403, 404, 429, 500, 501, 503, 599}
	f.Fuzz(func(t *testing.T, pick uint8, contentType string, body []byte) {
		status := statuses[int(pick)%len(statuses)]
		response := &http.Response{
			StatusCode: status,
			Header:     http.Header{"Content-Type": {contentType}},
			Body:       io.NopCloser(bytes.NewReader(body)),
		}
		err := checkResponse(response, &url.URL{Path: "/sap/x"}, secret).err
		if err == nil {
			if passed, _ := io.ReadAll(response.Body); status != http.StatusOK || !bytes.Equal(passed, body) {
				t.Fatalf("%d passed, with the body %q", status, passed)
			}
			return
		}
		line := err.Error()
		if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, secret) ||
			!tokens.Fits(line, 120) {
			t.Fatalf("not one short line without the secret: %q", line)
		}
	})
}
