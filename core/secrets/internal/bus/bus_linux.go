package bus

import (
	"context"
	"errors"
	"fmt"
	"os"

	"syrup/core/files"

	"github.com/godbus/dbus/v5"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

var (
	errNoKeychain = errors.New("No keychain is running. " +
		"Start one (GNOME Keyring, KWallet or KeePassXC) and then restart the Syrup app, or give the secret in the " +
		"environment: SAP_PASS with SAP_HOST and SAP_USER, or PFX_PASSPHRASE with PFX_PATH.")
	errLocked = errors.New("The keychain is locked. The user must unlock it and try again.")
)

// findKeychain goes before go-keyring, which without a bus leaks a dbus-launch, and waits for ever on a locked keychain.
func findKeychain(ctx context.Context, note string) error {
	noted, _ := os.ReadFile(note)
	bus, err := connect(ctx, string(noted))
	if err != nil {
		return err
	}
	defer bus.Close()

	// go-keyring prefers the collections in this order.
	for _, collection := range []dbus.ObjectPath{
		"/org/freedesktop/secrets/collection/login", "/org/freedesktop/secrets/aliases/default",
	} {
		var locked bool
		call := bus.Object("org.freedesktop.secrets", collection).CallWithContext(ctx,
			"org.freedesktop.DBus.Properties.Get", 0, "org.freedesktop.Secret.Collection", "Locked")
		if call.Store(&locked) != nil {
			continue
		}
		if address := os.Getenv(busVariable); address != string(noted) {
			// Without the note, only cores on an unusual bus fail, and they say why.
			_ = files.Write(note, []byte(address))
		}
		if locked {
			return errLocked
		}
		return nil
	}
	return errNoKeychain
}

// connect tries the environment's bus and the noted one, and the usual one only if none is named.
// It leaves the address in the environment for go-keyring.
func connect(ctx context.Context, noted string) (*dbus.Conn, error) {
	addresses := []string{os.Getenv(busVariable), noted}
	if addresses[0] == "" {
		addresses = []string{noted, fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())}
	}
	for _, address := range addresses {
		if bus, err := dbus.Connect(address, dbus.WithContext(ctx)); err == nil {
			return bus, os.Setenv(busVariable, address)
		}
	}
	return nil, errNoKeychain
}
