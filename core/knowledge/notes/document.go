package notes

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"syrup/core/knowledge"
	"syrup/core/tokens"
	"syrup/core/web"
)

// wholeNote is the section that holds the text and all others.
const wholeNote = "all"

// section is something that a note has beside its text.
type section struct {
	name string
	// count is the number of its entries; a section with none is not offered.
	count int
	write func(context.Context) (string, error)
}

func (n *Note) sections() []section {
	d := n.detail
	prerequisites := mergePrerequisites(d.Preconditions)
	manual := 0
	if web.PlainText(string(d.ManualActions.Value)) != "" {
		manual = 1
	}
	return []section{
		tables("validity", list{"", d.Validity, "SoftwareComponent,From,To"}),
		tables("support-packages",
			list{"", d.SupportPackage, "SoftwareComponentVersion,SupportPackage"},
			list{"Patches:", d.SupportPackagePatch, "SoftwareComponentVersion,SupportPackage,SupportPackagePatch"}),
		tables("prerequisites", list{"", prerequisites, "Number,Title,Releases"}),
		tables(
			"side-effects",
			list{
				"This note causes side effects, which these notes repair:",
				d.SideEffects.SideEffectsSolving,
				"RefNumber,RefTitle",
			},
			list{"This note repairs side effects of:", d.SideEffects.SideEffectsCausing, "RefNumber,RefTitle"},
		),
		{"corrections", countCorrections(d.CorrectionInstructions), n.corrections},
		{
			"manual-activities",
			manual,
			func(context.Context) (string, error) { return n.library.markdown(string(d.ManualActions.Value)) },
		},
		tables("references",
			list{"This note refers to:", linkExternalReferences(d.References.RefTo), "RefNumber,RefTitle,RefComponent"},
			list{"These refer to this note:", linkExternalReferences(d.References.RefBy), "RefNumber,RefTitle,RefComponent"}),
		tables(
			"attachments",
			list{
				"`syrup-mcp note " + n.number + " --attachments DIR` saves these:",
				d.Attachments,
				"FileName,FileSize,MimeType",
			},
		),
		tables("attributes", list{"", d.Attributes, "Key,Value"}),
	}
}

// Document lays out the header and the text, or the sections named in a comma-separated list.
func (n *Note) Document(ctx context.Context, names string) (knowledge.Document, error) {
	document := knowledge.Document{
		ID: idPrefix + n.number,
		Title: n.library.marked(
			fmt.Sprintf("%s %s: %s", cmp.Or(n.detail.Header.Type.Value.JoinLines(), "SAP Note"), n.number, n.title())),
		URL:      n.library.link(n.number),
		Metadata: n.metadata(),
	}
	parts := []string{n.languageRemark()}
	if names == "" || normalizeHeading(names) == "text" || normalizeHeading(names) == wholeNote {
		parts[0] = joinPresent("\n", n.header(document.Metadata), parts[0])
	}
	for name := range strings.SplitSeq(names, ",") {
		text, err := n.write(ctx, strings.TrimSpace(name))
		if err != nil {
			return knowledge.Document{}, err
		}
		parts = append(parts, text)
	}
	document.Text = joinPresent("\n\n", parts...)
	return document, nil
}

func (n *Note) write(ctx context.Context, name string) (string, error) {
	expected := normalizeHeading(name)
	whole := expected == "" || expected == "text" || expected == wholeNote
	var parts, offered []string
	for _, c := range chapters(string(n.detail.LongText.Value)) {
		offered = append(offered, c.name)
		if whole ||
			c.name != "" &&
				(c.name == chapterName(name) || normalizeHeading(c.name) == expected || normalizeHeading(c.heading) == expected) {
			text, err := n.library.markdown(c.html)
			if err != nil {
				return "", err
			}
			if text != "" {
				parts = append(parts, addHeading(c.heading, text))
			}
		}
	}
	for _, s := range n.sections() {
		if s.count > 0 {
			offered = append(offered, s.name)
		}
		// Four letters tell the sections apart, so "manual" and "reference" are understood.
		named := len(expected) >= 4 && strings.HasPrefix(normalizeHeading(s.name), expected)
		switch {
		case s.count > 0 && (named || expected == wholeNote):
			text, err := s.write(ctx)
			if err != nil {
				return "", err
			}
			parts = append(parts, addHeading(s.name, text))
		case named:
			parts = append(parts, "SAP lists no "+strings.ReplaceAll(s.name, "-", " ")+" for this note.")
		}
	}
	switch {
	case parts == nil && whole:
		return "SAP sent no text for this note.", nil
	case parts == nil:
		return "", fmt.Errorf("This note has no section %s. It has: %s.", quoteText(name, 15),
			tokens.Clip(joinPresent(", ", append(offered, wholeNote)...), 85))
	}
	return strings.Join(parts, "\n\n"), nil
}

