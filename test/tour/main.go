// Command tour asks a syrup-mcp the demo questions over stdio, and prints its answers and savings: tour PROGRAM
package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"syrup/core/report"
	"syrup/core/version"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Usage: tour PROGRAM")
		os.Exit(2)
	}
	if err := runTour(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTour(ctx context.Context, program string) error {
	// A temporary home leaves the user's settings and log unchanged.
	home, err := os.MkdirTemp("", "syrup-tour")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	core, err := client.NewStdioMCPClient(program, nil, "serve", "--demo", "--max-tokens", "1000", "--home", home)
	if err != nil {
		return err
	}
	defer core.Close()
	if _, err := core.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.ProtocolVersion20251125,
		ClientInfo:      mcp.Implementation{Name: "tour", Version: version.Number},
	}}); err != nil {
		return err
	}

	var total report.Savings
	for _, sample := range report.Samples() {
		fmt.Printf("\n== %s\n   %s", sample.Question, sample.Tool)
		for _, name := range slices.Sorted(maps.Keys(sample.Arguments)) {
			fmt.Printf(" %s=%q", name, sample.Arguments[name])
		}
		answer, savings, err := callSample(ctx, core, sample)
		if err != nil {
			return fmt.Errorf("\n%w", err)
		}
		fmt.Printf("\n\n%s\n\n   %s\n", answer, formatSavings(savings))
		total.Before += savings.Before
		total.After += savings.After
		total.Estimated = total.Estimated || savings.Estimated
	}
	fmt.Printf("\nIn all: %s\nTo ask through a model: %s register --demo --write\n", formatSavings(total), program)
	return nil
}

func callSample(ctx context.Context, core *client.Client, sample report.Sample) (string, report.Savings, error) {
	var savings report.Savings
	result, err := core.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name:      sample.Tool,
		Arguments: sample.Arguments,
		Meta:      mcp.NewMetaFromMap(map[string]any{report.InspectKey: true}),
	}})
	if err != nil {
		return "", savings, err
	}
	answer := mcp.GetTextFromContent(result.Content[0])
	if result.IsError || result.Meta == nil {
		return "", savings, errors.New(answer)
	}
	inspection, err := json.Marshal(result.Meta.AdditionalFields[report.InspectKey])
	if err == nil {
		err = json.Unmarshal(inspection, &savings)
	}
	return answer, savings, err
}

func formatSavings(savings report.Savings) string {
	text := fmt.Sprintf("%d tokens as plain SAP JSON, %d from Syrup (%.1f×)",
		savings.Before, savings.After, savings.Factor())
	if savings.Estimated {
		return "≈" + text
	}
	return text
}
