package notes

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"syrup/core/files"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

const (
	defaultMaxAge = 12 * time.Hour
	maxAgeHours   = 24 * 365
)

// Config is all that an Account depends on. Two that are equal describe the same Account.
type Config struct {
	Site *Site
	Home settings.Home
	// PassportFile is empty for a user who signs in through the browser alone.
	PassportFile string
	Proxy        string
	MaxAge       time.Duration
	// Headful lets a call open a visible browser.
	Headful bool

	passphrase string
}

// Configure lays PFX_PATH, PFX_PASSPHRASE, MAX_JWT_AGE_H and HEADFUL over the saved settings.
func Configure(
	site *Site, home settings.Home, saved settings.Settings, environment settings.Environment,
) (Config, error) {
	config := Config{
		Site:         site,
		Home:         home,
		PassportFile: cmp.Or(files.AbsolutePath(environment.Get("PFX_PATH")), saved.PassportFile),
		Proxy:        saved.Proxy,
		MaxAge:       defaultMaxAge,
		passphrase:   environment.Get("PFX_PASSPHRASE"),
	}
	if text := strings.TrimSpace(environment.Get("MAX_JWT_AGE_H")); text != "" {
		hours, err := strconv.ParseFloat(text, 64)
		if inRange := hours > 0 && hours <= maxAgeHours; err != nil || !inRange {
			return Config{}, fmt.Errorf("MAX_JWT_AGE_H takes a number of hours above 0 and up to %d, not %q.", maxAgeHours,
				text)
		}
		config.MaxAge = time.Duration(hours * float64(time.Hour))
	}
	if text := strings.TrimSpace(environment.Get("HEADFUL")); text != "" {
		var err error
		if config.Headful, err = strconv.ParseBool(text); err != nil {
			return Config{}, fmt.Errorf("HEADFUL takes true or false, not %q.", text)
		}
	}
	return config, nil
}

// RequestsDemo reports whether the user has chosen the demo system and has done nothing to reach SAP's own notes.
func (c Config) RequestsDemo(chosen settings.System) bool {
	if !chosen.IsDemo() || c.PassportFile != "" || c.Headful {
		return false
	}
	_, err := os.Stat(sessionPath(c.Home))
	return err != nil
}

// passport reads the file anew each time, so a renewed Passport needs no restart.
func (c Config) passport() (tls.Certificate, error) {
	passphrase := c.passphrase
	if passphrase == "" {
		var err error
		if passphrase, err = secrets.Open(c.Home).Optional(secrets.PassphraseKey(c.PassportFile)); err != nil {
			return tls.Certificate{}, fmt.Errorf(
				"The SAP Passport's passphrase could not be read; PFX_PASSPHRASE can give it. %w", err)
		}
	}
	identity, err := web.LoadIdentity(c.PassportFile, passphrase)
	if err != nil {
		err = fmt.Errorf("The SAP Passport cannot be used. "+
			"%w The user can choose it anew in the Syrup app, or with `syrup-mcp notes setup FILE`.", err)
	}
	return identity, err
}
