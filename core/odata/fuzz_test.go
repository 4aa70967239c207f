package odata_test

import (
	"encoding/json/jsontext"
	"strings"
	"testing"

	"syrup/core/odata"
	"syrup/core/value"
)

const tree = `<Edmx Version="4.0"><DataServices><Schema Namespace="N" Alias="A">
<EnumType Name="E"><Member Name="One"/></EnumType><ComplexType Name="C" BaseType="A.C"><Property Name="C" Type="A.C"/><Property Name="E" Type="A.E"/></ComplexType>
<EntityType Name="T"><Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.String"/><Property Name="Day" Type="Edm.DateTime"/>
<Property Name="C" Type="A.C"/><NavigationProperty Name="Kids" Type="Collection(A.T)"/><NavigationProperty Name="Up" Type="A.T"/></EntityType>
<EntityContainer Name="All"><EntitySet Name="Ts" EntityType="A.T"><NavigationPropertyBinding Path="Kids" Target="Ts"/></EntitySet></EntityContainer>
<Annotations Target="A.All/Ts"><Annotation Term="Capabilities.SortRestrictions"><Record><PropertyValue Property="Sortable" Bool="false"/></Record></Annotation></Annotations>
</Schema></DataServices></Edmx>`

// Whatever loads must be whole, since the query engine follows its references unchecked.
func FuzzMetadata(f *testing.F) {
	f.Add(tree)
	f.Add(
		`<Edmx><DataServices><Schema Namespace="N"><EntityType Name="T" BaseType="N.T"><NavigationProperty Name="n" Relationship="N.R" ToRole="b"/></EntityType>
<Association Name="R"><End Role="a" Type="N.T"/><End Role="b" Type="N.T" Multiplicity="*"/></Association><EntityContainer Name="C"><EntitySet Name="S" EntityType="N.T"/>
<AssociationSet Association="N.R"><End Role="a" EntitySet="S"/><End Role="b" EntitySet="S"/></AssociationSet></EntityContainer></Schema></DataServices></Edmx>`,
	)
	f.Fuzz(func(t *testing.T, document string) {
		model, err := odata.ParseMetadata(strings.NewReader(document))
		if err != nil {
			return
		}
		for _, set := range model.Sets {
			rowType := model.Types[set.Type]
			for _, key := range rowType.Keys {
				if rowType.Property(key) == nil {
					t.Errorf("%s lacks its key %s", set.Name, key)
				}
			}
			for _, navigation := range rowType.Navigations {
				if model.Types[model.Target(set, navigation).Type] == nil {
					t.Errorf("%s/%s leads nowhere", set.Name, navigation.Name)
				}
			}
		}
	})
}

func isValidJSON(body string) bool {
	return jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func FuzzRows(f *testing.F) {
	f.Add(
		`{"d":{"__count":"1","results":[{"__metadata":{"uri":"u"},"Id":"1","Day":"\/Date(0+0060)\/","Up":{"Id":"0"},"Kids":{"results":[{"Id":"2"}],"__next":"n"}}]}}`,
		false,
	)
	f.Add(
		`{"@odata.count":1,"value":[{"Id":1,"C":{"E":"One"},"Up":null,"Kids":[{"Kids":[]}],"Kids@odata.nextLink":"n","Tags":["a",{"b":1}]}]}`,
		true,
	)
	model, err := odata.ParseMetadata(strings.NewReader(tree))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, body string, isV4 bool) {
		closed, kids := &odata.Shape{}, &odata.Shape{Path: "Kids"}
		closed.Add("Day", value.DateTime)
		closed.Add("Up/Id", value.String)
		kids.Add("Id", value.Time)
		closed.AddChild(kids)
		for _, shape := range []*odata.Shape{closed, odata.OpenShape(model, model.Types["N.T"])} {
			rows := 0
			reader := odata.Reader{Shape: shape, OnRow: func(value.Row) error { rows++; return nil }}
			page, err := reader.Read(strings.NewReader(body), map[bool]odata.Version{false: odata.V2, true: odata.V4}[isV4])
			if err == nil && (!isValidJSON(body) || page.Rows != rows) {
				t.Errorf("read %d rows and reported %d, valid: %v", rows, page.Rows, isValidJSON(body))
			}
		}
	})
}
