package demo

import (
	"bytes"
	"html"
	"slices"
	"strconv"
	"strings"
)

const (
	xmlHeader           = `<?xml version="1.0" encoding="utf-8"?>`
	v2MetadataNamespace = "http://schemas.microsoft.com/ado/2007/08/dataservices/metadata"
)

// edmxWriter renders a declaration as a $metadata document.
type edmxWriter struct {
	*declaration
	out  bytes.Buffer
	tags []string
}

// begin opens an element. Attributes come as name, value; empty ones are left out.
func (w *edmxWriter) begin(tag string, attributes ...string) {
	w.out.WriteString("<" + tag)
	for i := 0; i+1 < len(attributes); i += 2 {
		if attributes[i+1] != "" {
			w.out.WriteString(" " + attributes[i] + `="` + html.EscapeString(attributes[i+1]) + `"`)
		}
	}
	w.out.WriteByte('>')
	w.tags = append(w.tags, tag)
}

// end closes the given number of elements.
func (w *edmxWriter) end(count int) {
	for range count {
		w.out.WriteString("</" + w.tags[len(w.tags)-1] + ">")
		w.tags = w.tags[:len(w.tags)-1]
	}
}

func (w *edmxWriter) empty(tag string, attributes ...string) {
	w.begin(tag, attributes...)
	w.out.Truncate(w.out.Len() - 1)
	w.out.WriteString("/>")
	w.tags = w.tags[:len(w.tags)-1]
}

func (w *edmxWriter) collection(tag string, items ...string) {
	w.begin("Collection")
	for _, item := range items {
		w.out.WriteString("<" + tag + ">" + item + "</" + tag + ">")
	}
	w.end(1)
}

func when(holds bool, value string) string {
	if holds {
		return value
	}
	return ""
}

func (w *edmxWriter) qualified(blockName string) string {
	return w.namespace + "." + w.findBlock(blockName).typeName
}

func (d *declaration) edmx() []byte {
	w := &edmxWriter{declaration: d}
	w.out.WriteString(xmlHeader)
	if d.v4 {
		w.v4Document()
	} else {
		w.v2Document()
	}
	w.end(len(w.tags))
	return w.out.Bytes()
}

func (w *edmxWriter) key(b *block) {
	if b.keyword == "complex" || b.getSetting("base") != "" {
		return
	}
	w.begin("Key")
	for _, f := range b.fields {
		if f.key {
			w.empty("PropertyRef", "Name", f.name)
		}
	}
	w.end(1)
}

func (w *edmxWriter) property(f field, required bool, more ...string) {
	t := w.getFacets(f)
	w.empty("Property", append([]string{
		"Name", f.name, "Type", t.edmType, "Nullable", when(required, "false"),
		"MaxLength", t.maxLength, "Precision", t.precision, "Scale", t.scale,
	}, more...)...)
}

func (w *edmxWriter) v2Document() {
	w.begin("edmx:Edmx", "Version", "1.0", "xmlns:edmx", "http://schemas.microsoft.com/ado/2007/06/edmx",
		"xmlns:m", v2MetadataNamespace, "xmlns:sap", "http://www.sap.com/Protocols/SAPData")
	w.begin("edmx:DataServices", "m:DataServiceVersion", "2.0")
	w.begin("Schema", "Namespace", w.namespace, "xml:lang", "en", "xmlns", "http://schemas.microsoft.com/ado/2008/09/edm")
	for _, b := range w.blocks {
		w.v2Type(b)
		for _, nav := range b.navigations {
			w.v2Association(b, nav)
		}
	}
	w.begin("EntityContainer", "Name", w.namespace+"_Entities", "m:IsDefaultEntityContainer", "true")
	for _, b := range w.blocks {
		w.empty("EntitySet", "Name", b.name, "EntityType", w.qualified(b.name),
			"sap:searchable", when(b.hasFlag("searchable"), "true"), "sap:addressable", when(b.hasFlag("unaddressable"),
				"false"))
		for _, nav := range b.navigations {
			w.begin("AssociationSet", "Name", association(b, nav), "Association", w.namespace+"."+association(b, nav))
			w.empty("End", "EntitySet", b.name, "Role", "From")
			w.empty("End", "EntitySet", nav.words[1], "Role", "To")
			w.end(1)
		}
	}
}

func association(b *block, nav entry) string { return "assoc_" + b.name + "_" + nav.name }

