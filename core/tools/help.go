package tools

import (
	"context"

	"syrup/core/answer"
	"syrup/core/knowledge/help"
	"syrup/core/settings"
)

// maxOnlineHits is what one request to SAP Help or SAP Community returns.
const maxOnlineHits = 20

func helpSearchTool() Tool {
	return Tool{
		Name:        "sap_help_search",
		Description: "Search SAP Help Portal product guides.",
		Sources:     []settings.Source{settings.SourceHelp},
		Params: []Param{
			queryParam(),
			{Name: "product", Description: "e.g. SAP_S4HANA_CLOUD"},
			{Name: "version"},
			hitsParam(true),
		},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			top, err := call.Int("top", defaultHits, 1, maxOnlineHits)
			if err != nil {
				return answer.Answer{}, err
			}
			filter := help.Filter{Product: call.Args["product"], Version: call.Args["version"]}
			hits, remark, err := call.knowledge().portal.SearchIn(ctx, call.Args["query"], filter, top)
			if err != nil {
				return answer.Answer{}, err
			}
			return renderHits(call, hits, remark)
		},
	}
}

func helpGetTool() Tool {
	return Tool{
		Name:        "sap_help_get",
		Description: "Read a sap_help_search hit.",
		Sources:     []settings.Source{settings.SourceHelp},
		Params:      []Param{{Name: "result_id", Required: true, Aliases: []string{"id", "url"}}, documentPageParam()},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			// Models give it the hits of other searches too.
			return fetch(ctx, call, call.Args["result_id"])
		},
	}
}
