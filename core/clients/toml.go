package clients

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// tomlSyntax replaces whole statements, since no TOML library writes a file back with its comments.
type tomlSyntax struct{}

// tomlStatement is a table header, a key with its value, or a line with neither.
type tomlStatement struct {
	text string
	// tablePath is that of the header at or before the statement.
	tablePath []string
	// path is nil for a blank line or a comment.
	path     []string
	isHeader bool
}

func (tomlSyntax) decode(text string) (table, error) {
	root := table{}
	_, err := toml.Decode(text, &root)
	if invalid, found := errors.AsType[toml.ParseError](err); found {
		return nil, fmt.Errorf(
			`line %d is not valid TOML; in double quotes, write \\ for each backslash`,
			invalid.Position.Line,
		)
	}
	return root, err
}

// splitStatements splits valid TOML. A statement is the shortest run of lines that the library accepts alone.
func splitStatements(text string) (statements []tomlStatement) {
	var pending string
	var tablePath []string
	for line := range strings.Lines(text) {
		pending += line
		metadata, err := toml.Decode(pending, new(table))
		if err != nil {
			continue
		}
		statement := tomlStatement{text: pending, isHeader: strings.HasPrefix(strings.TrimSpace(pending), "[")}
		if keys := metadata.Keys(); len(keys) > 0 {
			// The keys within an inline table are longer than the statement's own.
			key := slices.MinFunc(keys, func(a, b toml.Key) int { return len(a) - len(b) })
			if statement.isHeader {
				tablePath, key = key, nil
			}
			statement.path = slices.Concat(tablePath, key)
		}
		statement.tablePath, pending = tablePath, ""
		statements = append(statements, statement)
	}
	return statements
}

func joinStatements(statements []tomlStatement) string {
	var text strings.Builder
	for _, statement := range statements {
		text.WriteString(statement.text)
	}
	return text.String()
}

func hasPathPrefix(path, prefix []string) bool {
	return prefix != nil && len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// getComment returns the comment at the end of the statement, with the space before it.
func (s tomlStatement) getComment() string {
	lastLine := strings.LastIndex(strings.TrimSuffix(s.text, "\n"), "\n") + 1
	for index := lastLine; index < len(s.text); index++ {
		if s.text[index] != '#' {
			continue
		}
		if _, err := toml.Decode(s.text[:index], new(table)); err == nil {
			return strings.TrimSuffix(s.text[len(strings.TrimRight(s.text[:index], " \t")):], "\n")
		}
	}
	return ""
}

// formatAssignments writes value under key, and an object as one dotted key a member.
// JSON's strings, numbers, booleans and arrays of them are valid TOML.
func formatAssignments(key toml.Key, value jsontext.Value) string {
	var members map[string]jsontext.Value
	if value.Kind() != '{' || json.Unmarshal(value, &members) != nil || len(members) == 0 {
		return fmt.Sprintf("%s = %s\n", key, string(value))
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(members)) {
		text.WriteString(formatAssignments(append(slices.Clip(key), name), members[name]))
	}
	return text.String()
}

// replaceValue rewrites the statement with another value, and keeps its indentation and comment.
func (s *tomlStatement) replaceValue(value jsontext.Value) {
	indent := s.text[:len(s.text)-len(strings.TrimLeft(s.text, " \t"))]
	assignments := formatAssignments(s.path[len(s.tablePath):], value)
	if string(value) == "{}" {
		assignments = "\n"
	}
	s.text = indent + strings.TrimSuffix(assignments, "\n") + s.getComment() + "\n"
}

// splitEditable splits text after rewriting an inline table above path as dotted keys, which can be edited one by one.
func (syntax tomlSyntax) splitEditable(text string, path []string) ([]tomlStatement, error) {
	root, err := syntax.decode(text)
	statements := splitStatements(text)
	for index, statement := range statements {
		if !statement.isHeader && len(statement.path) < len(path) && hasPathPrefix(path, statement.path) {
			statements[index].replaceValue(lookUpValue(root, statement.path))
			return splitStatements(joinStatements(statements)), err
		}
	}
	return statements, err
}

func (syntax tomlSyntax) setMember(text string, path []string, value jsontext.Value) (string, error) {
	statements, err := syntax.splitEditable(text, path)
	// anchor is the last statement of the entry in the deepest table that can hold path.
	anchor := -1
	for index, statement := range statements {
		if !statement.isHeader && slices.Equal(statement.path, path) {
			statements[index].replaceValue(value)
			return joinStatements(statements), err
		}
		canHold := len(statement.tablePath) == 0 || hasPathPrefix(path, statement.tablePath)
		isDeeper := anchor < 0 || len(statement.tablePath) >= len(statements[anchor].tablePath)
		if hasPathPrefix(statement.path, path[:2]) && canHold && isDeeper {
			anchor = index
		}
	}
	if anchor >= 0 {
		statements[anchor].text += formatAssignments(path[len(statements[anchor].tablePath):], value)
		return joinStatements(statements), err
	}
	if text = joinStatements(statements); text != "" {
		text += "\n"
	}
	return fmt.Sprintf("%s[%s]\n%s", text, toml.Key(path[:2]), formatAssignments(path[2:], value)), err
}

func (syntax tomlSyntax) removeMember(text string, path []string) (string, error) {
	statements, err := syntax.splitEditable(text, path)
	for index, statement := range statements {
		if !hasPathPrefix(statement.path, path) {
			continue
		}
		statements[index].text = ""
		if statement.isHeader && index > 0 && statements[index-1].text == "\n" {
			statements[index-1].text = ""
		}
	}
	return joinStatements(statements), err
}