func addHeading(heading, text string) string {
	if heading == "" {
		return text
	}
	return "## " + heading + "\n" + text
}

func (n *Note) metadata() map[string]string {
	header := n.detail.Header
	metadata := map[string]string{
		"component": header.SAPComponentKey.Value.JoinLines(),
		"version":   header.Version.Value.JoinLines(),
		"released":  n.released(),
		"category":  header.Category.Value.JoinLines(),
		"priority":  header.Priority.Value.JoinLines(),
		"status":    header.Status.Value.JoinLines(),
		"cvss":      n.cvss(),
	}
	maps.DeleteFunc(metadata, func(_, value string) bool { return value == "" })
	return metadata
}

func (n *Note) header(metadata map[string]string) string {
	labelled := func(label, key string) string {
		if metadata[key] == "" {
			return ""
		}
		return label + " " + metadata[key]
	}
	var more []string
	for _, s := range n.sections() {
		if s.count > 0 {
			more = append(more, fmt.Sprintf("%s (%d)", s.name, s.count))
		}
	}
	lines := []string{
		joinPresent("; ", labelled("Component", "component"), labelled("version", "version"),
			labelled("released", "released"), metadata["category"], metadata["priority"], metadata["status"]),
		labelled("CVSS", "cvss"),
		web.PlainText(string(n.detail.MessageForUnReleasedNotes.Value)),
	}
	if more != nil {
		lines = append(lines, "More with sap_note_get section: "+strings.Join(more, ", "))
	}
	return joinPresent("\n", lines...)
}

var scorePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)CVSS(?: ?v?[234](?:\.\d)?)? (?:Base )?Score ?: ?(\d\d?[.,]\d)\b`)
})

// cvss falls back on the one score that the text gives, since SAP sends 0 for some notes that have one.
func (n *Note) cvss() string {
	cvss := n.detail.CVSS
	if score, _ := strconv.ParseFloat(strings.Replace(cvss.Score.Value.JoinLines(), ",", ".", 1), 64); score > 0 {
		return joinPresent(" ", cvss.Score.Value.JoinLines(), cvss.Vector.VectorValue.JoinLines())
	}
	if longText := string(n.detail.LongText.Value); strings.Contains(longText, "CVSS") {
		if scores := scorePattern().FindAllStringSubmatch(web.PlainText(longText), 2); len(scores) == 1 {
			return scores[0][1] + " (from the text)"
		}
	}
	return ""
}

// list is one of SAP's tables, with the columns worth reading.
type list struct {
	caption string
	table
	columns string
}

func (l list) String() string {
	var text strings.Builder
	writer := csv.NewWriter(&text)
	columns := strings.Split(l.columns, ",")
	_ = writer.Write(strings.Split(strings.ReplaceAll(l.columns, "Ref", ""), ",")) // A strings.Builder never fails.
	for _, item := range l.Items {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = item[column].JoinLines()
		}
		_ = writer.Write(cells)
	}
	writer.Flush()
	return joinPresent("\n", l.caption, strings.TrimSuffix(text.String(), "\n"))
}

func tables(name string, lists ...list) section {
	lists = slices.DeleteFunc(lists, func(l list) bool { return len(l.Items) == 0 })
	count := 0
	for _, l := range lists {
		count += len(l.Items)
	}
	return section{name, count, func(context.Context) (string, error) {
		var texts []string
		for _, l := range lists {
			texts = append(texts, l.String())
		}
		return strings.Join(texts, "\n\n"), nil
	}}
}

// mergePrerequisites gives each note one row; SAP repeats it for every release.
func mergePrerequisites(preconditions table) (merged table) {
	byNumber := map[scalar]row{}
	for _, item := range preconditions.Items {
		first, seen := byNumber[item["Number"]]
		if !seen {
			first = row{"Number": scalar(trimZeros(item["Number"].JoinLines())), "Title": item["Title"]}
			byNumber[item["Number"]], merged.Items = first, append(merged.Items, first)
		}
		releases := releaseRange(item["SoftwareComponent"], item["ValidFrom"], item["ValidTo"])
		first["Releases"] = scalar(joinPresent("; ", string(first["Releases"]), releases))
	}
	return merged
}

func releaseRange(component, from, to scalar) string {
	if to == from {
		to = ""
	}
	return joinPresent(" ", component.JoinLines(), joinPresent("-", from.JoinLines(), to.JoinLines()))
}

// linkExternalReferences shows the link of a reference that is not a note, in place of the number that it lacks.
func linkExternalReferences(references table) (linked table) {
	for _, item := range references.Items {
		linked.Items = append(linked.Items, row{
			"RefNumber":    cmp.Or(scalar(trimZeros(item["RefNumber"].JoinLines())), item["RefUrl"]),
			"RefTitle":     item["RefTitle"],
			"RefComponent": item["RefComponent"],
		})
	}
	return linked
}
