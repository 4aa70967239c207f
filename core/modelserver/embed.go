package modelserver

import (
	"context"
	"fmt"

	openai "github.com/sashabaranov/go-openai"
)

// CreateEmbeddings returns one vector for each of texts, in the same order and of equal length, in one request.
// The vectors are the server's own: they are not necessarily normalised.
func (c *Client) CreateEmbeddings(ctx context.Context, model string, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, inferenceTimeout)
	defer cancel()
	request := openai.EmbeddingRequestStrings{Model: openai.EmbeddingModel(model), Input: texts}
	response, err := c.api.CreateEmbeddings(ctx, request)
	if err != nil {
		return nil, c.classifyError(ctx, model, err)
	}
	vectors := make([][]float32, len(texts))
	for _, entry := range response.Data {
		if entry.Index >= 0 && entry.Index < len(vectors) {
			vectors[entry.Index] = entry.Embedding
		}
	}
	for i, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			err := fmt.Errorf("the embedding of input %d of %d is missing or has another dimension", i+1, len(texts))
			return nil, c.classifyError(ctx, model, err)
		}
	}
	return vectors, nil
}
