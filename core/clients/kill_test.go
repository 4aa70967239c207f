package clients_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"syrup/core/clients"
	"syrup/core/settings"
)

const saverVariable = "SYRUP_TEST_SAVE_IN"

func TestMain(m *testing.M) {
	if directory := os.Getenv(saverVariable); directory != "" {
		saveUntilKilled(directory)
	}
	os.Exit(m.Run())
}

func saveUntilKilled(directory string) {
	host := clients.Host{OS: "linux", Home: directory, Core: filepath.Join(directory, "programs", "syrup-mcp.exe")}
	registry := clients.Open(settings.NewHome(filepath.Join(directory, "state")), host)
	for range 1000 {
		_, _ = registry.Register(lmStudio, clients.Options{MaxTokens: 1000})
		fmt.Println("saved")
		_, _ = registry.Undo(lmStudio)
	}
	os.Exit(0)
}

func TestKillLeavesTheOldFileOrTheNew(t *testing.T) {
	c := newComputer(t, "linux")
	old := `{"history": "` + strings.Repeat("x", 1<<18) + `"}`
	path := c.write(lmStudioConfig, old)
	backup := c.register(lmStudio).Backup
	registered := c.read(path)
	check := func() {
		if got := c.read(path); got != old && got != registered {
			t.Fatalf("the config has %d bytes, and is neither the old nor the new one", len(got))
		}
		if got := c.read(backup); got != old && got != registered {
			t.Fatalf("the backup is cut at %d bytes", len(got))
		}
	}
	for round := range 30 {
		c.write(lmStudioConfig, old)
		saver := exec.CommandContext(t.Context(), os.Args[0])
		saver.Env = append(os.Environ(), saverVariable+"="+c.host.Home)
		output, err := saver.StdoutPipe()
		c.must(err)
		c.must(saver.Start())
		_, err = bufio.NewReader(output).ReadString('\n')
		c.must(err)
		// What a reader sees at any moment is what a kill at that moment would leave.
		for end := time.Now().Add(time.Duration(round) * 2 * time.Millisecond); time.Now().Before(end); {
			check()
		}
		c.must(saver.Process.Kill())
		_ = saver.Wait()
		check()
	}
	c.register(lmStudio)
	c.assertState(lmStudio, clients.Registered, "")
}
