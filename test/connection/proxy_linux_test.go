package connection

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"syrup/core/settings"
	"syrup/test/internal/harness"
	"syrup/test/internal/intranet"
)

// setDesktopProxy changes GNOME's proxy settings in the core's own home directory.
func setDesktopProxy(t *testing.T, core *harness.Core, schema, key, value string) {
	command := exec.Command(harness.Need(t, "gsettings"), "set", "org.gnome.system.proxy"+schema, key, value)
	command.Env = core.Env
	if output, err := command.CombinedOutput(); err != nil {
		t.Skipf("needs gsettings-desktop-schemas: %v: %s", err, output)
	}
}

func TestDesktopProxyAndPACScriptAreUsedByDefault(t *testing.T) {
	identity := issueCertificate(t, nil, "sap", func(c *x509.Certificate) { c.DNSNames = []string{intranet.Host} })
	sap := startServer(t, identity.serverTLS(), demoGateway().ServeHTTP)
	proxy, err := url.Parse(
		startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) { intranet.OpenTunnel(w, sap) }),
	)
	must(t, err)
	scriptURL := startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `function FindProxyForURL(url, host) {
			if (url != "https://%s/") return "PROXY 127.0.0.1:1";
			return shExpMatch(host, "*.corp.test") ? "PROXY %s; DIRECT" : "DIRECT";
		}`, intranet.Host, proxy.Host)
	}) + "/proxy.pac"
	core := harness.New(t, "SAP_PASS="+password, "GSETTINGS_BACKEND=keyfile")
	saveSystem(t, core, settings.System{URL: intranet.Host, User: user, CAFile: writeFile(t, "ca.pem", identity.pem())})

	setDesktopProxy(t, core, "", "mode", "auto")
	setDesktopProxy(t, core, "", "autoconfig-url", scriptURL)
	core.Serve().Answer("get-sales-orders", nil)
	assertContains(t, core.MustRun("doctor"), "through "+proxy.String()+" (the PAC script "+scriptURL+")")

	setDesktopProxy(t, core, "", "mode", "manual")
	setDesktopProxy(t, core, ".https", "host", proxy.Hostname())
	setDesktopProxy(t, core, ".https", "port", proxy.Port())
	core.MustRun("sources", "on", "help")
	route := "through " + proxy.String() + " (the computer's proxy settings)"
	assertContains(t, core.MustRun("doctor"), "client; "+route, "knowledge sources: "+route)

	refusing := startServer(t, nil, answerStatus(http.StatusForbidden))
	core.Env = append(core.Env, "HTTPS_PROXY="+refusing)
	assertContains(t, core.Run("doctor").Stdout, "the proxy answered 403", "through "+refusing+" (HTTPS_PROXY)")

	output := core.MustRun("system", "add", "local", "--host", sap, "--logon", "kerberos", "--proxy", "Direct")
	if output += core.Run("doctor", "--system", "local").Stdout; !strings.Contains(output, "direct (as saved)") {
		t.Errorf("the route is not the saved one:\n%s", output)
	}
}
