package notes

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"syrup/core/knowledge"
)

const (
	odataPath       = "/backend/raw/core/W7LegacyProxyVerticle/odata"
	correctionsPath = odataPath + "/svt/snogwscorrins/CorrInsSet"

	maxCorrections = 100
	// Each correction's objects take a request of their own.
	maxObjectLists   = 20
	parallelRequests = 4
)

// odataList is an OData V2 collection.
type odataList struct {
	Count   scalar `json:"__count"`
	Results []row
}

func parseODataList(body []byte) (list odataList, readable bool) {
	var envelope struct{ D odataList }
	err := knowledge.DecodeReply(body, &envelope)
	return envelope.D, err == nil && envelope.D.Results != nil
}

// quoteODataLiteral quotes text for OData and escapes it for a URL.
func quoteODataLiteral(text string) string {
	return "%27" + strings.ReplaceAll(url.QueryEscape(strings.ReplaceAll(text, "'", "''")), "+", "%20") + "%27"
}

func countCorrections(instructions table) (count int) {
	for _, item := range instructions.Items {
		number, _ := strconv.Atoi(item["NumberOfCorrin"].JoinLines())
		count += max(number, 1)
	}
	return count
}

// corrections lists each correction instruction with the objects that it changes.
func (n *Note) corrections(ctx context.Context) (string, error) {
	instructions, err := n.library.readList(ctx, fmt.Sprintf("%s?$filter=SapNotesNumber%%20eq%%20%s&$top=%d",
		correctionsPath, quoteODataLiteral(fmt.Sprintf("%010s", n.number)), maxCorrections))
	if err != nil || len(instructions) == 0 {
		summary := list{"", n.detail.CorrectionInstructions, "SoftwareComponent,NumberOfCorrin"}.String()
		if err != nil {
			return summary + "\nThe single corrections could not be read. " + err.Error(), ctx.Err()
		}
		return summary + "\nSAP did not list the single corrections.", nil
	}

	rows := make([]row, len(instructions))
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for i, instruction := range instructions {
		rows[i] = row{
			"Correction": scalar(trimZeros(instruction["Aleid"].JoinLines())),
			"Releases":   scalar(releaseRange(instruction["Name"], instruction["VerFrom"], instruction["VerTo"])),
			"Objects":    "(not read)",
		}
		if i < maxObjectLists {
			group.Go(func() error {
				objects, err := n.library.changedObjects(ctx, instruction)
				if err == nil {
					rows[i]["Objects"] = scalar(objects)
				}
				return err
			})
		}
	}
	remark := ""
	if err := group.Wait(); err != nil {
		remark = "Some objects could not be read. " + err.Error()
	}
	caption := ""
	if total := countCorrections(n.detail.CorrectionInstructions); total > len(rows) {
		caption = fmt.Sprintf("The first %d of %d; the link has all.", len(rows), total)
	}
	return joinPresent("\n", list{caption, table{rows}, "Correction,Releases,Objects"}.String(), remark), ctx.Err()
}

func (l *Library) changedObjects(ctx context.Context, instruction row) (string, error) {
	var key []string
	for _, name := range []string{"Aleid", "PakId", "Insta", "Vernr", "Name", "VerFrom", "VerTo"} {
		key = append(key, name+"="+quoteODataLiteral(string(instruction[name])))
	}
	objects, err := l.readList(ctx, correctionsPath+"("+strings.Join(key, ",")+")/TADIR")
	var names []string
	for _, object := range objects {
		names = append(names, joinPresent(" ", object["ObjType"].JoinLines(), object["ObjName"].JoinLines()))
	}
	return strings.Join(slices.Compact(names), "; "), err
}

func (l *Library) readList(ctx context.Context, path string) ([]row, error) {
	body, err := l.readRecent(ctx, path)
	if err != nil {
		return nil, err
	}
	parsed, readable := parseODataList(body)
	if !readable {
		l.forget(path)
		return nil, newFormatError("the corrections")
	}
	return parsed.Results, nil
}
