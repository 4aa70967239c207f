package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"syrup/core/files"
)

// parseEnvFile takes values literally. The .env libraries expand $, cut at # or drop quotes
// inside a value, and each password so changed is a step towards a locked SAP user.
// Relative paths start in baseDirectory, since clients start cores anywhere.
func parseEnvFile(text, baseDirectory string) (map[string]string, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("line 1: the file is not plain text. Save it as UTF-8.")
	}
	variables := map[string]string{}
	for index, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		left, right, assigns := strings.Cut(line, "=")
		words := strings.Fields(left)
		if len(words) > 1 && (words[0] == "export" || strings.EqualFold(words[0], "set")) {
			words = words[1:]
		}
		// Other programs' lines may follow rules of their own.
		if len(words) == 0 || !isOurVariable(strings.ToUpper(words[0])) {
			continue
		}
		name := strings.ToUpper(words[0])
		if !assigns || len(words) > 1 || strings.Contains(name, ":") {
			return nil, fmt.Errorf("line %d: write NAME=value.", index+1)
		}
		value, err := parseEnvValue(right, strings.Contains(name, "PASS") || strings.Contains(name, "TOKEN"))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", index+1, err)
		}
		if name == "SAP_CA_FILE" || name == "PFX_PATH" || name == "SYRUP_HOME" {
			value = files.ResolvePath(baseDirectory, value)
		}
		variables[name] = value
	}
	return variables, resolveAliases(variables)
}

func isOurVariable(name string) bool {
	family, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"SAP", "PFX", "SYRUP"}, family) ||
		slices.Contains([]string{"MAX_JWT_AGE_H", "HEADFUL", "LOG_LEVEL", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"}, name)
}

func parseEnvValue(raw string, secret bool) (string, error) {
	value := strings.TrimSpace(raw)
	switch {
	case !utf8.ValidString(value):
		return "", errors.New("the value is not UTF-8. Save the file as UTF-8.")
	case strings.HasPrefix(value, "“"), strings.HasPrefix(value, "‘"), strings.HasPrefix(value, "„"):
		return "", errors.New("the value starts with a typographic quote. Put it in straight single quotes.")
	case !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'"):
		value, _, _ = strings.Cut(raw, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return strings.TrimSpace(value), nil
	}
	quote := value[0]
	for end := 1; end < len(value); end++ {
		if value[end] != quote {
			continue
		}
		if rest := value[end+1:]; rest != "" && (rest[0] == '#' || !strings.HasPrefix(strings.TrimSpace(rest), "#")) {
			continue
		}
		value = value[1:end]
		hasEscape := strings.Contains(value, `\\`) || strings.Contains(value, `\"`) || strings.Contains(value, `\$`)
		if secret && quote == '"' && hasEscape {
			return "", errors.New("programs differ on what a backslash means in double quotes. " +
				"Put the exact value in single quotes.")
		}
		return value, nil
	}
	return "", errors.New("the value's quote is not closed. Put the whole value in single quotes.")
}
