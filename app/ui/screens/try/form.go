package try

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/mark3labs/mcp-go/mcp"

	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// maxPlaceholderRunes is how much of a parameter's description is shown inside its input.
const maxPlaceholderRunes = 20

// toolEntities names the entity of each tool that has no entity parameter.
var toolEntities = map[string]string{
	"get-business-partners": "business partners", "get-sales-orders": "sales orders",
	"get-purchase-orders": "purchase orders",
}

// fieldSyntax says how a picked field is appended to a parameter's value.
type fieldSyntax struct{ separator, format string }

var fieldSyntaxes = map[string]fieldSyntax{
	"fields": {", ", "%s"}, "groupBy": {", ", "%s"}, "sort": {", ", "%s"},
	"aggregate": {", ", "sum(%s)"}, "filter": {" and ", "%s = "},
}

type property struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

// buildForm makes an input for each parameter of the tool's schema, and for each of values that the schema lacks.
func (s *screen) buildForm(values map[string]string) {
	var ordered mcp.ToolArgumentsSchema
	var schema struct {
		Properties map[string]property `json:"properties"`
	}
	if err := errors.Join(json.Unmarshal(s.tool.InputSchema, &ordered),
		json.Unmarshal(s.tool.InputSchema, &schema)); err != nil {
		s.task.ShowNotice(widgets.Error, err.Error())
	}
	names := ordered.PropertyOrder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	s.readers = map[string]func() string{}
	var cells []fyne.CanvasObject
	for _, name := range names {
		label := name
		if slices.Contains(ordered.Required, name) {
			label = i18n.T("%s (required)", name)
		}
		input := s.buildInput(name, schema.Properties[name], values[name])
		cells = append(cells, widgets.Pad(1, 2, widgets.Column(1, widgets.Caption(label).Truncate(), input)))
	}
	widgets.SetChildren(s.form, cells...)
}

func (s *screen) buildInput(name string, described property, value string) fyne.CanvasObject {
	if described.Type == "boolean" {
		check := widgets.NewCheck(i18n.T("Yes"), nil)
		check.Checked = value == "true"
		s.readers[name] = func() string { return strconv.FormatBool(check.Checked) }
		return check
	}
	entry := widgets.NewEntry(i18n.Truncate(described.Description, maxPlaceholderRunes))
	entry.SetText(value)
	entry.OnSubmitted = func(string) { s.runButton.Tapped(nil) }
	entry.OnFocus = func() { s.help.SetText(strings.TrimSuffix(name+": "+described.Description, ": ")) }
	s.readers[name] = func() string { return strings.TrimSpace(entry.Text) }
	var pick func()
	if syntax, takesFields := fieldSyntaxes[name]; takesFields && s.tool.Exportable {
		pick = func() { s.pickField(entry, syntax) }
	} else if name == "entity" {
		pick = func() { s.pickEntity(entry) }
	} else {
		return entry
	}
	return widgets.Panes(0, widgets.Grow(entry), widgets.NewButton("", theme.ListIcon(), pick).Flat())
}

// pickEntity offers the entities that the system in use answers for, and checks them first if they are unknown.
func (s *screen) pickEntity(entry *widgets.Entry) {
	system := s.State.GetCurrentSystem()
	offer := func() {
		var options []interaction.Option
		var names []string
		for _, area := range s.State.Coverage.Get()[system].Areas {
			for _, entity := range area.Entities {
				if entity.Availability == report.Available {
					names = append(names, entity.Name)
					options = append(options, interaction.Option{
						Title: i18n.Translate(entity.Title), Detail: i18n.Translate(entity.About),
					})
				}
			}
		}
		s.Window.Pick(i18n.T("Pick an entity"), options, func(index int) { s.setValue(entry, names[index]) })
	}
	if _, isKnown := s.State.Coverage.Get()[system]; isKnown {
		offer()
		return
	}
	s.task.Run(i18n.T("Checking the services"), func(ctx context.Context, onProgress interaction.ProgressFunc) error {
		return s.Systems.CheckCoverage(ctx, system, onProgress)
	}, offer)
}

func (s *screen) pickField(entry *widgets.Entry, syntax fieldSyntax) {
	entity := cmp.Or(toolEntities[s.tool.Name], s.readCall().GetArgument("entity"))
	if entity == "" {
		s.task.ShowNotice(widgets.Info, i18n.T("Pick an entity first."))
		return
	}
	s.task.Fetch(i18n.T("Reading the fields"),
		func(ctx context.Context, onProgress interaction.ProgressFunc) ([]coreclient.Field, error) {
			return s.Queries.ListFields(ctx, "", entity, onProgress)
		}, func(fields []coreclient.Field) {
			s.Window.PickField(i18n.T("Pick a field"), fields, func(name string) {
				value := strings.TrimSpace(entry.Text)
				if value != "" {
					value += syntax.separator
				}
				s.setValue(entry, value+fmt.Sprintf(syntax.format, name))
			})
		})
}

func (s *screen) setValue(entry *widgets.Entry, value string) {
	entry.SetText(value)
	entry.CursorColumn = utf8.RuneCountInString(value)
	s.Window.Focus(entry)
}
