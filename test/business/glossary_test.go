package business_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
	"syrup/core/glossary"
	"syrup/core/textmatch"
)

const minEntityCount = 50

func getServicePath(entityPath string) string {
	if !strings.HasPrefix(entityPath, "/") {
		entityPath = v2Root + entityPath
	}
	return path.Dir(entityPath)
}

// listRealServices returns each service of the glossary with SAP's $metadata and no rows, except those at excluded.
func listRealServices(t *testing.T, excluded []string) []demo.Service {
	t.Helper()
	paths := map[string]bool{}
	for _, entity := range glossary.BuiltIn().Entities {
		for _, entityPath := range entity.Paths {
			paths[getServicePath(entityPath)] = true
		}
	}
	var services []demo.Service
	for servicePath := range paths {
		if !slices.Contains(excluded, servicePath) {
			services = append(services, demo.Service{Path: servicePath, Metadata: readRealDocument(t, servicePath)})
		}
	}
	return services
}

func TestEveryEntityAgreesWithItsRealDocument(t *testing.T) {
	t.Parallel()
	words := glossary.BuiltIn()
	requireNoError(t, words.Validate())
	if len(words.Entities) < minEntityCount {
		t.Errorf("the glossary has %d entities, expected at least %d", len(words.Entities), minEntityCount)
	}
	systems := map[string]*system{}
	for _, entity := range words.Entities {
		for index, entityPath := range entity.Paths {
			// A later path is used only where the services of the earlier ones are inactive.
			var inactive []string
			for _, earlier := range entity.Paths[:index] {
				inactive = append(inactive, getServicePath(earlier))
			}
			key := strings.Join(inactive, " ")
			if systems[key] == nil {
				systems[key] = startSystem(t, listRealServices(t, inactive))
			}
			t.Run(entity.Name+" in "+path.Base(getServicePath(entityPath)), func(t *testing.T) {
				checkEntity(t, systems[key], entity, index == 0)
			})
		}
	}
}

// checkEntity uses each column, word, state, relation and rule of entity in a call. Only the preferred service must
// have every column and word.
func checkEntity(t *testing.T, s *system, entity *glossary.Entity, isPreferred bool) {
	succeeds := func(arguments string) bool {
		return s.send(t, s.textCore, "entity="+entity.Name+"|"+arguments).Err == nil
	}
	assertSuccess := func(arguments string) {
		t.Helper()
		result := s.send(t, s.textCore, "entity="+entity.Name+"|"+arguments)
		if result.Err != nil || strings.Contains(result.Body, "This system lacks") {
			t.Errorf("%s: %v %s", arguments, result.Err, result.Body)
		}
	}
	assertSuccess("top=1")
	if isPreferred {
		assertSuccess("fields=" + strings.Join(entity.Columns, ","))
		for _, word := range entity.ListWordNames() {
			if !succeeds("fields="+word) && !succeeds("expand="+word) && !succeeds("aggregate=sum("+word+")") {
				assertSuccess("filter=" + word + " is not empty")
			}
		}
	}
	for _, state := range entity.ListStateNames() {
		assertSuccess("filter=status = '" + state + "'")
	}
	for field := range entity.Computed {
		assertSuccess("fields=" + field)
	}
	for field, units := range entity.Units {
		assertSuccess("fields=" + field + "," + units)
	}
	for relation := range entity.Relations {
		assertSuccess("filter=has " + relation)
	}
	for _, rule := range entity.Rules {
		assertSuccess("fields=" + rule.Field)
	}
	if entity.Flow != nil {
		assertSuccess("expand=flow|filter=number = 1")
	}
}

func TestEveryEntityWithAServiceHasRowsOnTheDemo(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	for _, entity := range glossary.BuiltIn().Entities {
		if strings.HasPrefix(entity.Name, "salesContract") {
			s.assertErrorContains(t, "entity="+entity.Name, "salescontract", "administrator")
		} else if len(s.queryRows(t, "entity="+entity.Name)) == 0 {
			t.Errorf("entity=%s has no rows", entity.Name)
		}
	}
}

func TestNoNameMeansTwoEntities(t *testing.T) {
	t.Parallel()
	owners := map[string]string{}
	for _, entity := range glossary.BuiltIn().Entities {
		for _, name := range append([]string{entity.Name}, entity.Also...) {
			key := textmatch.Key(name)
			if owner, isTaken := owners[key]; isTaken && owner != entity.Name {
				t.Errorf("%q names both %s and %s", name, owner, entity.Name)
			}
			owners[key] = entity.Name
		}
	}
}

func TestSynonymsApplyToAUsersEntity(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	s.writeConfigFile(t, "glossary.yaml", `synonyms: {open: [pendiente]}
entities:
  - name: ticket
    paths: [`+ticketsPath+`/Ticket]
    words: {amount: [RepairCost]}
    states: {open: IsClosed = false}
`)
	open := getTable("Ticket").whereIn("IsActiveEntity", "true").whereNotIn("IsClosed", "true")
	for _, state := range []string{"offen", "pendiente"} {
		s.assertRows(t, "entity=ticket|filter="+state+"|aggregate=sum(Betrag)", open.sumBy("RepairCost", "Currency"),
			"Currency", "sum(RepairCost)")
	}
}
