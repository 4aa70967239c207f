package knowledge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"syrup/core/knowledge/vectors/vectorstest"
	"syrup/core/tokens"
	"syrup/test/internal/harness"
)

// BenchmarkCorpus indexes the corpus once and ten times over, and sends each question once to a new server over stdio,
// so that no figure gains from a repeated question. The vectors are random, from a server that takes almost no time.
func BenchmarkCorpus(b *testing.B) {
	directories, questions := unpackCorpus(b), readQuestions(b, givenQuestions(b))
	harness.Binary(b)
	modelServer := vectorstest.Start(b, nil)
	modelServer.Configure(func(behavior *vectorstest.Behavior) { behavior.IgnoresWords = true })
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprintf("pages=%dx", copies), func(b *testing.B) {
			core := harness.New(b)
			started := time.Now()
			for i := range copies {
				for _, directory := range directories {
					core.MustRun("docs", "add", filepath.Base(directory)+strings.Repeat("_", i), directory)
				}
			}
			b.Logf("indexed in %v", time.Since(started))
			b.Run("keywords", func(b *testing.B) { measureSearches(b, core, questions, "index.db") })
			core.MustRun("docs", "embed", "--model-url", modelServer.URL)
			modelServer.TakeInputs()
			b.Run("vectors", func(b *testing.B) { measureSearches(b, core, questions, "vectors.db") })
		})
	}
}

// measureSearches reports wall time, which includes the client's own, and the server's CPU time, which is less
// affected by other load.
func measureSearches(b *testing.B, core *harness.Core, questions []question, fileName string) {
	var milliseconds, firstMilliseconds, cpuMilliseconds, tokenCounts []float64
	peakMegabytes := 0.0
	for b.Loop() {
		client := core.Serve()
		var answers []string
		for _, q := range questions {
			started, startedCPU := time.Now(), readCPUTime(b, client.Command.Process)
			answers = append(answers, client.Answer("search", harness.Args{"query": q.Q}))
			milliseconds = append(milliseconds, time.Since(started).Seconds()*1000)
			cpuMilliseconds = append(cpuMilliseconds, (readCPUTime(b, client.Command.Process)-startedCPU).Seconds()*1000)
		}
		firstMilliseconds = append(firstMilliseconds, milliseconds[len(milliseconds)-len(questions)])
		peakMegabytes = max(peakMegabytes, readPeakMegabytes(b, client.Command.Process))
		client.Close()
		for _, answer := range answers {
			tokenCounts = append(tokenCounts, float64(tokens.Count(answer)))
		}
	}
	file, err := os.Stat(filepath.Join(core.Home, "docs", fileName))
	must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(file.Size())/(1<<20), "file-MB")
	b.ReportMetric(median(milliseconds), "search-ms")
	b.ReportMetric(median(cpuMilliseconds), "search-cpu-ms")
	b.ReportMetric(median(firstMilliseconds), "first-search-ms")
	b.ReportMetric(median(tokenCounts), "search-tokens")
	b.ReportMetric(peakMegabytes, "peak-MB")
}

func readCPUTime(b *testing.B, process *os.Process) (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", process.Pid))
	must(b, err)
	for _, thread := range threads {
		statistics, err := os.ReadFile(thread)
		must(b, err)
		var nanoseconds int64
		_, err = fmt.Sscan(string(statistics), &nanoseconds)
		must(b, err)
		total += time.Duration(nanoseconds)
	}
	return total
}

func readPeakMegabytes(b *testing.B, process *os.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	must(b, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	must(b, err)
	return kibibytes / 1024
}
