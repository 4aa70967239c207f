package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"syrup/core/files"
	"syrup/core/problem"

	"golang.org/x/net/http/httpproxy"
)

// EnvironmentName names the system that SAP_HOST describes when no saved one has that address.
const EnvironmentName = "environment"

// Environment holds the variables that override saved settings. The zero value is the process's own.
type Environment struct {
	path string
	file map[string]string
}

// Get returns a variable of the file named by --env-file, else of the process.
func (e Environment) Get(name string) string {
	if value, found := e.file[name]; found {
		return value
	}
	if name == "SAP_PASS" && os.Getenv(name) == "" {
		password, _ := readBundlePassword() // Resolve reports the error.
		return password
	}
	return os.Getenv(name)
}

// InFile reports whether Get takes a variable from the file.
func (e Environment) InFile(name string) bool {
	_, found := e.file[name]
	return found
}

// File returns the absolute path of the file given to ReadEnvironment.
func (e Environment) File() string { return e.path }

// ReadEnvironment lays the variables of an .env file over the process's. An empty path names no file.
func ReadEnvironment(path string) (Environment, error) {
	if path == "" {
		return Environment{}, nil
	}
	path = files.AbsolutePath(path)
	text, err := files.Read(path)
	if err != nil {
		return Environment{}, err
	}
	variables, err := parseEnvFile(string(text), filepath.Dir(path))
	if err == nil && strings.Join(slices.Collect(maps.Values(variables)), "") == "" {
		err = errNoVariables
	}
	if err != nil {
		return Environment{}, fmt.Errorf("%s: %w", path, err)
	}
	return Environment{path: path, file: variables}, nil
}

// Resolve returns the checked system for a call: the named or the current one, overridden by the SAP_ variables.
func (s Settings) Resolve(name string, env Environment) (System, error) {
	host := env.Get("SAP_HOST")
	system, err := s.System(name)
	// SAP_HOST stands in for a missing choice and for a current demo, but not for one asked for by name.
	if (err != nil || system.IsDemo()) && (name != "" || host == "") {
		return system, err
	}
	if _, err := readBundlePassword(); err != nil {
		return System{}, err
	}
	if system, err = overlayVariables(system, env.Get); err != nil {
		return System{}, err
	}
	if host == "" && name == "" && len(s.Systems) > 1 && env.Get("SAP_PASS") != "" && system.Method() == LogonBasic {
		// A switch in the tray would send it to another host.
		return System{}, &problem.Error{
			Kind:   problem.Configuration,
			Cause:  "SAP_PASS is set, but not which of the saved systems it is for.",
			Action: "set SAP_HOST too, give --system, or clear SAP_PASS",
		}
	}
	system.Proxy = cmp.Or(findFileProxy(env.file, system), system.Proxy)
	return system.Checked()
}

// findFileProxy returns the proxy that an .env file chooses for a system. The HTTP client reads only the process's variables.
func findFileProxy(variables map[string]string, system System) string {
	config := httpproxy.Config{
		HTTPSProxy: variables["HTTPS_PROXY"], HTTPProxy: variables["HTTP_PROXY"], NoProxy: variables["NO_PROXY"],
	}
	return system.ProxyBy(&config)
}

func overlayVariables(system System, variable func(name string) string) (System, error) {
	if host := variable("SAP_HOST"); host != "" {
		address, err := ParseAddress(host)
		if err != nil {
			return System{}, fmt.Errorf("SAP_HOST: %w", err)
		}
		if address.URL != system.URL {
			// What the user allowed or trusted for one host says nothing about another.
			system = System{Name: EnvironmentName, URL: address.URL}
		}
		system.Client, system.Language = cmp.Or(address.Client, system.Client), cmp.Or(address.Language, system.Language)
	}
	if variable("SAP_USER") != "" && variable("SAP_PASS") != "" {
		system.Logon = LogonBasic
	}
	if system.Method() == LogonBasic {
		system.User = cmp.Or(variable("SAP_USER"), system.User)
	}
	system.Client = cmp.Or(variable("SAP_CLIENT"), system.Client)
	system.Language = cmp.Or(variable("SAP_LANGUAGE"), system.Language)
	system.CAFile = cmp.Or(variable("SAP_CA_FILE"), system.CAFile)
	if allow := strings.ToLower(strings.TrimSpace(variable("SAP_ALLOW_HTTP"))); allow != "" {
		var err error
		if system.AllowHTTP, err = strconv.ParseBool(strings.NewReplacer("yes", "1", "no", "0").Replace(allow)); err != nil {
			return System{}, errors.New("SAP_ALLOW_HTTP takes true or false.")
		}
	}
	if system.User == "" && system.Name == EnvironmentName {
		return System{}, errors.New("SAP_HOST is set without SAP_USER. Set SAP_USER and SAP_PASS too.")
	}
	return system, nil
}
