package proxy

import (
	"net"
	"strings"
)

// parseWindowsConfig reads WinHTTP's strings. proxies is host:port, or a list such as http=a:80;https=b:80.
func parseWindowsConfig(autoDetect bool, scriptURL, proxies, exceptions string) systemConfig {
	config := systemConfig{autoDetect: autoDetect, scriptURL: scriptURL, proxies: map[string]string{}}
	config.exceptions = splitWindowsList(exceptions)
	for _, entry := range splitWindowsList(proxies) {
		schemes := []string{"http", "https"}
		if scheme, server, hasScheme := strings.Cut(entry, "="); hasScheme {
			schemes, entry = []string{strings.ToLower(scheme)}, server
		}
		for _, scheme := range schemes {
			if config.proxies[scheme] == "" {
				config.proxies[scheme] = entry
			}
		}
	}
	return config
}

func splitWindowsList(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ";", " "))
}

// parseScutilOutput reads the output of macOS's `scutil --proxy`.
func parseScutilOutput(output string) systemConfig {
	config := systemConfig{proxies: map[string]string{}}
	values := map[string]string{}
	// blocks holds the keys of the open braces. The per-interface copies under __SCOPED__ are skipped.
	var blocks []string
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		switch {
		case strings.HasSuffix(strings.TrimSpace(line), "{"):
			blocks = append(blocks, key)
		case key == "}" && len(blocks) > 0:
			blocks = blocks[:len(blocks)-1]
		case len(blocks) == 1:
			values[key] = value
		case len(blocks) == 2 && blocks[1] == "ExceptionsList":
			config.exceptions = append(config.exceptions, value)
		}
	}
	// With auto-discovery, macOS puts the WPAD address here too.
	if values["ProxyAutoConfigEnable"] == "1" {
		config.scriptURL = values["ProxyAutoConfigURLString"]
	}
	if values["ExcludeSimpleHostnames"] == "1" {
		config.exceptions = append(config.exceptions, "<local>")
	}
	for _, scheme := range []string{"HTTP", "HTTPS", "SOCKS"} {
		if values[scheme+"Enable"] == "1" {
			config.proxies[strings.ToLower(scheme)] = net.JoinHostPort(values[scheme+"Proxy"], values[scheme+"Port"])
		}
	}
	return config
}

// parseGSettingsOutput reads the output of `gsettings list-recursively org.gnome.system.proxy`.
func parseGSettingsOutput(output string) systemConfig {
	values := map[string]string{}
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			values[strings.TrimPrefix(fields[0], "org.gnome.system.proxy")+"."+fields[1]] = strings.Trim(fields[2], "'")
		}
	}
	config := systemConfig{proxies: map[string]string{}}
	switch values[".mode"] {
	case "auto":
		config.scriptURL = values[".autoconfig-url"]
	case "manual":
		for _, scheme := range []string{"http", "https", "socks"} {
			if host := values["."+scheme+".host"]; host != "" {
				config.proxies[scheme] = net.JoinHostPort(host, values["."+scheme+".port"])
			}
		}
		if config.proxies["https"] == "" && config.proxies["http"] != "" {
			config.proxies["https"] = config.proxies["http"]
		}
		isSeparator := func(r rune) bool { return strings.ContainsRune("[]', ", r) }
		for host := range strings.FieldsFuncSeq(strings.TrimPrefix(values[".ignore-hosts"], "@as"), isSeparator) {
			// GNOME's example.com, .example.com and *.example.com each match the domain and its subdomains.
			domain := strings.TrimLeft(host, "*.")
			config.exceptions = append(config.exceptions, host, domain, "*."+domain)
		}
	}
	return config
}
