// Package queryerr defines the typed error of the query engine.
package queryerr

import (
	"errors"
	"fmt"
	"strings"
)

// Code classifies an Error, so that no caller has to parse its text.
type Code string

// The codes. The first group is the caller's to fix, the second the user's or the SAP administrator's.
const (
	Syntax        Code = "syntax"
	UnknownEntity Code = "unknown_entity"
	UnknownField  Code = "unknown_field"
	InvalidValue  Code = "invalid_value"
	AmbiguousName Code = "ambiguous_name"
	MissingFilter Code = "missing_filter"
	Unsupported   Code = "unsupported"
	RowLimit      Code = "row_limit"

	ServiceUnavailable Code = "service_unavailable"
	ServiceFault       Code = "service_fault"
	ConcurrentChange   Code = "concurrent_change"
	MissingRate        Code = "missing_rate"
	InvalidGlossary    Code = "invalid_glossary"
	Internal           Code = "internal"
)

// Error says what is wrong and how to fix it. Together, Cause and Fix stay within 120 tokens.
type Error struct {
	Code  Code
	Cause string
	Fix   string
	// Err is the underlying error, if any. Its text is not part of the message.
	Err error
}

// New returns an Error with a formatted cause.
func New(code Code, format string, arguments ...any) *Error {
	return &Error{Code: code, Cause: fmt.Sprintf(format, arguments...)}
}

// WithFix sets the formatted fix and returns the receiver.
func (e *Error) WithFix(format string, arguments ...any) *Error {
	e.Fix = fmt.Sprintf(format, arguments...)
	return e
}

// Wrap sets the underlying error and returns the receiver.
func (e *Error) Wrap(err error) *Error {
	e.Err = err
	return e
}

func (e *Error) Error() string { return strings.TrimSpace(e.Cause + " " + e.Fix) }

func (e *Error) Unwrap() error { return e.Err }

// HasCode reports whether err is, or wraps, an Error with code.
func HasCode(err error, code Code) bool {
	typed, isTyped := errors.AsType[*Error](err)
	return isTyped && typed.Code == code
}

// AddPrefix returns err with "prefix: " before its text. It returns nil for nil.
func AddPrefix(prefix string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", prefix, err)
}
