package docs

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"syrup/core/knowledge"
	"syrup/core/web"
)

// sampleIndexFile lists a UI5 library's samples, and the control that each one shows.
const sampleIndexFile = "docuindex.json"

func isUI5Module(file string) bool {
	return strings.HasSuffix(file, ".js") && strings.Contains("/"+file, "/src/sap/") &&
		!strings.Contains(file, "/thirdparty/")
}

func isUI5Sample(file string) bool {
	extension := path.Ext(file)
	return strings.Contains(file, "/demokit/sample/") &&
		(extension == ".js" || extension == ".xml" || extension == ".html" || path.Base(file) == "manifest.json")
}

var jsDoc = sync.OnceValue(func() (patterns struct{ link, declaration *regexp.Regexp }) {
	patterns.link = regexp.MustCompile(`\{@link\s+([^\s}]+)[^}]*\}`)
	patterns.declaration = regexp.MustCompile(
		`^\s*(?:(?:var|let|const|function|static|async)\s+)*"?([\w$.]+)"?\s*([:=(])`)
	return patterns
})

// buildAPIPages makes a page, named as its class, of the public comments in each module.
func buildAPIPages(modules fileSource) fileSource {
	return func(yield func(file, error) bool) {
		for f, err := range modules {
			if err == nil && f.problem == nil {
				if f = buildAPIPage(f); f.text == nil {
					continue
				}
			}
			if !yield(f, err) {
				return
			}
		}
	}
}

func buildAPIPage(module file) file {
	_, within, _ := strings.Cut("/"+module.name, "/src/sap/")
	name := strings.TrimSuffix(strings.ReplaceAll("sap/"+strings.TrimSuffix(within, ".js"), "/", "."), ".library")
	var introduction, members strings.Builder
	route := name
	for _, rest := range strings.Split(string(module.text), "/**")[1:] {
		body, code, _ := strings.Cut(rest, "*/")
		c := parseComment(body)
		declared := jsDoc().declaration.FindStringSubmatch(code[:min(len(code), 200)])
		_, public := c.tags["public"]
		_, protected := c.tags["protected"]
		_, private := c.tags["private"]
		_, isClass := c.tags["class"]
		// Properties, aggregations and events carry no tag: they are as public as their class.
		isSetting := introduction.Len() > 0 && !private && declared != nil && declared[2] == ":" &&
			strings.HasPrefix(strings.TrimSpace(code[len(declared[0]):]), "{")
		alias := cmp.Or(c.tags["alias"], c.tags["name"])
		switch {
		case !public && !protected && !isSetting:
		case introduction.Len() == 0 && (isClass || members.Len() == 0 && alias != ""):
			introduction.WriteString(c.markdown())
			route = cmp.Or(alias, route)
		case isSetting:
			line, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
			fmt.Fprintf(&members, "## %s\n\n%s`%s`\n\n", declared[1], c.markdown(), strings.TrimRight(line, " ,{"))
		case alias != "" || declared != nil:
			if alias == "" {
				alias = declared[1]
			}
			fmt.Fprintf(&members, "## %s\n\n%s", alias[strings.LastIndexAny(alias, ".#")+1:], c.markdown())
		}
	}
	if introduction.Len()+members.Len() == 0 {
		return file{}
	}
	return file{
		name: name + ".md",
		text: fmt.Appendf(nil, "---\nslug: %q\n---\n# %s\n\n%s%s", "/"+route, name, &introduction, &members),
	}
}

// comment is a JSDoc comment.
type comment struct {
	// prose is HTML.
	prose string
	tags  map[string]string
	// facts are the tags that a reader needs, in their order.
	facts []string
}

func parseComment(body string) comment {
	var text strings.Builder
	for line := range strings.Lines(jsDoc().link.ReplaceAllString(body, "<code>$1</code>")) {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t"), "*")
		if trimmed := strings.TrimLeft(line, " \t"); strings.HasPrefix(trimmed, "@") {
			line = trimmed
		}
		text.WriteString(strings.TrimPrefix(line, " "))
	}
	parts := strings.Split("\n"+text.String(), "\n@")
	c := comment{prose: parts[0], tags: map[string]string{}}
	for _, part := range parts[1:] {
		tag, _, _ := strings.Cut(strings.Join(strings.Fields(part), " "), " ")
		value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(part), tag))
		c.tags[tag] = value
		switch tag {
		case "class", "classdesc":
			c.prose = value + "\n\n" + c.prose
		case "example":
			c.prose += "\n\n```js\n" + value + "\n```"
		case "param", "property", "returns", "return", "throws", "extends", "since", "deprecated", "experimental":
			c.facts = append(c.facts, "- "+tag+" "+strings.Join(strings.Fields(value), " "))
		}
	}
	return c
}

func (c comment) markdown() string {
	return joinParagraphs(strings.TrimSpace(c.prose), strings.Join(c.facts, "\n")) + "\n\n"
}

// buildAllSamplePages makes one page of the files of each sample that a library's index lists.
func buildAllSamplePages(source fileSource) fileSource {
	return func(yield func(file, error) bool) {
		var indexes []file
		code := map[string]file{}
		for f, err := range source {
			switch {
			case err != nil || f.problem != nil:
				if !yield(f, err) {
					return
				}
			case path.Base(f.name) == sampleIndexFile:
				indexes = append(indexes, f)
			default:
				code[f.name] = f
			}
		}
		names := slices.Sorted(maps.Keys(code))
		under := func(directory string) (found []file) {
			for at, _ := slices.BinarySearch(names, directory); at < len(names) && strings.HasPrefix(names[at], directory); at++ {
				found = append(found, file{name: strings.TrimPrefix(names[at], directory), text: code[names[at]].text})
			}
			return found
		}
		for _, index := range indexes {
			for _, f := range buildSamplePages(index, under) {
				if !yield(f, nil) {
					return
				}
			}
		}
	}
}

func buildSamplePages(index file, under func(directory string) []file) []file {
	var listed struct {
		Explored struct {
			Entities []jsontext.Value
			Samples  []struct{ ID, Name, Description string }
		}
	}
	if err := knowledge.DecodeReply(index.text, &listed); err != nil {
		return []file{{name: index.name, problem: err}}
	}
	entityOf := map[string]string{}
	for _, encoded := range slices.Backward(listed.Explored.Entities) {
		var entity struct {
			ID      string
			Samples []string
		}
		// An entity of another shape loses only its own samples.
		_ = knowledge.DecodeReply(encoded, &entity)
		for _, id := range entity.Samples {
			entityOf[id] = entity.ID
		}
	}
	var pages []file
	for _, sample := range listed.Explored.Samples {
		_, directory, _ := strings.Cut(sample.ID, ".sample.")
		code := under(path.Join(path.Dir(index.name), "sample", strings.ReplaceAll(directory, ".", "/")) + "/")
		entity := entityOf[sample.ID]
		if entity == "" || directory == "" || code == nil {
			continue
		}
		var text bytes.Buffer
		fmt.Fprintf(&text, "---\nslug: %q\n---\n# %s sample: %s\n\n%s\n\n", "/"+entity+"/sample/"+sample.ID, entity,
			sample.Name, web.PlainText(sample.Description))
		for _, f := range code {
			fmt.Fprintf(&text, "## %s\n\n%s\n", f.name, f.formatCodeBlock())
		}
		pages = append(pages, file{name: sample.ID + ".md", text: text.Bytes()})
	}
	return pages
}
