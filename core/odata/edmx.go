package odata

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

	"golang.org/x/net/html/charset"

	"syrup/core/value"
)

type edmxDocument struct {
	XMLName  xml.Name `xml:"Edmx"`
	Version  string   `xml:",attr"`
	Includes []struct {
		Namespace string `xml:",attr"`
		Alias     string `xml:",attr"`
	} `xml:"Reference>Include"`
	Schemas []edmxSchema `xml:"DataServices>Schema"`
}

type edmxSchema struct {
	Namespace    string     `xml:",attr"`
	Alias        string     `xml:",attr"`
	EntityTypes  []edmxType `xml:"EntityType"`
	ComplexTypes []edmxType `xml:"ComplexType"`
	EnumTypes    []struct {
		Name    string      `xml:",attr"`
		Members []edmxNamed `xml:"Member"`
	} `xml:"EnumType"`
	TypeDefinitions []struct {
		Name           string `xml:",attr"`
		UnderlyingType string `xml:",attr"`
	} `xml:"TypeDefinition"`
	Associations []edmxAssociation `xml:"Association"`
	Containers   []edmxContainer   `xml:"EntityContainer"`
	Annotations  []struct {
		Target      string           `xml:",attr"`
		Qualifier   string           `xml:",attr"`
		Annotations []edmxAnnotation `xml:"Annotation"`
	} `xml:"Annotations"`
}

type edmxNamed struct {
	Name string `xml:",attr"`
}

type edmxType struct {
	Name        string           `xml:",attr"`
	BaseType    string           `xml:",attr"`
	Label       string           `xml:"label,attr"`
	Semantics   string           `xml:"semantics,attr"`
	Keys        []edmxNamed      `xml:"Key>PropertyRef"`
	Properties  []edmxProperty   `xml:"Property"`
	Navigations []edmxNavigation `xml:"NavigationProperty"`
	Annotations []edmxAnnotation `xml:"Annotation"`
}

type edmxProperty struct {
	Name              string           `xml:",attr"`
	Type              string           `xml:",attr"`
	MaxLength         string           `xml:",attr"`
	Nullable          string           `xml:",attr"`
	DefaultValue      string           `xml:",attr"`
	Label             string           `xml:"label,attr"`
	Unit              string           `xml:"unit,attr"`
	Text              string           `xml:"text,attr"`
	Semantics         string           `xml:"semantics,attr"`
	DisplayFormat     string           `xml:"display-format,attr"`
	AggregationRole   string           `xml:"aggregation-role,attr"`
	Visible           string           `xml:"visible,attr"`
	IsAnnotation      string           `xml:"is-annotation,attr"`
	Filterable        string           `xml:"filterable,attr"`
	Sortable          string           `xml:"sortable,attr"`
	RequiredInFilter  string           `xml:"required-in-filter,attr"`
	FilterRestriction string           `xml:"filter-restriction,attr"`
	Annotations       []edmxAnnotation `xml:"Annotation"`
}

type edmxNavigation struct {
	Name         string `xml:",attr"`
	Type         string `xml:",attr"`
	Relationship string `xml:",attr"`
	ToRole       string `xml:",attr"`
	Partner      string `xml:",attr"`
	Constraints  []struct {
		Property           string `xml:",attr"`
		ReferencedProperty string `xml:",attr"`
	} `xml:"ReferentialConstraint"`
}

type edmxAssociation struct {
	Name      string    `xml:",attr"`
	Ends      []edmxEnd `xml:"End"`
	Principal edmxEnd   `xml:"ReferentialConstraint>Principal"`
	Dependent edmxEnd   `xml:"ReferentialConstraint>Dependent"`
}

type edmxEnd struct {
	Role         string      `xml:",attr"`
	Type         string      `xml:",attr"`
	Multiplicity string      `xml:",attr"`
	EntitySet    string      `xml:",attr"`
	Properties   []edmxNamed `xml:"PropertyRef"`
}

type edmxContainer struct {
	Name            string    `xml:",attr"`
	Sets            []edmxSet `xml:"EntitySet"`
	Singletons      []edmxSet `xml:"Singleton"`
	AssociationSets []struct {
		Association string    `xml:",attr"`
		Ends        []edmxEnd `xml:"End"`
	} `xml:"AssociationSet"`
	Annotations []edmxAnnotation `xml:"Annotation"`
}

