package test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syrup/test/internal/harness"
)

// readManual returns the text of each page by its path.
func readManual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(harness.Root(), "README.md")) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(content)
	}
	return pages
}

// splitArguments splits a command line whose only shell syntax is double quotes and a trailing comment.
func splitArguments(line string) (arguments []string) {
	line, _, _ = strings.Cut(line, " # ")
	for _, argument := range regexp.MustCompile(`(?:"[^"]*"|\S)+`).FindAllString(line, -1) {
		arguments = append(arguments, strings.ReplaceAll(argument, `"`, ""))
	}
	return arguments
}

// The demo's figures follow the date, so an example is checked for its outcome and not for its output.
func TestEveryDemoCommandInTheManualRuns(t *testing.T) {
	t.Parallel()
	example := regexp.MustCompile(`(?m)^(?:\$ )?(?:bin/)?syrup-mcp (.*--demo.*)\n(.*)`)
	// These commands wait for a client or a model, and have tests of their own.
	blockingCommands := []string{"serve", "ask"}
	exampleCount := 0
	for path, page := range readManual(t) {
		for _, line := range regexp.MustCompile(`(?m)^.*syrup-mcp .*--demo`).FindAllStringIndex(page, -1) {
			match := example.FindStringSubmatch(page[line[0]:])
			if match == nil || !strings.HasPrefix(page[line[0]:], match[0]) {
				continue
			}
			arguments := splitArguments(match[1])
			if slices.Contains(blockingCommands, arguments[0]) {
				continue
			}
			exampleCount++
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				command := harness.New(t).Command(arguments...)
				command.Dir = t.TempDir()
				output, err := command.CombinedOutput()
				isEmpty, showsEmpty := strings.HasPrefix(string(output), "No rows"), strings.HasPrefix(match[2], "No rows")
				if err != nil || isEmpty != showsEmpty {
					t.Errorf("syrup-mcp %s: error %v, output:\n%s", match[1], err, output)
				}
			})
		}
	}
	if exampleCount < 40 {
		t.Errorf("found %d examples, expected at least 40", exampleCount)
	}
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\pL\pN -]`)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			hasAnchor := slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			})
			if _, err := os.Stat(target); err != nil || match[2] != "" && !hasAnchor {
				t.Errorf("%s: the link %s has no target", filepath.Base(path), match[0])
			}
		}
	}
}
