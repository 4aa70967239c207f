package demo

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"html"
	"net/http"
)

// gatewayError is an error as Gateway reports it.
type gatewayError struct {
	status        int
	code, message string
}

func (f *gatewayError) Error() string { return f.message }

func badRequest(format string, arguments ...any) error {
	return &gatewayError{http.StatusBadRequest, "/IWCOR/CX_OD_BAD_REQUEST", fmt.Sprintf(format, arguments...)}
}

func notImplemented(format string, arguments ...any) error {
	return &gatewayError{http.StatusNotImplemented, "/IWBEP/CM_V4S_RUN/000", fmt.Sprintf(format, arguments...)}
}

func unknownProperty(name string, t *entityType) error {
	return badRequest("Property '%s' not found in type '%s'", name, t.name)
}

func notCountable(set *entitySet) error {
	return badRequest("Entity set '%s' cannot be counted", set.name)
}

func segmentNotFound(name string) error {
	return &gatewayError{http.StatusNotFound, "/IWBEP/CM_MGW_RT/020",
		fmt.Sprintf("Resource not found for the segment '%s'", name)}
}

func notAcceptable(mediaType string) error {
	return &gatewayError{http.StatusNotAcceptable, "/IWCOR/CX_OD_NOT_ACCEPTABLE",
		"This resource is available only as " + mediaType}
}

const (
	transactionID = "D3A0000000000000E000000000000001"
	resolution    = `"transactionid":"` + transactionID + `","timestamp":"","Error_Resolution":{"SAP_Transaction":` +
		`"Look up the transaction ID in /IWFND/ERROR_LOG","SAP_Note":"See SAP Note 1797736"}`
)

func (x *exchange) sendError(err error) {
	f, isFault := errors.AsType[*gatewayError](err)
	if !isFault {
		f = &gatewayError{http.StatusInternalServerError, "/IWBEP/CM_MGW_RT/032", err.Error()}
	}
	message, _ := jsontext.AppendQuote(nil, f.message) // invalid UTF-8 is replaced
	switch {
	case x.v4:
		x.send(f.status, jsonType, fmt.Sprintf(
			`{"error":{"code":%q,"message":%s,"@SAP__common.ExceptionCategory":"Client_Error","innererror":{%s}}}`,
			f.code, message, resolution))
	case x.acceptsJSON():
		x.send(f.status, jsonType, fmt.Sprintf(
			`{"error":{"code":%[1]q,"message":{"lang":"en","value":%[2]s},"innererror":{%[3]s,"errordetails":`+
				`[{"code":%[1]q,"message":%[2]s,"propertyref":"","severity":"error","target":""}]}}}`,
			f.code, message, resolution))
	default:
		x.send(f.status, xmlType, fmt.Sprintf(
			xmlHeader+`<error xmlns="%s"><code>%s</code><message xml:lang="en">%s</message>`+
				`<innererror><transactionid>%s</transactionid><errordetails/></innererror></error>`,
			v2MetadataNamespace, f.code, html.EscapeString(f.message), transactionID))
	}
}

func (x *exchange) sendPage(status int, title, text string) {
	x.send(status, "text/html; charset=utf-8", fmt.Sprintf(
		`<!DOCTYPE html><html><head><title>%[1]s</title></head><body><h1>%[2]d %[1]s</h1><p>%[3]s</p></body></html>`,
		title, status, text))
}
