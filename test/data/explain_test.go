package data_test

import (
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func TestExplainPrintsTheRequestAndReadsNoRows(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	core := harness.New(t)
	runCall := func(arguments ...string) string {
		return core.MustRun(slices.Concat([]string{"call", "--env-file", s.envFile, "query-sap"}, arguments)...)
	}
	total := []string{"entity=sales orders", "filter=status = open", "groupBy=customer", "aggregate=sum(amount)"}
	explanation := runCall(append(total, "--explain")...)
	joined := runCall("entity=customers", "filter=has no revenue where (material = Pump Hose 100)", "--explain")
	for _, request := range s.takeRequests() {
		if strings.Contains(request, "/A_") {
			t.Errorf("--explain sent %s", request)
		}
	}
	if !strings.Contains(explanation, "Aggregate [") || !strings.Contains(joined, "SemiJoin not") {
		t.Errorf("a plan lacks its operator:\n%s\n%s", explanation, joined)
	}

	runCall(total...)
	_, printed, _ := strings.Cut(explanation, "\nGET ")
	printed, _, _ = strings.Cut(printed, "\n")
	isPrinted := func(request string) bool { return printed != "" && strings.HasPrefix(request, printed) }
	if requests := s.takeRequests(); !slices.ContainsFunc(requests, isPrinted) {
		t.Errorf("the printed request %q is not among those sent: %q", printed, requests)
	}
}
