package vectors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"syrup/core/modelserver"
)

const (
	// fingerprintText is embedded with every request. Names do not identify a model: llama.cpp answers with whichever
	// model it has loaded, and a user may replace the model behind a name.
	fingerprintText = "Sales orders, invoices and payments"
	// minFingerprintSimilarity tolerates the rounding of other hardware.
	minFingerprintSimilarity = 0.95
	// minTruncatedBytes is the size below which a rejected input is not considered too long.
	minTruncatedBytes = 100
	// recommendedFamily is part of the name of report.RecommendedEmbeddingModel on every server.
	recommendedFamily = "granite-embedding"
)

// ErrOtherModel means that the server's vectors are not comparable to the stored ones.
var ErrOtherModel = errors.New("the model server has another model than the one that computed the stored vectors")

// Model identifies the model behind the stored vectors.
type Model struct {
	Name, URL string
	// usesAPIKey is false for a discovered server, which must not receive the key.
	usesAPIKey  bool
	fingerprint vector
}

// embedder computes vectors with one model.
type embedder struct {
	client *modelserver.Client
	model  Model
}

// connect selects the named model, or the most suitable one if name is empty. It does not compute the fingerprint.
func connect(ctx context.Context, options modelserver.Options, name string) (*embedder, error) {
	client, err := modelserver.Connect(ctx, options, modelserver.KindEmbedding)
	if err != nil {
		return nil, err
	}
	if name == "" {
		models, err := client.ListModels(ctx)
		if err != nil {
			return nil, err
		}
		isRecommended := func(m modelserver.Model) bool { return strings.Contains(m.Name, recommendedFamily) }
		if index := slices.IndexFunc(models, isRecommended); index >= 0 {
			name = models[index].Name
		} else if len(models) == 1 && strings.HasSuffix(models[0].Name, ".gguf") {
			// llama.cpp lists its file's name, which need not tell the kind. It rejects the request if that is wrong.
			name = models[0].Name
		}
	}
	selected, err := client.SelectModel(ctx, name, modelserver.KindEmbedding)
	if err != nil {
		return nil, err
	}
	return &embedder{client, Model{Name: selected.Name, URL: client.URL(), usesAPIKey: options.URL != ""}}, nil
}

// reconnect connects to the model behind the stored vectors.
func reconnect(ctx context.Context, options modelserver.Options, stored Model) (*embedder, error) {
	e, err := connect(ctx, stored.applyTo(options), stored.Name)
	if err != nil {
		return nil, err
	}
	e.model = stored
	return e, nil
}

func (m Model) applyTo(options modelserver.Options) modelserver.Options {
	options.URL = m.URL
	if !m.usesAPIKey {
		options.APIKey = ""
	}
	return options
}

func (m Model) matchesFingerprint(fingerprint vector) bool {
	return len(fingerprint) == len(m.fingerprint) && fingerprint.dot(m.fingerprint) >= minFingerprintSimilarity
}

// getPrefixes returns what the model's publisher prescribes before a query and before a document.
func (m Model) getPrefixes() (query, document string) {
	contains := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(m.Name), part) })
	}
	switch {
	case contains("nomic-embed"):
		return "search_query: ", "search_document: "
	case contains("embeddinggemma"):
		return "task: search result | query: ", "title: none | text: "
	case contains("qwen3-embedding"):
		return "Instruct: Given a question, retrieve the documentation that answers it\nQuery:", ""
	case contains("e5-small", "e5-base", "e5-large"):
		return "query: ", "passage: "
	case contains("arctic-embed2", "arctic-embed-m-v2", "arctic-embed-l-v2"):
		return "query: ", ""
	case contains("arctic-embed", "mxbai-embed-large", "bge-small", "bge-base", "bge-large"):
		return "Represent this sentence for searching relevant passages: ", ""
	}
	return "", ""
}

// embed returns a vector for each text. The first call of a new embedder records the fingerprint; the others check it.
func (e *embedder) embed(ctx context.Context, prefix string, texts ...string) ([]vector, error) {
	var inputs []string
	for _, text := range texts {
		inputs = append(inputs, prefix+text)
	}
	embeddings, err := e.client.CreateEmbeddings(ctx, e.model.Name, append(inputs, fingerprintText))
	if err != nil {
		return nil, err
	}
	vectors := make([]vector, len(embeddings))
	for i, values := range embeddings {
		if vectors[i], err = normalize(values); err != nil {
			return nil, fmt.Errorf("%s: %w.", e.model.Name, err)
		}
	}
	fingerprint := vectors[len(texts)]
	if e.model.fingerprint == nil {
		e.model.fingerprint = fingerprint
	} else if !e.model.matchesFingerprint(fingerprint) {
		return nil, ErrOtherModel
	}
	return vectors[:len(texts)], nil
}

// embedDocuments isolates and truncates a text that the server rejects: llama.cpp fails the whole request if one input
// exceeds its batch size, and has no error code for that.
func (e *embedder) embedDocuments(ctx context.Context, texts []string) ([]vector, error) {
	_, prefix := e.model.getPrefixes()
	vectors, err := e.embed(ctx, prefix, texts...)
	code := modelserver.GetCode(err)
	switch {
	case code != modelserver.CodeRequestFailed && code != modelserver.CodeContextExceeded:
		return vectors, err
	case len(texts) == 1 && len(texts[0]) < 2*minTruncatedBytes:
		return nil, err
	}
	// If the fingerprint alone fails, the inputs are not the cause.
	if _, err := e.embed(ctx, prefix); err != nil {
		return nil, err
	}
	if len(texts) == 1 {
		// A failure that was transient must not truncate the text.
		if vectors, err := e.embed(ctx, prefix, texts...); err == nil {
			return vectors, nil
		}
		return e.embedDocuments(ctx, []string{truncate(texts[0], len(texts[0])/2)})
	}
	vectors = nil
	for half := range slices.Chunk(texts, (len(texts)+1)/2) {
		halfVectors, err := e.embedDocuments(ctx, half)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, halfVectors...)
	}
	return vectors, nil
}

func truncate(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
