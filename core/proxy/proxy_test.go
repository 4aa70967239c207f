//go:build !windows

package proxy

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func describeRoute(t *testing.T, config systemConfig, address string) string {
	origin, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return config.selectRoute(t.Context(), origin).String()
}

const scutilOutput = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.corp.test
    1 : 10.1/16
  }
  ExcludeSimpleHostnames : 1
  HTTPEnable : 0
  HTTPSEnable : 1
  HTTPSPort : 8443
  HTTPSProxy : secure.test
  ProxyAutoConfigEnable : 0
  ProxyAutoConfigURLString : http://unused.test/proxy.pac
  __SCOPED__ : <dictionary> {
    en0 : <dictionary> {
      HTTPSProxy : scoped.test
    }
  }
}
`

const gsettingsOutput = `org.gnome.system.proxy ignore-hosts ['corp.test', '10.1.0.0/16', 'sap']
org.gnome.system.proxy mode 'manual'
org.gnome.system.proxy.http host ''
org.gnome.system.proxy.http port 8080
org.gnome.system.proxy.https host 'secure.test'
org.gnome.system.proxy.https port 8443
`

func TestFixedProxyAndExceptionsOfEachSystem(t *testing.T) {
	for name, config := range map[string]systemConfig{
		"Windows": parseWindowsConfig(false, "", "ftp=other.test:21;https=secure.test:8443", "*.CORP.test; 10.1.*;<local>"),
		"macOS":   parseScutilOutput(scutilOutput),
		"GNOME":   parseGSettingsOutput(gsettingsOutput),
	} {
		for address, expected := range map[string]string{
			"https://help.test":           "through http://secure.test:8443",
			"https://notcorp.test":        "through http://secure.test:8443",
			"https://10.2.0.1":            "through http://secure.test:8443",
			"https://SAP.corp.test:44300": "direct (an exception",
			"https://10.1.2.3":            "direct (an exception",
			"https://sap":                 "direct (an exception",
			"http://help.test":            "direct",
		} {
			if route := describeRoute(t, config, address); !strings.HasPrefix(route, expected) {
				t.Errorf("%s, %s: %s, expected %s", name, address, route, expected)
			}
		}
	}
}

func TestParsersAcceptAnyText(t *testing.T) {
	tokens := rapid.SampledFrom(
		[]string{"{", "}", " : ", "\n", " ", ";", "=", "https", "[", "*", "/", "ExceptionsList", "1"},
	)
	rapid.Check(t, func(random *rapid.T) {
		text := strings.Join(rapid.SliceOf(tokens).Draw(random, "tokens"), "")
		configs := []systemConfig{
			parseScutilOutput(text),
			parseGSettingsOutput(text),
			parseWindowsConfig(false, "", text, text),
		}
		for _, config := range configs {
			route := config.selectRoute(t.Context(), &url.URL{Scheme: "https", Host: "sap.test"})
			if route.Proxy != nil && route.Proxy.Hostname() == "" {
				random.Fatalf("a proxy without a host: %v", route)
			}
		}
	})
}

func TestScriptResultsAndFailures(t *testing.T) {
	for body, expected := range map[string]string{
		`return "PROXY a.test:8080; DIRECT"`:             "through http://a.test:8080 (the PAC script http://",
		`return "QUIC q.test:1;SOCKS5 s.test:1080"`:      "through socks5://s.test:1080",
		"return 'DIRECT; PROXY a.test:1' // Gr\xfc\xdfe": "direct (the PAC script",
		`return "nonsense"`:                              `failed: it returned "nonsense"`,
		`return undefinedFunction()`:                     "failed: ReferenceError",
		`return FindProxyForURL(url, host)`:              "failed",
		`return (`:                                       "failed: SyntaxError",
		``:                                               "failed: it returned no string",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "\uFEFFfunction FindProxyForURL(url, host) { %s\n}", body)
		}))
		if route := describeRoute(
			t,
			systemConfig{scriptURL: server.URL},
			"https://sap.test/",
		); !strings.Contains(
			route,
			expected,
		) {
			t.Errorf("%s: %s, expected %s", body, route, expected)
		}
		server.Close()
	}
}

func TestEndlessScriptIsInterrupted(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := evaluateScript(ctx, "for (;;) {}", &url.URL{}); err == nil {
		t.Error("no error")
	}
}

func TestScriptFunctions(t *testing.T) {
	// The script's clock shows Saturday, 1 January 2000, at midnight UTC.
	const fixedClock = "Date = class extends Date { constructor(...a) { super(...(a.length ? a : [946684800000])) } };"
	for expression, expected := range map[string]bool{
		`isPlainHostName("sap")`:                                     true,
		`isPlainHostName(host)`:                                      false,
		`dnsDomainIs(host, ".corp.test")`:                            true,
		`dnsDomainLevels(host) == 2`:                                 true,
		`localHostOrDomainIs("sap", "sap.corp.test")`:                true,
		`localHostOrDomainIs("sap.other.test", "sap.corp.test")`:     false,
		`shExpMatch(url, "https://*.corp.t?st/*")`:                   true,
		`shExpMatch("sapXcorp", "sap.corp")`:                         false,
		`isInNet("192.168.7.9", "192.168.0.0", "255.255.0.0")`:       true,
		`isInNet("192.169.7.9", "192.168.0.0", "255.255.0.0")`:       false,
		`isInNet(dnsResolve("127.0.0.1"), "127.0.0.0", "255.0.0.0")`: true,
		`isInNet(null, "0.0.0.0", "0.0.0.0")`:                        false,
		`isInNet(myIpAddress(), "0.0.0.0", "0.0.0.0")`:               true,
		`weekdayRange("FRI", "MON", "GMT")`:                          true,
		`weekdayRange("MON", "FRI", "GMT")`:                          false,
		`timeRange(0, "GMT")`:                                        true,
		`timeRange(8, 30, 17, 0, "GMT")`:                             false,
		`dateRange("DEC", "FEB", "GMT")`:                             true,
		`dateRange(2, "JAN", 2000, 1, "MAR", 2000, "GMT")`:           false,
	} {
		script := "function FindProxyForURL(url, host) { return String(" + expression + ") }"
		result, err := evaluateScript(
			t.Context(),
			fixedClock+script,
			&url.URL{Scheme: "https", Host: "sap.corp.test", Path: "/"},
		)
		if err != nil || result != fmt.Sprint(expected) {
			t.Errorf("%s = %s, %v; expected %t", expression, result, err, expected)
		}
	}
}
