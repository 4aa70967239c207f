package demo

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"unicode"
)

// The format of these files is described in docs/demo.md.
//
//go:embed models/*.txt
var models embed.FS

// declaration is a service's model in our compact form.
type declaration struct {
	namespace string
	v4, apply bool
	blocks    []*block
}

// entry is a name and the words after it: flags, and settings written name=value.
type entry struct {
	name  string
	words []string
}

func (e entry) hasFlag(flag string) bool { return slices.Contains(e.words, flag) }

func (e entry) getSetting(name string) string {
	for _, word := range e.words {
		if value, found := strings.CutPrefix(word, name+"="); found {
			return value
		}
	}
	return ""
}

// block is a set, type, complex or enum line with the members under it.
type block struct {
	entry
	keyword, typeName string
	fields            []field
	navigations       []entry
}

type field struct {
	entry
	key   bool
	label string
}

// declared returns the source of a service whose model is embedded.
func declared(path, title, modelName string, rows map[string]func() []Row) source {
	return source{path: path, title: title, rows: rows, describe: func() Service {
		text, err := models.ReadFile("models/" + modelName + ".txt")
		if err != nil {
			panic(err) // the names are constants, and tests load them all
		}
		return Service{Path: path, Title: title, Metadata: RenderMetadata(string(text))}
	}}
}

// RenderMetadata returns the $metadata document of a model in the format of
// the files in models. It panics if the model is malformed.
func RenderMetadata(model string) []byte { return parseDeclaration(model).edmx() }

func parseDeclaration(text string) *declaration {
	d := &declaration{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case line[0] == ' ':
			for member := range strings.SplitSeq(line, ";") {
				d.blocks[len(d.blocks)-1].add(member)
			}
		case words[0] == "service":
			d.namespace, d.v4, d.apply = words[1], slices.Contains(words, "v4"), slices.Contains(words, "apply")
		default:
			b := &block{keyword: words[0], entry: entry{words[1], words[2:]}, typeName: words[1]}
			if b.keyword == "set" && d.v4 {
				b.typeName = cmp.Or(b.getSetting("type"), b.name+"_Type")
			} else if b.keyword == "set" {
				b.typeName = cmp.Or(b.getSetting("type"), b.name+"Type")
			}
			d.blocks = append(d.blocks, b)
		}
	}
	return d
}

func (b *block) add(member string) {
	member, label, _ := strings.Cut(member, `"`)
	words := strings.Fields(member)
	if name, isNavigation := strings.CutPrefix(words[0], ">"); isNavigation {
		b.navigations = append(b.navigations, entry{name, words[1:]})
		return
	}
	name, key := strings.CutPrefix(words[0], "*")
	b.fields = append(b.fields, field{entry{name, words[1:]}, key,
		cmp.Or(strings.Trim(label, "\" \r\n"), splitIntoWords(name))})
}

func (d *declaration) findBlock(name string) *block {
	return d.blocks[slices.IndexFunc(d.blocks, func(b *block) bool { return b.name == name })]
}

// splitIntoWords makes a label of a name: SDDocumentReason becomes SD Document Reason.
func splitIntoWords(name string) string {
	var label strings.Builder
	for i, r := range name {
		if i > 0 && !unicode.IsLower(r) {
			previous := rune(name[i-1])
			wordFollows := unicode.IsUpper(r) && i+1 < len(name) && unicode.IsLower(rune(name[i+1]))
			if unicode.IsLower(previous) || wordFollows {
				label.WriteByte(' ')
			}
		}
		label.WriteRune(r)
	}
	return label.String()
}

// facets is a field's type as EDMX spells it.
type facets struct {
	edmType, maxLength, precision, scale string
	// format is the V2 display format.
	format string
}

func (d *declaration) getFacets(f field) facets {
	spec := f.words[0]
	if named, found := strings.CutPrefix(spec, ":"); found {
		return facets{edmType: d.namespace + "." + named}
	}
	if precision, scale, found := strings.Cut(spec, "."); found {
		return facets{edmType: "Edm.Decimal", precision: precision, scale: scale}
	}
	switch {
	case spec == "Date" && !d.v4:
		return facets{edmType: "Edm.DateTime", precision: "0", format: "Date"}
	case spec == "Time" && d.v4:
		return facets{edmType: "Edm.TimeOfDay"}
	case spec == "DateTimeOffset":
		return facets{edmType: "Edm.DateTimeOffset", precision: "7"}
	case unicode.IsLetter(rune(spec[0])):
		return facets{edmType: "Edm." + spec}
	}
	length := strings.TrimRight(spec, "UN")
	return facets{edmType: "Edm.String", maxLength: length,
		format: map[string]string{"U": "UpperCase", "N": "NonNegative"}[spec[len(length):]]}
}

// getSemantics tells currencies and units by their use as another field's unit.
func (b *block) getSemantics(f field) string {
	switch {
	case strings.HasSuffix(f.name, "Currency") && f.getSetting("unit") == "":
		return "currency-code"
	case slices.ContainsFunc(b.fields, func(other field) bool { return other.getSetting("unit") == f.name }):
		return "unit-of-measure"
	}
	return ""
}

// parseJoinedFields returns the pairs of a navigation's on=From:To,From:To setting.
func parseJoinedFields(nav entry) (from, to []string) {
	for pair := range strings.SplitSeq(nav.getSetting("on"), ",") {
		if source, target, _ := strings.Cut(pair, ":"); source != "" {
			from, to = append(from, source), append(to, cmp.Or(target, source))
		}
	}
	return from, to
}
