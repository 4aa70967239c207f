package clients

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlSyntax edits the library's node tree, and writes back only the lines of Syrup's entry:
// encoding the whole tree would change the indentation and the blank lines of the file.
type yamlSyntax struct{}

func (yamlSyntax) decode(text string) (table, error) {
	var root table
	err := yaml.Unmarshal([]byte(text), &root)
	if _, quotesValues := errors.AsType[*yaml.TypeError](err); quotesValues {
		return nil, errors.New("it must be a mapping in which no key is repeated")
	}
	return root, err
}

func (yamlSyntax) setMember(text string, path []string, value jsontext.Value) (string, error) {
	// JSON is YAML in flow style.
	var parsed yaml.Node
	if err := yaml.Unmarshal(value, &parsed); err != nil {
		return "", err
	}
	return editYAML(text, path, func(node *yaml.Node) {
		for _, name := range path {
			if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
				*node = yaml.Node{Kind: yaml.MappingNode}
			}
			if findKey(node, name) < 0 {
				node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &yaml.Node{})
			}
			node = node.Content[findKey(node, name)+1]
		}
		comment := node.LineComment
		*node = *parsed.Content[0]
		node.LineComment = comment
	})
}

func (yamlSyntax) removeMember(text string, path []string) (string, error) {
	return editYAML(text, path, func(root *yaml.Node) {
		parent := findNode(root, path[:len(path)-1])
		if index := findKey(parent, path[len(path)-1]); index >= 0 {
			parent.Content = slices.Delete(parent.Content, index, index+2)
		}
	})
}

// findKey returns the index of a key in mapping.Content, or -1.
func findKey(mapping *yaml.Node, name string) int {
	for index := 0; mapping.Kind == yaml.MappingNode && index < len(mapping.Content); index += 2 {
		if mapping.Content[index].Value == name {
			return index
		}
	}
	return -1
}

// findNode returns an empty node for a path that does not exist.
func findNode(node *yaml.Node, path []string) *yaml.Node {
	for _, name := range path {
		index := findKey(node, name)
		if index < 0 {
			return &yaml.Node{}
		}
		node = node.Content[index+1]
	}
	return node
}

func isBlockMapping(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0
}

// editYAML applies change to the tree, and replaces the lines of the entry at path[:2].
// Where the servers are not a block mapping, before or after, it replaces their lines instead.
func editYAML(text string, path []string, change func(root *yaml.Node)) (string, error) {
	var before, after yaml.Node
	if err := errors.Join(yaml.Unmarshal([]byte(text), &before), yaml.Unmarshal([]byte(text), &after)); err != nil {
		return "", err
	}
	oldParent, newParent := &yaml.Node{}, &yaml.Node{}
	if len(before.Content) > 0 {
		oldParent, newParent = before.Content[0], after.Content[0]
	}
	change(newParent)
	name := path[0]
	if isBlockMapping(findNode(oldParent, path[:1])) && isBlockMapping(findNode(newParent, path[:1])) {
		oldParent, newParent, name = findNode(oldParent, path[:1]), findNode(newParent, path[:1]), path[1]
	}
	lines := slices.Collect(strings.Lines(text))
	start, end, indent := findMemberLines(lines, oldParent, name)
	member, err := formatMember(newParent, name, indent, strings.Join(lines[start:end], ""))
	return strings.Join(lines[:start], "") + member + strings.Join(lines[end:], ""), err
}

// findMemberLines returns the lines of a member without the comments around it, or an empty range at the mapping's end.
func findMemberLines(lines []string, mapping *yaml.Node, name string) (start, end, indent int) {
	switch {
	case mapping.Kind == yaml.MappingNode && !isBlockMapping(mapping):
		// A file in flow style is replaced from its first brace on.
		return mapping.Line - 1, len(lines), 0
	case mapping.Kind != yaml.MappingNode:
		return len(lines), len(lines), 0
	}
	index := findKey(mapping, name)
	key := mapping.Content[len(mapping.Content)-2]
	if index >= 0 {
		key = mapping.Content[index]
	}
	start, end, indent = key.Line-1, min(key.Line, len(lines)), key.Column-1
	for number := end; number < len(lines); number++ {
		content := strings.TrimLeft(lines[number], " ")
		lineIndent := len(lines[number]) - len(content)
		if isBlankOrComment(content) {
			continue
		}
		// The items of a sequence may stand as far left as their key.
		if lineIndent < indent || lineIndent == indent && !strings.HasPrefix(content, "- ") {
			break
		}
		end = number + 1
	}
	if index < 0 {
		return end, end, indent
	}
	return min(start, end), end, indent
}

// formatMember returns the lines that replace oldText.
func formatMember(mapping *yaml.Node, name string, indent int, oldText string) (string, error) {
	index := findKey(mapping, name)
	if index < 0 {
		return "", nil
	}
	member := &yaml.Node{Kind: yaml.MappingNode, Content: mapping.Content[index : index+2]}
	dropOutsideComments(member, oldText)
	var encoded, indented strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(member), encoder.Close()); err != nil {
		return "", err
	}
	for line := range strings.Lines(encoded.String()) {
		fmt.Fprintf(&indented, "%*s%s", indent, "", line)
	}
	return indented.String(), nil
}

// dropOutsideComments removes the comments that the library attaches to node although they stay in the text around it.
func dropOutsideComments(node *yaml.Node, oldText string) {
	for _, comment := range []*string{&node.HeadComment, &node.FootComment} {
		isOutside := func(line string) bool { return !strings.Contains(oldText, line+"\n") }
		*comment = strings.Join(slices.DeleteFunc(strings.Split(strings.TrimSpace(*comment), "\n"), isOutside), "\n")
	}
	for _, child := range node.Content {
		dropOutsideComments(child, oldText)
	}
}
