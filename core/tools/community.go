package tools

import (
	"context"

	"syrup/core/answer"
	"syrup/core/settings"
)

func communitySearchTool() Tool {
	return Tool{
		Name:        "sap_community_search",
		Description: "Search SAP Community blogs and Q&A; fetch shows answers.",
		Sources:     []settings.Source{settings.SourceCommunity},
		Params:      []Param{queryParam(), hitsParam(true)},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) {
			top, err := call.Int("top", defaultHits, 1, maxOnlineHits)
			if err != nil {
				return answer.Answer{}, err
			}
			forum := call.knowledge().forum
			hits, err := forum.Search(ctx, call.Args["query"], top)
			if err != nil {
				return answer.Answer{}, err
			}
			if forum.AddText(ctx, hits) != nil {
				return renderHits(call, hits, "The text of the posts could not be read; these are snippets.")
			}
			return renderHits(call, hits)
		},
	}
}
