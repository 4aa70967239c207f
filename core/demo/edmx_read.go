package demo

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// element is an XML element, with namespace prefixes dropped.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       string
}

func (e *element) get(name string) string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// all returns the elements at a path of names below e.
func (e *element) all(path ...string) []*element {
	if len(path) == 0 {
		return []*element{e}
	}
	var found []*element
	for _, child := range e.children {
		if child.name == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

func parseXML(document []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		}
		if err != nil {
			return nil, err
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: token.Name.Local, attributes: token.Attr}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text += string(bytes.TrimSpace(token))
		}
	}
}

// listAlphaFields are the usual fields with ALPHA conversion.
func listAlphaFields() []string {
	return strings.Fields(`BusinessPartner Customer Supplier SoldToParty ShipToParty BillToParty
		PayerParty InvoicingParty SalesOrder SalesDocument SDDocument ReferenceSDDocument PurchaseOrder
		PurchasingDocument PurchaseRequisition BillingDocument CancelledBillingDocument DeliveryDocument
		ManufacturingOrder Material Product AddressID GLAccount CostCenter ProfitCenter`)
}

// modelReader turns the schemas of one document into a model.
type modelReader struct {
	*model
	alpha []string
	// declared holds the schemas' children under namespace and under alias.
	declared   map[string]*element
	qualifiers map[*element][]string
	built      map[*element]*entityType
	// notes holds the V4 annotations that stand apart from their target.
	notes map[*element][]*element
}

func readModel(service Service) (*model, error) {
	root, err := parseXML(service.Metadata)
	if err != nil {
		return nil, fmt.Errorf("reading $metadata: %w", err)
	}
	schemas := root.all("Edmx", "DataServices", "Schema")
	if len(schemas) == 0 {
		return nil, errors.New("$metadata has no schema")
	}
	r := modelReader{
		model: &model{
			v4:   strings.HasPrefix(root.all("Edmx")[0].get("Version"), "4"),
			sets: map[string]*entitySet{}, types: map[string]*entityType{},
		},
		alpha:    append(listAlphaFields(), service.AlphaFields...),
		declared: map[string]*element{}, qualifiers: map[*element][]string{},
		built: map[*element]*entityType{}, notes: map[*element][]*element{},
	}
	for _, schema := range schemas {
		r.declare(schema)
	}
	for _, group := range root.all("Edmx", "DataServices", "Schema", "Annotations") {
		if target := r.target(group.get("Target")); target != nil && r.v4 {
			r.notes[target] = append(r.notes[target], group.all("Annotation")...)
		}
	}
	for name, declaration := range r.declared {
		if declaration.name == "EntityType" {
			r.types[name] = r.entityType(declaration)
		}
	}
	r.completeTypes()
	for _, schema := range schemas {
		r.readActions(schema)
		for _, container := range schema.all("EntityContainer") {
			r.readContainer(container)
		}
	}
	r.link(service.Joins)
	return r.model, nil
}

func (r *modelReader) declare(schema *element) {
	qualifiers := []string{schema.get("Namespace")}
	if alias := schema.get("Alias"); alias != "" {
		qualifiers = append(qualifiers, alias)
	}
	for _, child := range schema.children {
		r.qualifiers[child] = qualifiers
		for _, qualifier := range qualifiers {
			if child.name != "Action" && child.name != "Function" {
				r.declared[qualifier+"."+child.get("Name")] = child
			}
		}
	}
}

func (r *modelReader) target(path string) *element {
	name, member, hasMember := strings.Cut(path, "/")
	owner := r.declared[name]
	if owner == nil || !hasMember {
		return owner
	}
	for _, child := range owner.children {
		if child.get("Name") == member {
			return child
		}
	}
	return nil
}

// annotation finds a term by its plain name, whatever alias its vocabulary has.
// It returns an element without a name if there is none.
func (r *modelReader) annotation(target *element, term string) *element {
	for _, note := range append(target.all("Annotation"), r.notes[target]...) {
		if strings.HasSuffix(note.get("Term"), "."+term) {
			return note
		}
	}
	return &element{}
}

func (e *element) isTrue() bool  { return e.name != "" && e.get("Bool") != "false" }
func (e *element) isFalse() bool { return e.get("Bool") == "false" }

// member returns one value of an annotation's record.
func (e *element) member(name string) *element {
	for _, value := range e.all("Record", "PropertyValue") {
		if value.get("Property") == name {
			return value
		}
	}
	return &element{}
}

func (e *element) paths() []string {
	var paths []string
	for _, path := range e.all("Collection", "PropertyPath") {
		paths = append(paths, path.text)
	}
	return paths
}

