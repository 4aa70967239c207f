package i18n

import (
	"encoding/json/v2"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/health"
	"syrup/core/report"
)

// collectKeys returns the string literals that the app passes to T and N.
func collectKeys(t *testing.T) map[string]bool {
	keys := map[string]bool{}
	collect := func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			return true
		}
		name, _ := call.Fun.(*ast.Ident)
		if selector, isSelector := call.Fun.(*ast.SelectorExpr); isSelector {
			name = selector.Sel
		}
		var texts []ast.Expr
		if name != nil && name.Name == "T" {
			texts = call.Args[:1]
		} else if name != nil && name.Name == "N" {
			texts = call.Args[1:]
		}
		for _, text := range texts {
			keys[evaluateString(t, text)] = true
		}
		return true
	}
	for _, root := range []string{"..", "../../cmd/syrup"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err == nil {
				ast.Inspect(file, collect)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return keys
}

func evaluateString(t *testing.T, expression ast.Expr) string {
	switch node := expression.(type) {
	case *ast.BinaryExpr:
		return evaluateString(t, node.X) + evaluateString(t, node.Y)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value)
		return text
	}
	t.Fatalf("T and N take literals, not %#v; use Translate", expression)
	return ""
}

func TestGermanHasExactlyTheAppsTextsWithTheirVerbs(t *testing.T) {
	var german map[string]string
	if err := json.Unmarshal(germanTexts, &german); err != nil {
		t.Fatal(err)
	}
	keys, verbs := collectKeys(t), regexp.MustCompile(`%[a-z]`)
	for key := range keys {
		if german[key] == "" || !slices.Equal(verbs.FindAllString(key, -1), verbs.FindAllString(german[key], -1)) {
			t.Errorf("de.json has %q for %q", german[key], key)
		}
	}
	for key := range german {
		if !keys[key] {
			t.Errorf("de.json has the unused text %q", key)
		}
	}
}

func TestTheCoresFixedTextsAreTranslated(t *testing.T) {
	SetLanguage(German)
	defer SetLanguage(English)
	texts := []string{
		report.NotesNotice, report.DocsNotice, report.HelpNotice, report.CommunityNotice, report.EmbeddingsNotice,
	}
	for _, description := range health.Descriptions {
		texts = append(texts, description.Title, description.Advice)
	}
	for _, sample := range report.Samples() {
		texts = append(texts, sample.Question)
	}
	for _, text := range texts {
		if text != "" && Translate(text) == text {
			t.Errorf("de.terms.json lacks %q", text)
		}
	}
}

func TestFormatDecimalChangesNoDigit(t *testing.T) {
	defer SetLanguage(English)
	for setting, expected := range map[string]string{English: "-1,234,567.50", German: "-1.234.567,50"} {
		SetLanguage(setting)
		if formatted := FormatDecimal("-1234567.50"); formatted != expected {
			t.Errorf("in %s: %s, expected %s", setting, formatted, expected)
		}
	}
	SetLanguage(English)
	rapid.Check(t, func(t *rapid.T) {
		decimal := rapid.StringMatching(`-?[0-9]{0,30}(\.[0-9]{0,14})?(E-7|x)?`).Draw(t, "decimal")
		if formatted := FormatDecimal(decimal); strings.ReplaceAll(formatted, ",", "") != decimal {
			t.Fatalf("%s became %s", decimal, formatted)
		}
	})
}