type edmxSet struct {
	Name           string `xml:",attr"`
	EntityType     string `xml:",attr"`
	Type           string `xml:",attr"`
	Label          string `xml:"label,attr"`
	Addressable    string `xml:"addressable,attr"`
	Pageable       string `xml:"pageable,attr"`
	Topable        string `xml:"topable,attr"`
	Countable      string `xml:"countable,attr"`
	RequiresFilter string `xml:"requires-filter,attr"`
	Bindings       []struct {
		Path   string `xml:",attr"`
		Target string `xml:",attr"`
	} `xml:"NavigationPropertyBinding"`
	Annotations []edmxAnnotation `xml:"Annotation"`
}

// Bounds on what a document may unfold into, since types can nest and inherit in circles.
const (
	maxTypeDepth  = 6
	maxProperties = 5000
	// maxDocumentBytes is over ten times the size of the largest known document. Unlike rows, a model is held whole.
	maxDocumentBytes = 32 << 20
)

// maxTags is about five times the tag count of the largest known document. A parsed element takes up to 300 bytes.
const maxTags = 250_000

var errTooManyTags = fmt.Errorf("a $metadata document with more XML tags than the limit of %d", maxTags)

// tagCounter fails as soon as a document exceeds maxTags.
type tagCounter struct {
	io.Reader
	count int
}

func (c *tagCounter) Read(buffer []byte) (int, error) {
	length, err := c.Reader.Read(buffer)
	c.count += bytes.Count(buffer[:length], []byte("<"))
	if c.count > maxTags {
		return 0, errTooManyTags
	}
	return length, err
}

// ParseMetadata reads a $metadata document of either version.
func ParseMetadata(document io.Reader) (*Model, error) {
	var parsed edmxDocument
	limited := &io.LimitedReader{R: document, N: maxDocumentBytes}
	counter := &tagCounter{Reader: limited}
	decoder := xml.NewDecoder(counter)
	decoder.CharsetReader = charset.NewReaderLabel
	err := decoder.Decode(&parsed)
	switch {
	case err != nil && limited.N == 0:
		return nil, fmt.Errorf("a $metadata document larger than the limit of %d MB", maxDocumentBytes>>20)
	case errors.Is(err, errTooManyTags):
		return nil, errTooManyTags
	case err != nil:
		return nil, fmt.Errorf("not a whole $metadata document: %w", err)
	}
	if len(parsed.Schemas) == 0 {
		return nil, errors.New("the $metadata document has no schema")
	}
	return newModelBuilder(parsed).build(), nil
}

// modelBuilder indexes a document by qualified name, with aliases resolved.
type modelBuilder struct {
	document     edmxDocument
	model        *Model
	namespaces   map[string]string
	entityTypes  map[string]*edmxType
	complexTypes map[string]*edmxType
	enums        map[string][]string
	definitions  map[string]string
	associations map[string]*edmxAssociation
	annotations  map[string][]edmxAnnotation
	// restrictions are the V2 limits that a type's properties put on each of its sets.
	restrictions map[string]*Set
}

func newModelBuilder(document edmxDocument) *modelBuilder {
	b := &modelBuilder{
		document: document, model: &Model{Version: V2, Types: map[string]*EntityType{}},
		namespaces: map[string]string{}, entityTypes: map[string]*edmxType{}, complexTypes: map[string]*edmxType{},
		enums: map[string][]string{}, definitions: map[string]string{}, associations: map[string]*edmxAssociation{},
		annotations: map[string][]edmxAnnotation{}, restrictions: map[string]*Set{},
	}
	if strings.HasPrefix(document.Version, "4") {
		b.model.Version = V4
	}
	for _, include := range document.Includes {
		b.namespaces[include.Alias] = include.Namespace
	}
	for _, schema := range document.Schemas {
		b.namespaces[schema.Alias] = schema.Namespace
	}
	for _, schema := range document.Schemas {
		b.index(schema)
	}
	return b
}

func (b *modelBuilder) index(schema edmxSchema) {
	prefix := schema.Namespace + "."
	for i, entityType := range schema.EntityTypes {
		b.entityTypes[prefix+entityType.Name] = &schema.EntityTypes[i]
	}
	for i, complexType := range schema.ComplexTypes {
		b.complexTypes[prefix+complexType.Name] = &schema.ComplexTypes[i]
	}
	for _, enum := range schema.EnumTypes {
		b.enums[prefix+enum.Name] = names(enum.Members)
	}
	for _, definition := range schema.TypeDefinitions {
		b.definitions[prefix+definition.Name] = definition.UnderlyingType
	}
	for i, association := range schema.Associations {
		b.associations[prefix+association.Name] = &schema.Associations[i]
	}
	for _, group := range schema.Annotations {
		if group.Qualifier == "" {
			head, member, _ := strings.Cut(group.Target, "/")
			target := b.qualified(head) + "/" + member
			b.annotations[target] = append(b.annotations[target], group.Annotations...)
		}
	}
}

