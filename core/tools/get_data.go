package tools

import (
	"context"

	"syrup/core/answer"
	"syrup/core/rawread"
	"syrup/core/render"
)

func getDataTool() Tool {
	return Tool{
		Name:        "get-sap-data",
		Description: "Reads an OData path. Prefer query-sap.",
		Sources:     dataSource,
		Params: []Param{
			{
				Name:        "endpoint",
				Required:    true,
				Description: "/sap/opu/odata/sap/SERVICE/Set('key')",
				Aliases:     []string{"path", "url"},
			},
			{Name: "raw", Type: Boolean, Description: "SAP's own body"},
		},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			raw, err := call.Bool("raw")
			if err != nil {
				return answer.Answer{}, err
			}
			system, err := call.openSystem()
			if err != nil {
				return answer.Answer{}, err
			}
			resource, err := rawread.Read(
				ctx,
				system.Catalog,
				rawread.Request{Path: call.Args["endpoint"], IsRaw: raw, TokenBudget: call.Style.Budget},
			)
			if err != nil {
				return answer.Answer{}, err
			}
			if resource.Result == nil {
				return render.WriteRaw(resource.Body, resource.IsTruncated, system.origin, call.Style), nil
			}
			resource.Result.Notices = append(resource.Result.Notices, system.origin...)
			return render.Write(resource.Result, call.Style)
		},
	}
}