func (w *edmxWriter) v2Type(b *block) {
	analytical := b.hasFlag("aggregate")
	w.begin("EntityType", "Name", b.typeName, "sap:label", splitIntoWords(strings.TrimPrefix(b.name, "A_")),
		"sap:semantics", when(analytical, "aggregate"))
	w.key(b)
	for _, f := range b.fields {
		dimension := analytical && !f.key && !f.hasFlag("measure") && !strings.HasSuffix(f.name, "Name")
		w.property(f, f.key,
			"ConcurrencyMode", when(b.getSetting("etag") == f.name, "Fixed"),
			"sap:aggregation-role", when(f.hasFlag("measure"), "measure")+when(dimension, "dimension"),
			"sap:display-format", w.getFacets(f).format, "sap:label", f.label, "sap:unit", f.getSetting("unit"),
			"sap:text", f.getSetting("text"), "sap:semantics", b.getSemantics(f), "sap:filter-restriction",
			f.getSetting("restriction"),
			"sap:filterable", when(f.hasFlag("nofilter"), "false"), "sap:sortable", when(f.hasFlag("nosort"), "false"))
	}
	for _, nav := range b.navigations {
		w.empty("NavigationProperty", "Name", nav.name, "Relationship", w.namespace+"."+association(b, nav), "FromRole",
			"From", "ToRole", "To")
	}
	w.end(1)
}

func (w *edmxWriter) v2Association(b *block, nav entry) {
	w.begin("Association", "Name", association(b, nav))
	w.empty("End", "Type", w.qualified(b.name), "Multiplicity", "1", "Role", "From")
	w.empty("End", "Type", w.qualified(nav.words[1]), "Role", "To",
		"Multiplicity", map[string]string{"many": "*", "one": "1", "optional": "0..1"}[nav.words[0]])
	if from, to := parseJoinedFields(nav); len(from) > 0 {
		side := func(role string, names []string, principal bool) {
			w.begin(when(principal, "Principal")+when(!principal, "Dependent"), "Role", role)
			for _, name := range names {
				w.empty("PropertyRef", "Name", name)
			}
			w.end(1)
		}
		w.begin("ReferentialConstraint")
		if nav.hasFlag("many") {
			side("From", from, true)
			side("To", to, false)
		} else {
			side("To", to, true)
			side("From", from, false)
		}
		w.end(1)
	}
	w.end(1)
}

func (w *edmxWriter) v4Document() {
	w.begin("edmx:Edmx", "Version", "4.0", "xmlns:edmx", "http://docs.oasis-open.org/odata/ns/edmx", "xmlns",
		"http://docs.oasis-open.org/odata/ns/edm")
	for _, vocabulary := range [][2]string{
		{"com.sap.vocabularies.Common.v1", "SAP__common"},
		{"Org.OData.Measures.V1", "SAP__measures"},
		{"Org.OData.Core.V1", "SAP__core"},
		{"Org.OData.Capabilities.V1", "SAP__capabilities"},
		{"Org.OData.Aggregation.V1", "SAP__aggregation"},
	} {
		w.begin("edmx:Reference", "Uri", "/vocabularies/"+vocabulary[0]+".xml")
		w.empty("edmx:Include", "Namespace", vocabulary[0], "Alias", vocabulary[1])
		w.end(1)
	}
	w.begin("edmx:DataServices")
	w.begin("Schema", "Namespace", w.namespace, "Alias", "SAP__self")
	for _, b := range w.blocks {
		w.v4Type(b)
		w.v4Actions(b)
	}
	w.v4Container()
	for _, b := range w.blocks {
		for _, f := range b.fields {
			w.v4FieldAnnotations(b, f)
		}
		if b.keyword == "set" {
			w.v4SetAnnotations(b)
		}
	}
}

func (w *edmxWriter) v4Type(b *block) {
	defer w.end(1)
	switch base := b.getSetting("base"); {
	case b.keyword == "enum":
		w.begin("EnumType", "Name", b.name)
		for i, member := range b.words {
			w.empty("Member", "Name", member, "Value", strconv.Itoa(i))
		}
		return
	case b.keyword == "complex":
		w.begin("ComplexType", "Name", b.name)
	case base != "":
		w.begin("EntityType", "Name", b.typeName, "BaseType", w.qualified(base))
	default:
		w.begin("EntityType", "Name", b.typeName)
	}
	w.key(b)
	for _, f := range b.fields {
		w.property(f, f.key || !f.hasFlag("nullable") && !getKind(w.getFacets(f).edmType).isNullable())
	}
	for _, nav := range b.navigations {
		target := w.qualified(nav.words[1])
		if nav.hasFlag("many") {
			target = "Collection(" + target + ")"
		}
		w.begin("NavigationProperty", "Name", nav.name, "Type", target, "Nullable", when(nav.hasFlag("one"), "false"),
			"Partner", nav.getSetting("partner"), "ContainsTarget", when(nav.hasFlag("contained"), "true"))
		from, to := parseJoinedFields(nav)
		for i := range from {
			w.empty("ReferentialConstraint", "Property", from[i], "ReferencedProperty", to[i])
		}
		w.end(1)
	}
	if b.hasFlag("parameters") {
		w.empty("Annotation", "Term", "SAP__common.ResultContext")
	}
}