func names(elements []edmxNamed) []string {
	result := make([]string, len(elements))
	for i, element := range elements {
		result[i] = element.Name
	}
	return result
}

// qualified replaces the alias in a name by its namespace.
func (b *modelBuilder) qualified(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		if namespace, isAlias := b.namespaces[name[:dot]]; isAlias {
			return namespace + name[dot:]
		}
	}
	return name
}

func (b *modelBuilder) build() *Model {
	for name := range b.entityTypes {
		b.model.Types[name] = b.entityType(name)
	}
	for _, schema := range b.document.Schemas {
		for _, container := range schema.Containers {
			b.addSets(schema.Namespace+"."+container.Name, container)
		}
	}
	return b.model
}

// lineage returns the names of a type's ancestors, oldest first, and then its own.
func (b *modelBuilder) lineage(types map[string]*edmxType, name string) []string {
	var lineage []string
	for types[name] != nil && !slices.Contains(lineage, name) && len(lineage) < maxTypeDepth {
		lineage = slices.Insert(lineage, 0, name)
		name = b.qualified(types[name].BaseType)
	}
	return lineage
}

func (b *modelBuilder) entityType(name string) *EntityType {
	result := &EntityType{Name: name}
	b.restrictions[name] = &Set{}
	for _, ancestor := range b.lineage(b.entityTypes, name) {
		declared := b.entityTypes[ancestor]
		result.Label = declared.Label
		result.Analytical, result.Parameters = declared.Semantics == "aggregate", declared.Semantics == "parameters"
		result.Keys = append(result.Keys, names(declared.Keys)...)
		b.addProperties(result, ancestor, declared, "")
		for _, navigation := range declared.Navigations {
			if resolved := b.navigation(ancestor, navigation); b.entityTypes[resolved.Type] != nil {
				result.Navigations = append(result.Navigations, resolved)
			}
		}
		b.annotateType(result, slices.Concat(declared.Annotations, b.annotations[ancestor+"/"]))
	}
	result.Keys = slices.DeleteFunc(result.Keys, func(key string) bool { return result.Property(key) == nil })
	return result
}

func (b *modelBuilder) addProperties(to *EntityType, ownerName string, owner *edmxType, prefix string) {
	for _, declared := range owner.Properties {
		typeName := b.qualified(declared.Type)
		switch {
		case len(to.Properties) >= maxProperties:
			return
		case typeName == "Edm.Stream" || declared.Name == "SAP__Messages":
		case b.complexTypes[typeName] == nil:
			property := b.property(declared, typeName, prefix)
			b.annotateProperty(
				&property,
				prefix,
				slices.Concat(declared.Annotations, b.annotations[ownerName+"/"+declared.Name]),
			)
			to.Properties = append(to.Properties, property)
			b.restrictions[to.Name].restrict(property.Name, declared)
		case strings.Count(prefix, "/") < 3:
			for _, ancestor := range b.lineage(b.complexTypes, typeName) {
				b.addProperties(to, ancestor, b.complexTypes[ancestor], prefix+declared.Name+"/")
			}
		}
	}
}

func (b *modelBuilder) property(declared edmxProperty, typeName, prefix string) Property {
	property := Property{
		Name: prefix + declared.Name, Label: strings.TrimSpace(declared.Label), Default: declared.DefaultValue,
		Kind: kindOf(cmp.Or(b.definitions[typeName], typeName)),
		Unit: within(prefix, declared.Unit), Text: within(prefix, declared.Text),
		IsCurrency: declared.Semantics == "currency-code", IsUnit: declared.Semantics == "unit-of-measure",
		UpperCase: declared.DisplayFormat == "UpperCase", Measure: declared.AggregationRole == "measure",
		NotNull: declared.Nullable == "false",
		Hidden:  declared.Visible == "false" || declared.IsAnnotation == "true",
	}
	property.MaxLength, _ = strconv.Atoi(declared.MaxLength) // "max" and none both mean no limit.
	if property.Kind == value.DateTime && declared.DisplayFormat == "Date" {
		property.Kind = value.Date
	}
	if members, isEnum := b.enums[typeName]; isEnum {
		property.Kind, property.Enum, property.Members = value.Enum, typeName, members
	}
	return property
}

// within makes the path in an annotation of a complex member relative to the row.
func within(prefix, path string) string {
	if path == "" {
		return ""
	}
	return prefix + path
}

func (s *Set) restrict(name string, declared edmxProperty) {
	add := func(list *[]string, applies bool) {
		if applies {
			*list = append(*list, name)
		}
	}
	add(&s.NoFilter, declared.Filterable == "false")
	add(&s.NoSort, declared.Sortable == "false")
	add(&s.Required, declared.RequiredInFilter == "true")
	add(&s.SingleValue, declared.FilterRestriction == "single-value")
	add(&s.SingleRange, declared.FilterRestriction == "interval")
	add(&s.EqualOnly, declared.FilterRestriction == "single-value" || declared.FilterRestriction == "multi-value")
}

