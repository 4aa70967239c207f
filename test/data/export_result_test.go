package data_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/xuri/excelize/v2"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func TestExportFromTheChatSavesTheWholeLastResult(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	downloadDirectory := t.TempDir()
	core := harness.New(t, "XDG_DOWNLOAD_DIR="+downloadDirectory)
	client, otherClient := core.Serve("--env-file", s.envFile), core.Serve("--env-file", s.envFile)
	tools := client.Tools()
	index := slices.IndexFunc(tools, func(tool mcp.Tool) bool { return tool.Name == "export-sap-result" })
	if index < 0 || *tools[index].Annotations.ReadOnlyHint {
		t.Fatal("export-sap-result is missing, or is annotated as read-only")
	}

	client.Answer("get-sales-orders", harness.Args{"filter": "status = open", "top": 2})
	if reply := otherClient.Call("export-sap-result", nil); !reply.IsError || !strings.Contains(reply.Text, "query-sap") {
		t.Errorf("a client that made no call got %+v", reply)
	}
	if reply := client.Call("export-sap-result", harness.Args{"format": "../pdf"}); !reply.IsError {
		t.Errorf("an unknown format got %+v", reply)
	}
	reply := client.Answer("export-sap-result", nil)
	client.Answer("export-sap-result", harness.Args{"format": "csv"})
	saved, err := os.ReadDir(downloadDirectory)
	requireNoError(t, err)
	workbooks, _ := filepath.Glob(filepath.Join(downloadDirectory, "*.xlsx"))
	if len(saved) != 2 || len(workbooks) != 1 || !strings.Contains(reply, filepath.Base(workbooks[0])) {
		t.Fatalf("files %v, reply %q", saved, reply)
	}

	workbook, err := excelize.OpenFile(workbooks[0])
	requireNoError(t, err)
	defer workbook.Close()
	rows, err := workbook.GetRows("Data")
	requireNoError(t, err)
	details, err := workbook.GetRows("Details")
	requireNoError(t, err)
	if expected := len(filterIn(getRows("A_SalesOrder"), "OverallSDProcessStatus", "A", "B")); len(rows)-1 != expected {
		t.Errorf("%d rows, expected %d", len(rows)-1, expected)
	}
	cells := strings.Join(slices.Concat(slices.Concat(rows...), slices.Concat(details...)), "|")
	for _, expected := range []string{"Sold-to Party", "Acme Industries Inc.", "not started", "status = open"} {
		if !strings.Contains(cells, expected) {
			t.Errorf("no cell holds %q", expected)
		}
	}
}
