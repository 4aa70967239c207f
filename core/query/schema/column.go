package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/value"
)

// Column is a field as seen from an entity, possibly across relationships.
type Column struct {
	*odata.Property
	Owner *Entity
	// Steps lead from the queried entity to Owner.
	Steps []*Relationship
	// Title is the name that answers show.
	Title string
	// GuessedFrom holds the words of the call if they only resemble the field's name or label.
	GuessedFrom string
	// Formula is set if Syrup computes the value.
	Formula *glossary.Formula
}

// GetPath returns the names of the steps and of the field, joined by slashes.
func (c *Column) GetPath() string {
	if len(c.Steps) == 0 {
		return c.Name
	}
	return JoinPath(c.Steps) + "/" + c.Name
}

// JoinPath returns the names of steps, joined by slashes.
func JoinPath(steps []*Relationship) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	return strings.Join(names, "/")
}

// TrimSteps returns the column as seen from behind its first count steps.
func (c *Column) TrimSteps(count int) *Column {
	trimmed := *c
	trimmed.Steps = c.Steps[count:]
	return &trimmed
}

// PrependSteps returns the column as seen from before steps.
func (c *Column) PrependSteps(steps ...*Relationship) *Column {
	extended := *c
	extended.Steps = slices.Concat(steps, c.Steps)
	return &extended
}

// WithTitle returns the column under another title.
func (c *Column) WithTitle(title string) *Column {
	renamed := *c
	renamed.Title = title
	return &renamed
}

// FindSubqueryStep returns the index of the first step that is not a to-one navigation, or -1.
// A request cannot address a field behind such a step by a plain path.
func (c *Column) FindSubqueryStep() int {
	return slices.IndexFunc(c.Steps, func(step *Relationship) bool { return step.Many || !step.IsNavigation })
}

// IsMultiValued reports whether a row can have several values of the column.
// Behind a to-one join, the first related row stands for all, so that no sum fans out.
func (c *Column) IsMultiValued() bool {
	index := c.FindSubqueryStep()
	return index >= 0 && c.Steps[index].Many
}

// IsShared reports whether several rows can have the same one value, as items have that of their document.
func (c *Column) IsShared() bool {
	return !c.IsMultiValued() && slices.ContainsFunc(c.Steps, func(step *Relationship) bool {
		return slices.ContainsFunc(step.From.Type.Keys, func(key string) bool {
			return !slices.ContainsFunc(step.Links, func(link odata.Link) bool { return link.From == key })
		})
	})
}

// GetCodes returns the known values of a coded field.
func (c *Column) GetCodes() glossary.Codes { return c.Owner.Schema.Glossary.Codes[c.Name] }

// GetDirectory returns the name of the directory in which the column's values have names, or "".
func (c *Column) GetDirectory() string {
	if c.Kind != value.String {
		return ""
	}
	return c.Owner.Schema.Glossary.References[c.Name]
}

// FindNameColumn returns the field of the same row that describes the column's code, or nil.
func (c *Column) FindNameColumn() *Column {
	name := c.Owner.FindExact(cmp.Or(c.Text, c.Name+"Name"))
	if name == nil || !name.IsText() || len(name.Steps) > 0 || name.Name == c.Name {
		return nil
	}
	return name.PrependSteps(c.Steps...)
}

// IsSequence reports whether groups of the column are listed completely and in their own order.
func (c *Column) IsSequence() bool { return slices.Contains(c.Owner.Schema.Glossary.Sequences, c.Name) }

// IsServerSum reports whether the column is a measure that an analytical set adds up before it answers.
func (c *Column) IsServerSum() bool { return c.Measure && c.Owner.Type.Analytical }

// IsNullable reports whether a row can hold null in the column. ABAP has an empty date, but no null text or number.
func (c *Column) IsNullable() bool {
	if c.NotNull || slices.Contains(c.Owner.Set.Required, c.Name) || slices.Contains(c.Owner.Type.Keys, c.Name) {
		return false
	}
	return c.Kind.IsDate() || !c.Owner.Service.IsReleasedAPI()
}

// GetDigitLayout returns the time layout of a date that the service declares as text, or "".
func (c *Column) GetDigitLayout() string {
	const layout = "20060102150405"
	isDate := c.MaxLength == len("20060102") && strings.HasSuffix(c.Name, "Date")
	isDateTime := c.MaxLength == len(layout) && strings.HasSuffix(c.Name, "DateTime")
	if c.Kind == value.String && (isDate || isDateTime) {
		return layout[:c.MaxLength]
	}
	return ""
}

