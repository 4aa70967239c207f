package tools

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"syrup/core/settings"
	"syrup/core/tokens"
)

const maxArgumentBytes = 16 << 10

// Args are a call's arguments as text, under their declared names. Absent ones have no entry.
type Args map[string]string

// clientArguments are added to a call by Gemini CLI and by n8n, after the model has written it.
var clientArguments = []string{"wait_for_previous", "toolCallId", "sessionId", "chatInput", "action", "tool"}

// ReadArgs checks a JSON object against the tool's parameters, and converts each unambiguous variant of an argument
// to its documented form.
func (t Tool) ReadArgs(object jsontext.Value) (Args, error) {
	members, err := parseArguments(object)
	if err != nil {
		return nil, fmt.Errorf("The arguments must be a JSON object. %s", t.formatUsage())
	}
	reader := &argumentReader{tool: t, args: Args{}}
	for _, member := range members {
		if err := reader.readMember(member); err != nil {
			return nil, err
		}
	}
	if t.isQuery() {
		if err := reader.rewriteQuery(); err != nil {
			return nil, err
		}
	}
	if strings.Contains(reader.args["endpoint"], "/SERVICE/") {
		return nil, errors.New(
			`SERVICE is a placeholder. To read by name, call query-sap, as in entity="sales orders" filter="id = 42".`)
	}
	for _, param := range t.Params {
		if param.Required && reader.args[param.Name] == "" {
			return nil, fmt.Errorf("%s is required. %s", param.Name, t.formatUsage())
		}
	}
	return reader.args, nil
}

// argumentReader collects the arguments of one call.
type argumentReader struct {
	tool Tool
	args Args
	// undeclared are the arguments of a query tool that match no parameter.
	undeclared []jsonMember
}

func (r *argumentReader) readMember(member jsonMember) error {
	param, isDeclared := r.tool.findParam(member.name)
	switch {
	case !isDeclared && isClientArgument(member):
		return nil
	case member.value.size > maxArgumentBytes:
		return fmt.Errorf("%s is longer than %d KB. Shorten it.", shown(member.name), maxArgumentBytes>>10)
	}
	value := member.value.normalize(slices.Contains(r.tool.Sources, settings.SourceData))
	switch {
	case value.isEmpty():
		return nil
	case !isDeclared && r.tool.isQuery():
		r.undeclared = append(r.undeclared, jsonMember{member.name, value})
		return nil
	case !isDeclared:
		return fmt.Errorf("Unknown argument %s. %s", shown(member.name), r.tool.formatUsage())
	}
	format, isStructured := structuredFormats[param.Name]
	if !isStructured || !r.tool.isQuery() {
		format = formatList
	}
	text, err := format(value)
	if err != nil {
		return fmt.Errorf("%s %w.", param.Name, err)
	}
	if r.tool.isQuery() && isPlaceholder(param.Name, text) {
		return nil
	}
	if value.containsObject() {
		r.markRewritten(param.Name)
	}
	return r.setArgument(param.Name, text)
}

func isClientArgument(member jsonMember) bool {
	// A model that asks for a change must not get rows, which it would report as success.
	asksForChange := hasName(member.name, "action") && isWriteVerb(member.value.text)
	return hasName(member.name, clientArguments...) && !asksForChange
}

func (r *argumentReader) setArgument(name, text string) error {
	if earlier, isSet := r.args[name]; isSet && earlier != text && text != "" {
		return fmt.Errorf("%s is given twice, with different values. Give it once.", name)
	}
	if text != "" {
		r.args[name] = text
	}
	return nil
}

func (t Tool) findParam(name string) (Param, bool) {
	for _, param := range t.Params {
		if hasName(name, param.Name) || hasName(name, param.Aliases...) {
			return param, true
		}
	}
	return Param{}, false
}

func (t Tool) formatUsage() string {
	var names []string
	for _, param := range t.Params {
		if !param.Unlisted {
			names = append(names, param.Name)
		}
	}
	return t.Name + " takes: " + strings.Join(names, ", ") + "."
}

// Int returns an integer from minimum to maximum, or fallback if the argument is absent.
func (a Args) Int(name string, fallback, minimum, maximum int) (int, error) {
	text, isGiven := a[name]
	if !isGiven {
		return fallback, nil
	}
	if number, _, err := big.ParseFloat(text, 10, 64, big.ToZero); err == nil && number.IsInt() {
		integer, _ := number.Int64()
		if integer >= int64(minimum) && integer <= int64(maximum) {
			return int(integer), nil
		}
		// Clients that fill in every parameter send 0 for one that the model left out.
		if integer == 0 {
			return fallback, nil
		}
	}
	return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %s.", name, minimum, maximum, shown(text))
}

// Bool returns false if the argument is absent.
func (a Args) Bool(name string) (bool, error) {
	text, isGiven := a[name]
	if !isGiven {
		return false, nil
	}
	value, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, fmt.Errorf("%s must be true or false, not %s.", name, shown(text))
	}
	return value, nil
}

// shown quotes a caller's text for an error, short enough to leave room for the fix.
func shown(text string) string { return strconv.Quote(tokens.Clip(text, 40)) }
