package saplogon

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows/registry"
)

// listRegisteredFiles returns the files that SAP Logon last used, which an administrator may have moved.
func listRegisteredFiles() (paths []string) {
	key, err := registry.OpenKey(
		registry.CURRENT_USER,
		`Software\SAP\SAPLogon\LandscapeFilesLastUsed`,
		registry.QUERY_VALUE,
	)
	if err != nil {
		return nil
	}
	defer key.Close()
	names, _ := key.ReadValueNames(0)
	for _, name := range names {
		value, _, _ := key.GetStringValue(name)
		path, err := registry.ExpandString(value)
		if err == nil && filepath.IsAbs(path) && strings.EqualFold(filepath.Ext(path), ".xml") {
			paths = append(paths, path)
		}
	}
	return paths
}
