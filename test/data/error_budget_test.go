package data_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"syrup/core/answer"
	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tools"
)

func TestAnErrorAboveTheBudgetIsDetected(t *testing.T) {
	t.Parallel()
	for repeatCount, expected := range map[int]bool{1: false, 100: true} {
		message := strings.Repeat("Field 12345 is wrong. ", repeatCount)
		failing := tools.Tool{
			Name: "fail", Sources: []settings.Source{settings.SourceData},
			Run: func(context.Context, tools.Call) (answer.Answer, error) { return answer.Answer{}, errors.New(message) },
		}
		core := server.New(server.Options{Tools: []tools.Tool{failing}, Home: settings.NewHome(t.TempDir())})
		err := core.Call(t.Context(), server.Request{Tool: failing.Name}).Err
		requireNoError(t, core.Close())
		if wasClipped(err.Error()) != expected {
			t.Errorf("wasClipped is %v for %d sentences: %v", !expected, repeatCount, err)
		}
	}
}

func TestErrorsAboutLongArgumentsFitTheBudget(t *testing.T) {
	t.Parallel()
	s := newSampledSystem(t, dialectV2)
	for _, long := range []string{strings.Repeat("x7", 400), strings.Repeat("lorem 12 ", 100), strings.Repeat("語", 300)} {
		for _, arguments := range []string{
			"entity=%", "entity=%/%", "entity=orders|filter=%", "entity=orders|filter=% = 1",
			"entity=orders|filter=date = %",
			"entity=orders|filter=amount > %", "entity=orders|filter=amount > 5 %", "entity=orders|filter=status = %",
			"entity=orders|filter=customer = '%'", "entity=orders|filter=(date = today %", "entity=orders|filter=has %",
			"entity=orders|fields=%", "entity=orders|expand=%", "entity=orders|groupBy=%", "entity=orders|sort=%",
			"entity=orders|aggregate=%", "entity=orders|aggregate=sum(%)", "entity=orders|top=%", "entity=orders|%=1",
			"entity=orders|currency=%", "entity=orders|compare=%", "list-entity-fields|entity=%",
			"get-sap-data|endpoint=%",
		} {
			s.assertErrorContains(strings.ReplaceAll(arguments, "%", long))
		}
	}
}
