package odata

import (
	"bytes"
	"cmp"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// The limits keep a failure with its fix within 120 tokens.
const (
	maxFailureMessage = 200
	maxFailureCode    = 40
)

// Failure is an answer of SAP's that holds no data. A refused logon, in whatever form, has Status 401.
type Failure struct {
	Status int
	// Code is SAP's message class and number, such as /IWFND/MED/170.
	Code string
	// Message is SAP's message with its distinct details, as one short line.
	Message string
	// Fix replaces the advice that Status and Code imply.
	Fix string
}

func (f *Failure) Error() string { return strings.TrimSpace(f.Cause() + " " + f.Advice()) }

// Cause says what happened. SAP's words are quoted, so that they cannot pose as Syrup's.
func (f *Failure) Cause() string {
	if f.Status == http.StatusUnauthorized {
		return cmp.Or(f.Message, "SAP refused the logon.")
	}
	cause := strings.TrimSpace(fmt.Sprintf("SAP answered %d %s", f.Status, cmp.Or(f.Code, http.StatusText(f.Status))))
	if f.Message == "" {
		return cause + "."
	}
	return fmt.Sprintf(`%s: "%s".`, cause, strings.ReplaceAll(strings.TrimSuffix(f.Message, "."), `"`, "'"))
}

// Advice says what would mend it.
func (f *Failure) Advice() string {
	switch {
	case f.Fix != "":
		return f.Fix
	case f.Code == "/IWFND/MED/170":
		return "The service is not activated, or its name is wrong; the logon is fine. An administrator activates it in /IWFND/MAINT_SERVICE."
	case f.Code == "/IWBEP/CM_MGW_RT/021" || f.Status == http.StatusNotImplemented:
		return "The service cannot be read this way. Read the set by key or through its parent."
	case f.Status == http.StatusUnauthorized:
		return "The user must check the credentials."
	case f.Status == http.StatusForbidden && strings.Contains(f.Message, "UCON"):
		return "An administrator must allow the service: in a communication arrangement, or in UCONCOCKPIT."
	case f.Status == http.StatusForbidden && strings.Contains(f.Message, "cannot be reached"):
		return "An administrator must activate the service's node in SICF."
	case f.Status == http.StatusForbidden:
		return "The SAP user lacks an authorization; an administrator finds which in SU53 or /IWFND/ERROR_LOG."
	case f.Status == http.StatusNotFound && f.Code == "":
		return "Check the path, and that the address is that of SAP Gateway."
	case f.Status == http.StatusNotFound:
		return "Check the name and the key."
	case f.Status == http.StatusProxyAuthRequired:
		return "The user must save the proxy's user and password with the system."
	case f.Status == http.StatusTooManyRequests,
		f.Status == http.StatusBadGateway,
		f.Status == http.StatusServiceUnavailable:
		return "The system is busy or down. Try again later."
	case f.Status == http.StatusGatewayTimeout:
		return "SAP took too long. Ask for less, with a narrower filter."
	case f.Status >= http.StatusInternalServerError, f.Status == http.StatusOK:
		return "Try a simpler request; an administrator finds the cause in /IWFND/ERROR_LOG."
	default:
		return "Correct the request as SAP's message says."
	}
}

// ReadFailure reads the start of an error body, in UTF-8: V2 or V4, JSON or XML, a web page or plain text.
func ReadFailure(status int, body []byte) *Failure {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	var wire wireError
	var lines []string
	switch {
	case bytes.HasPrefix(body, []byte("{")):
		// A member of an unexpected type leaves the others readable.
		_ = json.Unmarshal(body, &wire, jsonv1.ReportErrorsWithLegacySemantics(true), jsontext.AllowDuplicateNames(true))
		wire = *cmp.Or(wire.Error, &wire)
		lines = wire.lines()
	case xml.Unmarshal(body, &wire) == nil:
		lines = wire.lines()
	default:
		lines = visibleLines(body)
	}
	var distinct []string
	for _, line := range lines {
		line = strings.TrimRight(
			strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "),
			".",
		)
		repeats := func(earlier string) bool { return strings.Contains(earlier, line) }
		if line != "" && line != fmt.Sprint(status, " ", http.StatusText(status)) && len(distinct) < 5 &&
			!slices.ContainsFunc(distinct, repeats) {
			distinct = append(distinct, line)
		}
	}
	code := strings.Map(func(r rune) rune {
		if r >= unicode.MaxASCII || r <= ' ' {
			return -1
		}
		return r
	}, wire.Code)
	return &Failure{
		Status:  status,
		Code:    clipFailure(code, maxFailureCode),
		Message: clipFailure(strings.Join(distinct, "; "), maxFailureMessage),
	}
}

type wireError struct {
	XMLName xml.Name     `json:"-" xml:"error"`
	Error   *wireError   `json:"error"`
	Code    string       `json:"code" xml:"code"`
	Message wireMessage  `json:"message" xml:"message"`
	Details []wireDetail `json:"details" xml:"details>detail"`
	Inner   struct {
		Details []wireDetail `json:"errordetails" xml:"errordetails>errordetail"`
	} `json:"innererror" xml:"innererror"`
	// Fault comes from SAP API Management, which fronts the sandbox.
	Fault struct {
		Text string `json:"faultstring"`
	} `json:"fault" xml:"-"`
}

type wireDetail struct {
	Code    string      `json:"code" xml:"code"`
	Message wireMessage `json:"message" xml:"message"`
}

// wireMessage is a string in V4, and an object with a language in V2.
type wireMessage string

func (m *wireMessage) UnmarshalJSON(data []byte) error {
	var message struct {
		Value string `json:"value"`
	}
	if json.Unmarshal(data, &message) != nil {
		_ = json.Unmarshal(data, &message.Value)
	}
	*m = wireMessage(message.Value)
	return nil
}

func (w wireError) lines() []string {
	lines := []string{string(w.Message), w.Fault.Text}
	for _, detail := range slices.Concat(w.Details, w.Inner.Details) {
		// Whole application logs arrive as one detail.
		if !strings.HasPrefix(string(detail.Message), "<![CDATA[") {
			lines = append(lines, string(detail.Message))
		}
	}
	return lines
}

// visibleLines returns a page's text up to the footer of SAP's error pages.
func visibleLines(page []byte) (lines []string) {
	tokenizer := html.NewTokenizer(bytes.NewReader(page))
	hidden := false
	for kind := tokenizer.Next(); kind != html.ErrorToken; kind = tokenizer.Next() {
		token := tokenizer.Token()
		switch {
		case kind != html.TextToken:
			hidden = kind == html.StartTagToken && (token.Data == "script" || token.Data == "style" || token.Data == "noscript")
		case strings.Contains(token.Data, "Server time:") || strings.Contains(token.Data, "©"):
			return lines
		case !hidden:
			lines = append(lines, token.Data)
		}
	}
	return lines
}

func clipFailure(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
