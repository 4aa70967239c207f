package app_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"syrup/core/modelserver/modeltest"
	"syrup/core/report"
	"syrup/core/settings"
)

const (
	topCustomersArguments   = `{"entity":"sales orders","groupBy":"customer","aggregate":"sum(amount)"}`
	revenueByMonthArguments = `{"entity":"revenue","filter":"date in last year","groupBy":"month(date)","aggregate":"sum(amount)"}`
)

// withModel saves a scripted model server, which gives replies in order.
func (u *user) withModel(replies ...modeltest.Reply) *modeltest.Server {
	server := modeltest.Start(u.t, replies...)
	u.updateSettings(func(saved *settings.Settings) { saved.ModelURL = server.URL })
	return server
}

func (u *user) askQuestion(question string) {
	u.t.Helper()
	u.waitForText(modeltest.ModelName, "Send")
	entry := u.findEntryByPlaceholder("Ask a")
	entry.SetText(question)
	pressEnter(entry)
}

func TestATypedQuestionEndsInAGridAndAChart(t *testing.T) {
	u := newReturningUser(t)
	model := u.withModel(
		modeltest.CallReply("query-sap", topCustomersArguments),
		modeltest.TextReply("The largest ordered **987,654,321**."),
		modeltest.CallReply("query-sap", `{"entity":"no such entity"}`),
		modeltest.CallReply("query-sap", revenueByMonthArguments), modeltest.TextReply("Here it is by month."))
	u.launch().waitForText(modeltest.ModelName)
	u.checkLayout("ask-empty")
	u.askQuestion("Who are our top customers?")
	u.waitForText("The largest ordered 987,654,321.",
		"are in no result from SAP: 987,654,321", "Sales orders by customer")
	if grid, chart := u.findGrid(), u.findChart(); len(grid.Rows) < 5 ||
		chart.IsLine || chart.Points[0].Value < chart.Points[1].Value {
		t.Errorf("%d rows, and the chart has %+v", len(grid.Rows), chart.Points)
	}
	u.checkLayout("ask-bars")

	u.askQuestion("And our revenue by month?")
	u.waitForText("Here it is by month.", "Revenue by month, last year")
	u.waitForNoText("no such entity")
	if chart := u.findChart(); !chart.IsLine {
		t.Errorf("periods are drawn as bars: %+v", chart.Points)
	}
	u.checkLayout("ask-line")
	isFirstQuestion := func(sent modeltest.Message) bool { return strings.Contains(sent.Content, "top customers") }
	if !slices.ContainsFunc(model.GetRequests()[2].Messages, isFirstQuestion) {
		t.Error("the follow-up was sent without the first question")
	}
	u.tapButton("Who are our top customers?")
	u.waitForText("Sales orders by customer")
	u.tapButton("New")
	u.waitForText("start from one of these")
}

func TestStopEndsATurnAndKeepsTheConversation(t *testing.T) {
	u := newReturningUser(t)
	u.withModel(modeltest.BlockingReply("Let me think"), modeltest.TextReply("Hello."))
	u.launch().askQuestion("A slow question")
	u.waitForText("Let me think", "is working on it")
	u.checkLayout("ask-working")
	u.tapButton("Stop")
	u.waitForText("Stopped.")
	u.askQuestion("Another question")
	u.waitForText("Hello.", "not based on SAP data", "A slow question")
	u.checkLayout("ask-no-call")
}

func TestThePickedModelGetsTheQuestion(t *testing.T) {
	u := newReturningUser(t)
	model := u.withModel(modeltest.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"out of memory"}}`})
	model.SetDocument("/v1/models", `{"data":[{"id":"`+modeltest.ModelName+`"},{"id":"second-model"}]}`)
	u.launch().selectOption("second-model")
	u.waitUntil("the saved model", func() bool { return u.loadSettings().Model == "second-model" })
	u.tapButton(report.Samples()[0].Question)
	u.waitForText("out of memory")
	u.checkLayout("ask-failing")
	if requested := model.GetRequests()[0].Model; requested != "second-model" {
		t.Errorf("the question went to %q", requested)
	}
}

func TestWithoutAModelServerSamplesStillRun(t *testing.T) {
	u := newReturningUser(t).launch()
	u.waitForText("No model server was found", "lmstudio.ai", "Qwen3 4B")
	u.checkLayout("ask-no-model")
	entry := u.findEntryByPlaceholder("Ask a")
	entry.SetText("My own question")
	pressEnter(entry)
	u.waitForText("A typed question needs a model")
	u.tapButton("Close")
	if entry.Text != "My own question" {
		t.Errorf("the typed question became %q", entry.Text)
	}
	u.tapButton(report.Samples()[0].Question)
	u.findChart()
	u.tapButton("Samples…")
	u.pickOption("in Germany")
	u.waitForText("Business partners, country = DE")
	u.findGrid()
	u.checkLayout("ask-list")

	model := modeltest.Start(t)
	u.tapButton("Server…")
	u.fillEntries("Address", model.URL)
	u.checkLayout("ask-server")
	u.tapButton("Save")
	u.waitForText(modeltest.ModelName)
}

// The core refuses the host before it sends a request, and the test never allows it.
func TestAModelServerOnAnotherComputerNeedsConsent(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton("Server…")
	u.fillEntries("Address", "http://models.invalid:1234/v1")
	u.tapButton("Save")
	u.waitForText("models.invalid", "Business data would be sent to it.", "Allow this host")
	if saved := u.loadSettings(); saved.ModelURL != "" || len(saved.AllowedModelHosts) > 0 {
		t.Errorf("saved %+v", saved)
	}
}
