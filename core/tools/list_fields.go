package tools

import (
	"context"

	"syrup/core/answer"
	"syrup/core/discovery"
	"syrup/core/render"
)

func listFieldsTool() Tool {
	return Tool{
		Name:        "list-entity-fields",
		Description: "An entity's field names; with q, matching fields with labels and codes.",
		Sources:     dataSource,
		Params:      []Param{{Name: "entity", Required: true}, {Name: "q", Aliases: []string{"query", "search"}}},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			system, err := call.openSystem()
			if err != nil {
				return answer.Answer{}, err
			}
			fields, err := discovery.ListFields(ctx, system.Catalog, call.Args["entity"], call.Args["q"])
			if err != nil {
				return answer.Answer{}, err
			}
			if call.Args["q"] == "" && call.Style.Format == answer.Text {
				return render.WriteLists(fields.Overview, "find them with q", system.origin, call.Style.Budget), nil
			}
			fields.Details.Notices = system.origin
			return render.Write(fields.Details, call.Style)
		},
	}
}
