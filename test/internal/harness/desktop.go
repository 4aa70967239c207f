package harness

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// BusVariable names the session bus in an environment.
const BusVariable = "DBUS_SESSION_BUS_ADDRESS"

// The bus has no service directories, so it starts nothing by itself.
const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Bus starts a private session bus and returns its address, or skips the test.
func Bus(t testing.TB) string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "bus.conf")
	must(t, os.WriteFile(config, []byte(busConfig), 0o600))
	return FirstLine(t, exec.Command(Need(t, "dbus-daemon"), "--nofork", "--print-address", "--config-file", config))
}

// Keychain starts a private session bus with an unlocked gnome-keyring and returns its address, or skips the test.
func Keychain(t testing.TB) string {
	t.Helper()
	keyring := exec.Command(Need(t, "gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets")
	address, userHome := Bus(t), t.TempDir()
	keyring.Env = append(Stripped(userHome), BusVariable+"="+address, "XDG_RUNTIME_DIR="+userHome)
	keyring.Stdin = strings.NewReader("keyring password")
	start(t, keyring)

	bus, err := dbus.Connect(address)
	must(t, err)
	defer bus.Close()
	collection := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets/aliases/default")
	WaitUntil(t, "an unlocked keyring", func() bool {
		locked, err := collection.GetProperty("org.freedesktop.Secret.Collection.Locked")
		return err == nil && locked.Value() == false
	})
	return address
}

// FirstLine starts a server that ends with the test, and returns the first line that it prints.
func FirstLine(t testing.TB, server *exec.Cmd) string {
	t.Helper()
	stdout, err := server.StdoutPipe()
	must(t, err)
	start(t, server)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%s printed no line: %v", server, err)
	}
	return strings.TrimSpace(line)
}

func start(t testing.TB, server *exec.Cmd) {
	t.Helper()
	must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
}

// WaitUntil waits until the condition holds, and fails the test if it never does.
func WaitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