// findPartnerLinks reverses the constraint of a V4 navigation's partner. Only the dependent side declares it,
// and either side may name the other as its Partner.
func (b *modelBuilder) findPartnerLinks(targetName, ownerName string, declared edmxNavigation) (links []Link) {
	for _, ancestor := range b.lineage(b.entityTypes, targetName) {
		for _, other := range b.entityTypes[ancestor].Navigations {
			namesDeclared := other.Partner == declared.Name && b.qualified(other.Type) == ownerName
			if other.Name != declared.Partner && !namesDeclared {
				continue
			}
			for _, constraint := range other.Constraints {
				links = append(links, Link{From: constraint.ReferencedProperty, To: constraint.Property})
			}
		}
	}
	return links
}

func (b *modelBuilder) navigation(ownerName string, declared edmxNavigation) Navigation {
	result := Navigation{Name: declared.Name}
	association := b.associations[b.qualified(declared.Relationship)]
	if association == nil {
		result.Type, result.Many = strings.CutPrefix(strings.TrimSuffix(declared.Type, ")"), "Collection(")
		result.Type = b.qualified(result.Type)
		for _, constraint := range declared.Constraints {
			result.Links = append(result.Links, Link{constraint.Property, constraint.ReferencedProperty})
		}
		if result.Links == nil {
			result.Links = b.findPartnerLinks(result.Type, ownerName, declared)
		}
		return result
	}
	for _, end := range association.Ends {
		if end.Role == declared.ToRole {
			result.Type, result.Many = b.qualified(end.Type), end.Multiplicity == "*"
		}
	}
	from, to := association.Principal, association.Dependent
	if from.Role == declared.ToRole {
		from, to = to, from
	}
	for i := range min(len(from.Properties), len(to.Properties)) {
		result.Links = append(result.Links, Link{from.Properties[i].Name, to.Properties[i].Name})
	}
	return result
}

func (b *modelBuilder) addSets(containerName string, container edmxContainer) {
	shared := slices.Concat(container.Annotations, b.annotations[containerName+"/"])
	var forEverySet []edmxAnnotation
	for _, annotation := range shared {
		switch b.term(annotation) {
		case "Capabilities.FilterFunctions":
			b.model.Functions = annotation.Collection.Strings
		case "Aggregation.ApplySupported":
			forEverySet = append(forEverySet, annotation)
		}
	}
	for i, declared := range slices.Concat(container.Sets, container.Singletons) {
		typeName := b.qualified(cmp.Or(declared.EntityType, declared.Type))
		entityType := b.model.Types[typeName]
		if entityType == nil {
			continue
		}
		set := *b.restrictions[typeName]
		set.Name, set.Type, set.Label = declared.Name, typeName, cmp.Or(declared.Label, entityType.Label)
		set.Singleton = i >= len(container.Sets)
		set.NotAddressable, set.RequiresFilter = declared.Addressable == "false", declared.RequiresFilter == "true"
		set.NoSkip, set.NoCount = declared.Pageable == "false" || declared.Topable == "false", declared.Countable == "false"
		set.NoTop = declared.Topable == "false" || declared.Pageable == "false" && declared.Topable != "true"
		set.Targets = b.targets(container, declared, typeName)
		b.annotateSet(&set, slices.Concat(forEverySet, declared.Annotations, b.annotations[containerName+"/"+declared.Name]))
		// A V2 document may say it twice, in an attribute and in a term.
		set.Required = slices.Compact(slices.Sorted(slices.Values(set.Required)))
		b.model.Sets = append(b.model.Sets, &set)
	}
}

func (b *modelBuilder) targets(container edmxContainer, set edmxSet, typeName string) map[string]string {
	targets := map[string]string{}
	for _, binding := range set.Bindings {
		targets[binding.Path] = binding.Target
	}
	for _, associationSet := range container.AssociationSets {
		ends := associationSet.Ends
		if len(ends) != 2 || ends[0].EntitySet != set.Name && ends[1].EntitySet != set.Name {
			continue
		}
		for _, navigation := range b.entityTypes[typeName].Navigations {
			for i, end := range ends {
				if end.Role == navigation.ToRole && ends[1-i].EntitySet == set.Name &&
					b.qualified(navigation.Relationship) == b.qualified(associationSet.Association) {
					targets[navigation.Name] = end.EntitySet
				}
			}
		}
	}
	return targets
}