func (w *edmxWriter) v4Actions(b *block) {
	for action := range strings.SplitSeq(b.getSetting("actions"), ",") {
		if action != "" {
			w.begin("Action", "Name", action, "IsBound", "true")
			w.empty("Parameter", "Name", "_it", "Type", w.qualified(b.name), "Nullable", "false")
			w.end(1)
		}
	}
}

func (w *edmxWriter) v4Container() {
	w.begin("EntityContainer", "Name", "Container")
	for _, b := range w.blocks {
		if b.keyword != "set" {
			continue
		}
		w.begin("EntitySet", "Name", b.name, "EntityType", w.qualified(b.name))
		for _, nav := range b.navigations {
			if !nav.hasFlag("contained") {
				w.empty("NavigationPropertyBinding", "Path", nav.name, "Target", nav.words[1])
			}
		}
		w.end(1)
	}
	w.end(1)
	w.begin("Annotations", "Target", "SAP__self.Container")
	w.begin("Annotation", "Term", "SAP__capabilities.FilterFunctions")
	w.collection("String", strings.Fields("eq ne gt ge lt le and or contains startswith endswith any all")...)
	w.end(1)
	if w.apply {
		w.begin("Annotation", "Term", "SAP__aggregation.ApplySupported")
		w.begin("Record")
		w.begin("PropertyValue", "Property", "Transformations")
		w.collection("String", "aggregate", "groupby", "filter")
		w.end(3)
	}
	w.end(1)
}

func (w *edmxWriter) v4FieldAnnotations(b *block, f field) {
	w.begin("Annotations", "Target", "SAP__self."+b.typeName+"/"+f.name)
	w.empty("Annotation", "Term", "SAP__common.Label", "String", f.label)
	tags := map[string]string{"UpperCase": "IsUpperCase", "NonNegative": "IsDigitSequence",
		"currency-code": "IsCurrency", "unit-of-measure": "IsUnit"}
	for _, trait := range []string{w.getFacets(f).format, b.getSemantics(f)} {
		if tags[trait] != "" {
			w.empty("Annotation", "Term", "SAP__common."+tags[trait])
		}
	}
	if unit := f.getSetting("unit"); strings.HasSuffix(unit, "Currency") {
		w.empty("Annotation", "Term", "SAP__measures.ISOCurrency", "Path", unit)
	} else if unit != "" {
		w.empty("Annotation", "Term", "SAP__measures.Unit", "Path", unit)
	}
	if text := f.getSetting("text"); text != "" {
		w.empty("Annotation", "Term", "SAP__common.Text", "Path", text)
	}
	w.end(1)
}

func (w *edmxWriter) v4SetAnnotations(b *block) {
	w.begin("Annotations", "Target", "SAP__self.Container/"+b.name)
	record := func(term string) {
		w.begin("Annotation", "Term", term)
		w.begin("Record")
	}
	record("SAP__capabilities.SearchRestrictions")
	w.empty("PropertyValue", "Property", "Searchable", "Bool", strconv.FormatBool(b.hasFlag("searchable")))
	w.end(2)
	listFields := func(member, flag string) {
		var names []string
		for _, f := range b.fields {
			if f.hasFlag(flag) {
				names = append(names, f.name)
			}
		}
		w.begin("PropertyValue", "Property", member)
		w.collection("PropertyPath", names...)
		w.end(1)
	}
	isRestricted := func(f field) bool { return f.hasFlag("nofilter") || f.getSetting("restriction") != "" }
	if slices.ContainsFunc(b.fields, isRestricted) {
		record("SAP__capabilities.FilterRestrictions")
		listFields("NonFilterableProperties", "nofilter")
		w.writeExpressionRestrictions(b)
		w.end(2)
	}
	if slices.ContainsFunc(b.fields, func(f field) bool { return f.hasFlag("nosort") }) {
		record("SAP__capabilities.SortRestrictions")
		listFields("NonSortableProperties", "nosort")
		w.end(2)
	}
	if etag := b.getSetting("etag"); etag != "" {
		w.begin("Annotation", "Term", "SAP__core.OptimisticConcurrency")
		w.collection("PropertyPath", etag)
		w.end(1)
	}
	if b.hasFlag("draft") {
		record("SAP__common.DraftRoot")
		w.empty("PropertyValue", "Property", "ActivationAction", "String", w.namespace+".Activate")
		w.end(2)
	}
	w.end(1)
}

func (w *edmxWriter) writeExpressionRestrictions(b *block) {
	w.begin("PropertyValue", "Property", "FilterExpressionRestrictions")
	w.begin("Collection")
	for _, f := range b.fields {
		for expressions, restriction := range v2Restrictions {
			if f.getSetting("restriction") == restriction {
				w.begin("Record")
				w.empty("PropertyValue", "Property", "Property", "PropertyPath", f.name)
				w.empty("PropertyValue", "Property", "AllowedExpressions", "String", expressions)
				w.end(1)
			}
		}
	}
	w.end(2)
}