// MaxCodeLength is the length above which a field is assumed to hold words.
const MaxCodeLength = 12

// IsText distinguishes free text, whose letter case varies, from codes and IDs.
// Some name fields are wrongly declared as upper case.
func (c *Column) IsText() bool {
	if c.Kind != value.String || c.IsCurrency || c.IsUnit || c.GetDirectory() != "" || c.GetDigitLayout() != "" {
		return false
	}
	isMixedCase := !c.UpperCase || strings.HasSuffix(c.Name, "Name")
	return isMixedCase && (c.MaxLength == 0 || c.MaxLength > MaxCodeLength) && !slices.Contains(c.Owner.Type.Keys, c.Name)
}

// HoldsCurrency reports whether the column's values are currency codes.
func (c *Column) HoldsCurrency() bool { return holdsCurrency(c.Property) }

func holdsCurrency(property *odata.Property) bool {
	return property.IsCurrency || strings.HasSuffix(property.Name, "Currency") || property.Name == "CurrencyCode"
}

// GetUnits returns the currency or unit of an amount or quantity. If the model allows several, it returns all.
func (c *Column) GetUnits() (units []*Column) {
	if !c.Kind.IsNumber() {
		return nil
	}
	names := strings.Split(cmp.Or(c.Owner.Entry.Units[c.Name], c.Unit), ", ")
	if names[0] == "" {
		names = c.inferUnitNames()
	}
	for _, name := range names {
		unit := c.Owner.FindExact(name)
		if unit == nil || unit.IsMultiValued() {
			continue
		}
		unit = unit.PrependSteps(c.Steps...)
		if len(c.Steps) > 0 && c.Title == c.GetPath() {
			unit.Title = unit.GetPath()
		}
		units = append(units, unit)
	}
	return units
}

func (c *Column) inferUnitNames() (names []string) {
	containsAny := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(c.Name, part) })
	}
	isQuantity := containsAny("Quantity", "Qty", "Weight", "Volume") && !containsAny("Nmrtr", "Dnmntr")
	isAmount := !isQuantity && containsAny("Amount", "Amt", "Price", "Value", "Cost")
	for i := range c.Owner.Type.Properties {
		other := &c.Owner.Type.Properties[i]
		isUnit := other.IsUnit || strings.HasSuffix(other.Name, "Unit")
		isCandidate := isAmount && holdsCurrency(other) || isQuantity && isUnit
		if other.Kind != value.String || !isCandidate {
			continue
		}
		if strings.HasPrefix(other.Name, c.Name) {
			return []string{other.Name}
		}
		names = append(names, other.Name)
	}
	return names
}

// AddUnits returns columns without duplicates, and with the currency or unit after each amount that lacks it.
func AddUnits(columns []*Column) (all []*Column) {
	for _, column := range columns {
		if !ContainsColumn(all, column) {
			all = append(all, column)
		}
		for _, unit := range column.GetUnits() {
			if !ContainsColumn(columns, unit) && !ContainsColumn(all, unit) {
				all = append(all, unit)
			}
		}
	}
	return all
}

// Equal reports whether both columns are the same field behind the same steps.
func (c *Column) Equal(other *Column) bool {
	return c.Name == other.Name &&
		slices.EqualFunc(c.Steps, other.Steps, func(a, b *Relationship) bool { return a.Name == b.Name })
}

// ContainsColumn reports whether columns holds one that equals column.
func ContainsColumn(columns []*Column, column *Column) bool {
	return slices.ContainsFunc(columns, column.Equal)
}

// ListTitles returns the title of each column.
func ListTitles(columns []*Column) []string {
	titles := make([]string, len(columns))
	for i, column := range columns {
		titles[i] = column.Title
	}
	return titles
}

// CouldBeID reports whether text has the form of one of the column's IDs, and not that of a name.
func (c *Column) CouldBeID(text string) bool {
	return !c.IsTooLong(text) && !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789_")
}

// IsTooLong reports whether text exceeds the length of a text field.
func (c *Column) IsTooLong(text string) bool {
	return c.Kind == value.String && c.MaxLength > 0 && utf8.RuneCountInString(text) > c.MaxLength
}
