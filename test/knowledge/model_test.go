package knowledge_test

import (
	"flag"
	"testing"
)

var modelURL = flag.String("model-url", "", "base `URL` of a server with a real embedding model, for BenchmarkRanking")

// BenchmarkRanking logs the scores of each set of questions by keywords, and with vectors if -model-url is given.
// The questions in held-out.jsonl are for reporting only: no parameter may be chosen by their scores.
func BenchmarkRanking(b *testing.B) {
	core := indexCorpus(b)
	files := []string{givenQuestions(b), "testdata/tuning.jsonl", "testdata/held-out.jsonl"}
	logScores := func(b *testing.B) {
		client := core.Serve("--max-tokens", "4000")
		for b.Loop() {
			for _, file := range files {
				scoreQuestions(b, client, file)
			}
		}
	}
	b.Run("keywords", logScores)
	if *modelURL != "" {
		b.Log(core.MustRun("docs", "embed", "--model-url", *modelURL))
		b.Run("vectors", logScores)
	}
}
