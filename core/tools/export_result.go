package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"syrup/core/answer"
	"syrup/core/export"
	"syrup/core/meter"
	"syrup/core/query"
	"syrup/core/render"
	"syrup/core/report"
	"syrup/core/result"
	"syrup/core/value"
)

func exportResultTool() Tool {
	return Tool{
		Name:        "export-sap-result",
		Description: "Saves all rows of the last SAP answer as a file.",
		Sources:     dataSource,
		WritesFiles: true,
		Params:      []Param{{Name: "format", Description: "xlsx (default) or csv"}},
		Run:         exportLastQuery,
	}
}

func exportLastQuery(ctx context.Context, call Call) (answer.Answer, error) {
	last := call.Backends.data.lastQuery.Load()
	if last == nil {
		return answer.Answer{}, errors.New("There is no result to save yet. Call query-sap first, and then this tool.")
	}
	format := strings.ToLower(strings.TrimPrefix(cmp.Or(call.Args["format"], "xlsx"), "."))
	if format == "excel" {
		format = "xlsx"
	}
	path, err := export.NewDownloadPath(last.request.Entity, format)
	if err != nil {
		return answer.Answer{}, err
	}
	request := last.request
	request.Top, request.Skip, request.Expand = 0, 0, ""
	saved, err := saveExport(ctx, last.system, request, path)
	if err != nil {
		return answer.Answer{}, err
	}
	summary := &result.Result{Layout: result.NewTextLayout("file", "rows"), IsGrouped: true, Notices: last.system.origin}
	summary.AddRow(saved.File, fmt.Sprint(saved.Rows))
	if last.request.Expand != "" {
		summary.Notices = append([]string{"The file is one flat table, without the rows of expand."}, summary.Notices...)
	}
	return render.Write(summary, call.Style)
}

// Export saves the whole result of a call of a tool that has NewRequest.
func (t Tool) Export(ctx context.Context, call Call, path string) (report.Export, error) {
	request, err := t.NewRequest(call, math.MaxInt32)
	if err != nil {
		return report.Export{}, err
	}
	system, err := call.openSystem()
	if err != nil {
		return report.Export{}, err
	}
	return saveExport(ctx, system, request, path)
}

func saveExport(ctx context.Context, system openedSystem, request query.Request, path string) (report.Export, error) {
	sink := &fileSink{path: path}
	defer sink.abort()
	start := time.Now()
	// No model reads the file, so there are no savings to count.
	exported, err := system.Export(meter.Uncounted(ctx), request, sink)
	if err != nil {
		return report.Export{}, err
	}
	notices := slices.Concat(exported.Notices, system.origin)
	details := export.Details{
		Question: describeRequest(request, exported.Condition),
		System:   system.config.Name,
		Time:     start,
		Notices:  notices,
	}
	return report.Export{File: path, Rows: exported.Total, Notes: notices}, sink.writer.Commit(details)
}

func describeRequest(request query.Request, condition string) string {
	var description strings.Builder
	description.WriteString(request.Entity)
	for _, argument := range [][2]string{
		{"filter", condition}, {"groupBy", request.GroupBy}, {"aggregate", request.Aggregate}, {"compare", request.Compare},
		{"currency", request.Currency}, {"sort", request.Sort},
	} {
		if argument[1] != "" {
			description.WriteString("; " + argument[0] + ": " + argument[1])
		}
	}
	return description.String()
}

// fileSink implements query.Sink.
type fileSink struct {
	path   string
	writer *export.Writer
}

func (s *fileSink) Open(layout result.Layout) (err error) {
	s.abort()
	s.writer, err = export.Create(s.path, render.NewReportColumns(layout.Columns))
	return err
}

func (s *fileSink) Write(rows []value.Row) error {
	for _, row := range rows {
		if err := s.writer.WriteRow(row.Values); err != nil {
			return err
		}
	}
	return nil
}

func (s *fileSink) abort() {
	if s.writer != nil {
		s.writer.Abort()
	}
}
