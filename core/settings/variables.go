package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"syrup/core/problem"
)

// SystemVariables are the variables that describe a system.
var SystemVariables = []string{
	"SAP_HOST", "SAP_USER", "SAP_PASS", "SAP_CLIENT", "SAP_LANGUAGE", "SAP_CA_FILE", "SAP_ALLOW_HTTP",
}

// variableAliases maps other SAP tools' names in an .env file to Syrup's.
var variableAliases = map[string]string{
	"SAP_URL": "SAP_HOST", "SAP_BASE_URL": "SAP_HOST", "SAP_USERNAME": "SAP_USER", "SAP_PASSWORD": "SAP_PASS",
	"SAP_MANDT": "SAP_CLIENT", "SAP_MANDANT": "SAP_CLIENT", "SAP_LANG": "SAP_LANGUAGE",
}

const (
	// maxTypoDistance covers two swapped letters.
	maxTypoDistance = 2

	// bundlePasswordVariable holds the password field of the Claude Desktop bundle between two bundlePasswordMarks.
	bundlePasswordVariable = "SYRUP_BUNDLE_PASSWORD"
	bundlePasswordMark     = "[$]"
)

// resolveAliases rewrites a file's variables to Syrup's names. It refuses a file whose
// intent would otherwise be ignored, after which another system or client would answer.
func resolveAliases(variables map[string]string) error {
	var unknownNames []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		own, isAlias := variableAliases[name]
		switch {
		case value == "":
		case own == "SAP_CLIENT" && variables[own] != "" && variables[own] != value:
			return fmt.Errorf("%s and SAP_CLIENT name different clients. Remove one.", name)
		case isAlias:
			variables[own] = cmp.Or(variables[own], value)
		case strings.HasPrefix(name, "SAP_") && !slices.Contains(SystemVariables, name):
			unknownNames = append(unknownNames, name)
		}
	}
	for _, name := range unknownNames {
		for _, own := range SystemVariables {
			if variables[own] == "" && levenshtein.ComputeDistance(name, own) <= maxTypoDistance {
				return fmt.Errorf("%.40s is not a variable of Syrup's. Write %s, or remove the line.", name, own)
			}
		}
	}
	if len(unknownNames) > 0 && variables["SAP_HOST"] == "" {
		const message = "%.40s is not a variable of Syrup's, and SAP_HOST is not set. The variables are %s."
		return fmt.Errorf(message, unknownNames[0], strings.Join(SystemVariables, ", "))
	}
	return nil
}

var errNoVariables = errors.New(
	"it sets none of Syrup's variables. Add lines such as SAP_HOST=…, or do not name the file.",
)

// readBundlePassword returns the password typed into the bundle's form, unless the client may have changed it.
// Clients insert it with JavaScript's String.replace, which turns $$ into $, and $&, $` and $' into text
// around the placeholder. With a $ in the marks, every changed password therefore contains a $.
func readBundlePassword() (string, error) {
	password := strings.TrimPrefix(os.Getenv(bundlePasswordVariable), bundlePasswordMark)
	password = strings.TrimSuffix(password, bundlePasswordMark)
	if !strings.Contains(password, "$") {
		return password, nil
	}
	return "", &problem.Error{
		Kind:   problem.CredentialsMissing,
		Cause:  "The extension's settings can alter a password that contains $, so Syrup did not send it.",
		Action: "save the system in the Syrup app or with `syrup-mcp system add`, and empty the extension's fields",
	}
}
