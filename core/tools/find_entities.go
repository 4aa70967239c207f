package tools

import (
	"context"

	"syrup/core/answer"
	"syrup/core/discovery"
	"syrup/core/render"
)

func findEntitiesTool() Tool {
	return Tool{
		Name:        "find-sap-entities",
		Description: "Finds entities for query-sap by topic.",
		Sources:     dataSource,
		Params:      []Param{{Name: "q", Aliases: []string{"query", "search"}}},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			system, err := call.openSystem()
			if err != nil {
				return answer.Answer{}, err
			}
			found, err := discovery.FindEntities(ctx, system.Catalog, call.Args["q"])
			if err != nil {
				return answer.Answer{}, err
			}
			found.Notices = append(found.Notices, system.origin...)
			return render.Write(found, call.Style)
		},
	}
}