func (r *modelReader) entityType(declaration *element) *entityType {
	if t := r.built[declaration]; t != nil {
		return t
	}
	t := &entityType{
		namespace: r.qualifiers[declaration][0], name: declaration.get("Name"),
		derived:    map[string]*entityType{},
		analytical: declaration.get("semantics") == "aggregate",
		parameters: declaration.get("semantics") == "parameters" || r.annotation(declaration, "ResultContext").isTrue(),
	}
	r.built[declaration] = t
	if base := r.declared[declaration.get("BaseType")]; base != nil {
		t.base = r.entityType(base)
		t.properties, t.keys = slices.Clone(t.base.properties), slices.Clone(t.base.keys)
	}
	t.properties = append(t.properties, r.properties(declaration, "")...)
	for _, reference := range declaration.all("Key", "PropertyRef") {
		if key := t.property(reference.get("Name")); key != nil {
			t.keys = append(t.keys, key)
		}
	}
	return t
}

// completeTypes adds what needs all types to exist: navigations and descendants.
func (r *modelReader) completeTypes() {
	own := map[*entityType][]*navigation{}
	for declaration, t := range r.built {
		for _, child := range declaration.all("NavigationProperty") {
			if nav := r.navigation(child); nav.targetType != nil {
				own[t] = append(own[t], nav)
				t.parameters = t.parameters || nav.name == "Set" && nav.contained && nav.partner == "Parameters"
			}
		}
	}
	for _, t := range r.built {
		t.navigations = own[t]
		for base := t.base; base != nil; base = base.base {
			base.derived[t.name] = t
			t.navigations = slices.Concat(own[base], t.navigations)
		}
	}
}

// maxComplexDepth ends the flattening of complex types that contain themselves.
const maxComplexDepth = 4

func (r *modelReader) properties(owner *element, prefix string) []*property {
	var properties []*property
	for _, e := range owner.all("Property") {
		p := &property{
			name: e.get("Name"), path: prefix + e.get("Name"), typeName: e.get("Type"), kind: getKind(e.get("Type")),
			digits:      e.get("display-format") == "NonNegative" || r.annotation(e, "IsDigitSequence").isTrue(),
			measure:     e.get("aggregation-role") == "measure",
			unfiltered:  e.get("filterable") == "false",
			unsorted:    e.get("sortable") == "false",
			required:    e.get("required-in-filter") == "true",
			etag:        e.get("ConcurrencyMode") == "Fixed",
			restriction: e.get("filter-restriction"),
			unit:        cmp.Or(r.annotation(e, "ISOCurrency").get("Path"), r.annotation(e, "Unit").get("Path")),
		}
		p.maxLength, _ = strconv.Atoi(e.get("MaxLength")) // absent or "max" is no limit
		p.padded = p.kind == kindString && (p.digits || slices.Contains(r.alpha, p.name))
		if declaration := r.declared[p.typeName]; declaration != nil {
			r.applyDeclaredType(p, declaration)
		}
		properties = append(properties, p)
	}
	return properties
}

func (r *modelReader) applyDeclaredType(p *property, declaration *element) {
	switch declaration.name {
	case "TypeDefinition":
		p.kind = getKind(declaration.get("UnderlyingType"))
	case "EnumType":
		p.kind, p.enum = kindEnum, &enumType{values: map[string]string{}}
		for _, qualifier := range r.qualifiers[declaration] {
			p.enum.names = append(p.enum.names, qualifier+"."+declaration.get("Name"))
		}
		for i, member := range declaration.all("Member") {
			p.enum.values[member.get("Name")] = cmp.Or(member.get("Value"), strconv.Itoa(i))
			p.enum.first = cmp.Or(p.enum.first, member.get("Name"))
		}
	case "ComplexType":
		p.kind = kindComplex
		for ; declaration != nil && strings.Count(p.path,
			"/") < maxComplexDepth; declaration = r.declared[declaration.get("BaseType")] {
			p.members = append(r.properties(declaration, p.path+"/"), p.members...)
		}
	}
}

func (r *modelReader) navigation(e *element) *navigation {
	nav := &navigation{
		name: e.get("Name"), partner: e.get("Partner"), constraint: map[string]string{},
		contained: e.get("ContainsTarget") == "true", unfiltered: e.get("filterable") == "false",
	}
	association := r.declared[e.get("Relationship")]
	if r.v4 || association == nil {
		name, many := strings.CutPrefix(e.get("Type"), "Collection(")
		nav.targetType, nav.many = r.types[strings.TrimSuffix(name, ")")], many
		for _, constraint := range e.all("ReferentialConstraint") {
			nav.constraint[constraint.get("Property")] = constraint.get("ReferencedProperty")
		}
		return nav
	}
	for _, end := range association.all("End") {
		if end.get("Role") == e.get("ToRole") {
			nav.targetType, nav.many = r.types[end.get("Type")], end.get("Multiplicity") == "*"
		}
	}
	from := association.all("ReferentialConstraint", "Principal", "PropertyRef")
	to := association.all("ReferentialConstraint", "Dependent", "PropertyRef")
	for _, principal := range association.all("ReferentialConstraint", "Principal") {
		if principal.get("Role") == e.get("ToRole") {
			from, to = to, from
		}
	}
	for i := range min(len(from), len(to)) {
		nav.constraint[from[i].get("Name")] = to[i].get("Name")
	}
	return nav
}

