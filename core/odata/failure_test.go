package odata_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"syrup/core/odata"
)

func TestFailureFormats(t *testing.T) {
	for body, expected := range map[string]string{
		`{"error":{"code":"A/1","message":"Bad.","details":[{"message":"Bad"},{"message":"Why"}]}}`: `SAP answered 400 A/1: "Bad; Why".`,
		`{"error":{"code":7,"message":{"value":"Bad"},"innererror":"none"}}`:                        `SAP answered 400 Bad Request: "Bad".`,
		`<?xml version="1.0"?><error><code>A/1</code><message>a &lt; b</message></error>`:           `SAP answered 400 A/1: "a < b".`,
		`{"fault":{"faultstring":"Quota exceeded"}}`:                                                `SAP answered 400 Bad Request: "Quota exceeded".`,
		"no such\nroute":  `SAP answered 400 Bad Request: "no such route".`,
		`{"error":{"mess`: `SAP answered 400 Bad Request.`,
	} {
		if got := odata.ReadFailure(400, []byte(body)).Cause(); got != expected {
			t.Errorf("%s: %s", body, got)
		}
	}
}

func TestFailureIsAlwaysOneShortLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 50).Draw(t, "times"))
		wrapped, _ := json.Marshal(map[string]map[string]string{"error": {"code": text, "message": text}})
		for _, body := range [][]byte{[]byte(text), wrapped} {
			line := odata.ReadFailure(500, body).Error()
			if len(line) > 400 || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Fatalf("got %q", line)
			}
		}
	})
}
