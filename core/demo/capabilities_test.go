package demo_test

import (
	"testing"

	"syrup/core/demo"
)

const restrictedModel = `<Edmx Version="1.0" xmlns:sap="http://www.sap.com/Protocols/SAPData"><DataServices>
<Schema Namespace="Z">
  <EntityType Name="Shift"><Key><PropertyRef Name="ID"/></Key>
    <Property Name="ID" Type="Edm.String" MaxLength="6"/>
    <Property Name="Plant" Type="Edm.String" sap:required-in-filter="true" sap:filter-restriction="single-value"/>
    <Property Name="Lead" Type="Edm.String"/>
    <Property Name="Address" Type="Z.Address"/>
    <NavigationProperty Name="Leader" Relationship="Z.Led" FromRole="Shift" ToRole="Worker"/>
  </EntityType>
  <EntityType Name="Worker"><Key><PropertyRef Name="Badge"/></Key><Property Name="Badge" Type="Edm.String"/></EntityType>
  <ComplexType Name="Address"><Property Name="City" Type="Edm.String"/></ComplexType>
  <Association Name="Led"><End Role="Shift" Type="Z.Shift" Multiplicity="*"/><End Role="Worker" Type="Z.Worker" Multiplicity="1"/></Association>
</Schema>
<Schema Namespace="Container"><EntityContainer Name="All">
  <EntitySet Name="Shifts" EntityType="Z.Shift"/>
  <EntitySet Name="Workers" EntityType="Z.Worker" sap:addressable="false"/>
  <EntitySet Name="Search" EntityType="Z.Worker" sap:requires-filter="true"/>
  <EntitySet Name="Roster" EntityType="Z.Worker" sap:pageable="false" sap:countable="false" sap:searchable="true"/>
</EntityContainer></Schema></DataServices></Edmx>`

func TestCapabilitiesAndExplicitJoins(t *testing.T) {
	workers := []demo.Row{{"Badge": "ann"}, {"Badge": "bob"}}
	check(t, demo.NewGateway(demo.Options{}, demo.Service{
		Path: "/z", Metadata: []byte(restrictedModel), AlphaFields: []string{"ID"},
		Rows: map[string][]demo.Row{"Shifts": {{"ID": "000004", "Plant": "A", "Lead": "bob", "Address/City": "Ulm"}},
			"Workers": workers, "Roster": workers},
		Joins: map[string]map[string]string{"Shifts/Leader": {"Lead": "Badge"}},
	}),
		ok("/z/Shifts?$filter=Plant eq 'A' and ID eq '4'", `"ID":"000004"`),
		ok("/z/Shifts('4')/Leader", `"Badge":"bob"`),
		ok("/z/Shifts?$filter=Plant eq 'A' and Address/City eq 'Ulm'",
			`"Address":{"__metadata":{"type":"Z.Address"},"City":"Ulm"}`),
		ok("/z/Roster?search=ANN", "ann", "!bob"),
		bad("/z/Shifts?$filter=ID eq '4'", "requires a filter on property 'Plant'"),
		bad("/z/Shifts?$filter=Plant eq 'A' or Plant eq 'B'", "single-value"),
		bad("/z/Workers", "not addressable"),
		bad("/z/Search", "requires a filter"),
		bad("/z/Roster?$top=1"), bad("/z/Roster?$skip=1"), bad("/z/Roster/$count"),
		bad("/z/Roster?$inlinecount=allpages"),
	)
}
