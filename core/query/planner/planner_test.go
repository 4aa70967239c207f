package planner_test

import (
	"strings"
	"testing"

	"syrup/core/query/internal/querytest"
	"syrup/core/query/plan"
	"syrup/core/query/planner"
	"syrup/core/query/schema"
)

func TestPlansMatchTheGoldenFiles(t *testing.T) {
	for name, service := range map[string]struct {
		isV4    bool
		lacking schema.Capabilities
	}{
		"v2":         {},
		"v4":         {isV4: true},
		"restricted": {lacking: schema.PathFilter | schema.OrderBy | schema.Count | schema.FewRows},
	} {
		t.Run(name, func(t *testing.T) {
			names := querytest.NewSchema(t, service.isV4)
			querytest.CheckGolden(t, "testdata/"+name+".golden", func(call string) string {
				statement, err := querytest.Bind(names, call)
				if err != nil {
					t.Fatalf("%s: %v", call, err)
				}
				answer := planner.Rewrite(statement)
				root, err := planner.Build(answer.Query, schema.Restrictions{statement.Entity.GetID(): service.lacking})
				if err != nil {
					return "error: " + err.Error()
				}
				return plan.Format(root) + strings.Join(answer.Notes.Notices, "\n")
			})
		})
	}
}
