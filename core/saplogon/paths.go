package saplogon

import (
	"os"
	"path/filepath"
	"runtime"

	"syrup/core/files"
)

// findDefaultFiles returns the paths at which SAP GUI keeps its landscape. They need not exist.
func findDefaultFiles() (paths []string) {
	if path := os.Getenv("SAPLOGON_LSXML_FILE"); path != "" {
		paths = append(paths, files.AbsolutePath(path))
	}
	switch runtime.GOOS {
	case "windows":
		directory := filepath.Join(os.Getenv("APPDATA"), "SAP", "Common")
		paths = append(paths, filepath.Join(directory, "SAPUILandscape.xml"))
		paths = append(paths, filepath.Join(directory, "SAPUILandscapeGlobal.xml"))
	case "darwin":
		paths = append(paths, files.AbsolutePath("~/Library/Preferences/SAP/SAPGUILandscape.xml"))
	default:
		paths = append(paths, files.AbsolutePath("~/.SAPGUI/SAPGUILandscape.xml"))
	}
	return append(paths, listRegisteredFiles()...)
}