func (r *modelReader) readActions(schema *element) {
	for _, action := range schema.all("Action") {
		parameters := action.all("Parameter")
		if action.get("IsBound") != "true" || len(parameters) == 0 {
			continue
		}
		if t := r.types[parameters[0].get("Type")]; t != nil {
			t.actions = append(t.actions, schema.get("Namespace")+"."+action.get("Name"))
		}
	}
}

func (r *modelReader) readContainer(container *element) {
	for _, e := range container.all("EntitySet") {
		t := r.types[e.get("EntityType")]
		if t == nil {
			continue
		}
		set := &entitySet{name: e.get("Name"), typ: t}
		if r.v4 {
			r.readV4Capabilities(set, e)
			set.supportsApply = r.annotation(container, "ApplySupported").isTrue() ||
				r.annotation(e, "ApplySupported").isTrue()
		} else {
			readV2Capabilities(set, e)
		}
		r.sets[set.name], r.setNames = set, append(r.setNames, set.name)
	}
	for _, e := range container.all("EntitySet") {
		for _, binding := range e.all("NavigationPropertyBinding") {
			r.bind(e.get("Name"), binding.get("Path"), binding.get("Target"))
		}
	}
	for _, association := range container.all("AssociationSet") {
		r.bindAssociation(association)
	}
}

func (r *modelReader) bind(source, navigationName, target string) {
	if set := r.sets[source]; set != nil {
		if nav := set.typ.navigation(navigationName); nav != nil && nav.target == nil {
			nav.target = r.sets[target]
		}
	}
}

func (r *modelReader) bindAssociation(association *element) {
	setOfRole := map[string]string{}
	for _, end := range association.all("End") {
		setOfRole[end.get("Role")] = end.get("EntitySet")
	}
	for role, name := range setOfRole {
		if r.sets[name] == nil {
			continue
		}
		for _, e := range r.declared[r.sets[name].typ.qualifiedName()].all("NavigationProperty") {
			if e.get("Relationship") == association.get("Association") && e.get("FromRole") == role {
				r.bind(name, e.get("Name"), setOfRole[e.get("ToRole")])
			}
		}
	}
}

func readV2Capabilities(set *entitySet, e *element) {
	set.hidden = e.get("addressable") == "false"
	set.requiresFilter = e.get("requires-filter") == "true"
	set.refusesSkip = e.get("pageable") == "false"
	set.refusesTop = e.get("topable") == "false" || set.refusesSkip && e.get("topable") != "true"
	set.refusesCount = e.get("countable") == "false"
	set.searchable = e.get("searchable") == "true"
	for _, p := range set.typ.properties {
		if p.required {
			set.required = append(set.required, p.name)
		}
		if p.etag {
			set.etag = p
		}
	}
}

// v2Restrictions maps V4's AllowedExpressions to the values of sap:filter-restriction.
var v2Restrictions = map[string]string{
	"SingleValue": "single-value", "MultiValue": "multi-value", "SingleRange": "interval",
}

func (r *modelReader) readV4Capabilities(set *entitySet, e *element) {
	filtering := r.annotation(e, "FilterRestrictions")
	set.refusesFilter = filtering.member("Filterable").isFalse()
	set.requiresFilter = filtering.member("RequiresFilter").isTrue()
	set.required = filtering.member("RequiredProperties").paths()
	set.unfiltered = filtering.member("NonFilterableProperties").paths()
	for _, restricted := range filtering.member("FilterExpressionRestrictions").all("Collection", "Record") {
		record := &element{children: []*element{restricted}}
		if p := set.typ.property(record.member("Property").get("PropertyPath")); p != nil {
			p.restriction = v2Restrictions[record.member("AllowedExpressions").get("String")]
		}
	}
	set.unsorted = r.annotation(e, "SortRestrictions").member("NonSortableProperties").paths()
	set.refusesTop = r.annotation(e, "TopSupported").isFalse()
	set.refusesSkip = r.annotation(e, "SkipSupported").isFalse()
	set.refusesCount = r.annotation(e, "CountRestrictions").member("Countable").isFalse()
	set.searchable = !r.annotation(e, "SearchRestrictions").member("Searchable").isFalse()
	for _, name := range r.annotation(e, "OptimisticConcurrency").paths() {
		set.etag = set.typ.property(name)
	}
	for _, restricted := range r.annotation(e,
		"NavigationRestrictions").member("RestrictedProperties").all("Collection", "Record") {
		record := &element{children: []*element{restricted}}
		if record.member("FilterRestrictions").member("Filterable").isFalse() {
			set.unfiltered = append(set.unfiltered, record.member("NavigationProperty").get("NavigationPropertyPath"))
		}
	}
}
