//go:build linux && amd64

package windows

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"syrup/core/clients"
	"syrup/test/internal/harness"
)

const uninstallKey = `HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Syrup`

// buildInstaller compiles the released script. The app is a placeholder, since its cgo build takes minutes,
// and the installer is 64-bit and uncompressed, since 32-bit programs need a second Wine.
func (c computer) buildInstaller(version string) string {
	directory := c.TempDir()
	tree := filepath.Join(directory, "windows", "Syrup")
	c.writeFile(filepath.Join(tree, "syrup.exe"), "app "+version)
	c.writeFile(filepath.Join(tree, "THIRD-PARTY-NOTICES.txt"), "notices")
	c.writeFile(filepath.Join(tree, "syrup-mcp.exe"), c.readFile(c.core))
	script := filepath.Join(directory, "syrup.nsi")
	c.writeFile(script, c.readFile(filepath.Join(harness.Root(), "packaging", "windows", "syrup.nsi")))

	icon := exec.Command("go", "run", "./packaging/icons", "assets/icon.png", filepath.Join(directory, "syrup.ico"))
	icon.Dir, icon.Env = harness.Root(), append(os.Environ(), "CGO_ENABLED=0")
	c.runTool(icon)
	c.runTool(
		exec.Command("makensis", "-V2", "-WX", "-DVERSION="+version, "-DNUMBERS="+version+".0", "-DFOR_WINE", script),
	)
	return filepath.Join(directory, "installer.exe")
}

func testInstaller(c computer) {
	programs := c.getProfilePath("AppData/Local/Programs/Syrup")
	installed, config := filepath.Join(programs, "syrup-mcp.exe"), c.getProfilePath(".lmstudio/mcp.json")
	shortcut := c.getProfilePath("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Syrup.lnk")
	c.mustRun("", c.buildInstaller("1.0.0"), "/S")
	c.assertExists(shortcut, true)
	c.mustRun("", installed, "system", "use", "demo")
	c.writeFile(config, `{"mcpServers": {"git": {}}}`)
	c.mustRun("", installed, "register", "lmstudio", "--write")
	var file struct {
		Servers map[string]clients.Entry `json:"mcpServers"`
	}
	c.must(json.Unmarshal([]byte(c.readFile(config)), &file))
	entry := file.Servers["syrup"]
	running := harness.Connect(c.T, c.newCommand(entry.Command, entry.Args...))
	running.Answer("get-sales-orders", nil)

	// The upgrade replaces a core that a client keeps running.
	c.mustRun("", c.buildInstaller("1.1.0"), "/S")
	c.assertContains(c.readFile(filepath.Join(programs, "syrup.exe")), "app 1.1.0")
	c.assertContains(c.mustRun("", "reg", "query", uninstallKey, "/v", "DisplayVersion"), "1.1.0")
	running.Answer("get-business-partners", nil)
	harness.Connect(c.T, c.newCommand(entry.Command, entry.Args...)).Answer("get-sales-orders", nil)

	c.mustRun("", filepath.Join(programs, "uninstall.exe"), "/S")
	harness.WaitUntil(c.T, "the uninstaller has removed its registry key", func() bool {
		_, code := c.run("", "reg", "query", uninstallKey)
		return code != 0
	})
	for _, path := range []string{installed, filepath.Join(programs, "syrup.exe"), shortcut} {
		c.assertExists(path, false)
	}
	if text := c.readFile(config); strings.Contains(text, "syrup") || !strings.Contains(text, "git") {
		c.Errorf("the client's config after the uninstall:\n%s", text)
	}
	c.assertContains(c.readFile(c.getProfilePath(".syrup/settings.json")), "demo")
}
