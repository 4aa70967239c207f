//go:build linux && amd64

package windows

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"syrup/test/internal/harness"
	"syrup/test/internal/intranet"
)

const password = `pa$$W0rd "ü" %TEMP%`

func testCommandsAndStdio(c computer) {
	client := harness.Connect(c.T, c.newCommand(c.core, c.addHome("serve", "--demo")...))
	answer := client.Answer("get-sales-orders", harness.Args{"top": 3})
	c.assertContains(answer, "SalesOrder")
	c.assertContains(c.runCore("", "call", "--demo", "get-sales-orders", "top=3"), answer)
	c.assertContains(c.runCore("", "log"), "get-sales-orders")
	c.assertContains(c.runCore("", "doctor", "--demo"), "ok    Launch as a client", "Syrup is ready.")

	c.runCore("", "export", "--demo", "--out", `C:\Aufträge.csv`, "get-sales-orders", "top=3")
	c.assertContains(c.readFile(c.getPath("Aufträge.csv")), "SalesOrder")
}

func testCredentialManagerAndLockGuard(c computer) {
	var failedLogons atomic.Int32
	longKey := strings.Repeat("0123456789", 300)
	sap := c.startServer(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password && r.Header.Get("APIKey") != longKey {
			failedLogons.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		demoGateway().ServeHTTP(w, r)
	})
	c.runCore("wrong\r\n", "system", "add", "dev", "--host", sap, "--user", "JDOE")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			output, _ := c.newCommand(c.core, c.addHome("call", "get-sales-orders")...).CombinedOutput()
			c.assertContains(string(output), "SAP refused the logon.")
		})
	}
	group.Wait()
	if count := failedLogons.Load(); count < 1 || count > 2 {
		c.Errorf("%d failed logons of four processes, expected 1 or 2", count)
	}

	c.runCore("\uFEFF"+password+"\r\n", "system", "add", "dev")
	c.runCore("", "call", "get-sales-orders")
	// Credential Manager takes 2,560 bytes, so this one is sealed.
	c.runCore(longKey, "system", "add", "key", "--host", sap, "--logon", "api-key")
	c.runCore("", "call", "get-sales-orders", "--system", "key")
	c.must(filepath.WalkDir(c.getPath("Zoë's state"), func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(
			path,
		); strings.Contains(string(content), "W0rd") ||
			strings.Contains(string(content), longKey) {
			c.Errorf("%s holds a secret", path)
		}
		return err
	}))

	const credentialsKey = `HKCU\Software\Wine\Credential Manager`
	c.assertContains(c.mustRun("", "reg", "query", credentialsKey), "Syrup:basic")
	c.runCore("", "system", "remove", "dev")
	if listed := c.mustRun("", "reg", "query", credentialsKey); strings.Contains(listed, "Syrup:basic") {
		c.Errorf("the password outlived its system:\n%s", listed)
	}
}

func testProxyAndPACScript(c computer) {
	defer c.setProxy(directFlag, "", "", "")
	sap := httptest.NewTLSServer(demoGateway())
	defer sap.Close()
	proxy := c.startServer(func(w http.ResponseWriter, _ *http.Request) { intranet.OpenTunnel(w, sap.URL) })
	proxyHost := strings.TrimPrefix(proxy, "http://")
	scriptURL := c.startServer(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/x-ns-proxy-autoconfig")
		fmt.Fprintf(w, `function FindProxyForURL(url, host) {
			return dnsDomainIs(host, ".corp.test") ? "PROXY %s" : "PROXY 127.0.0.1:1";
		}`, proxyHost)
	}) + "/proxy.pac"
	pin := fmt.Sprintf("%x", sha256.Sum256(sap.Certificate().Raw))
	c.runCore("key", "system", "add", "dev", "--host", intranet.Host, "--logon", "api-key", "--pin", pin)

	c.setProxy(directFlag|scriptFlag, "", "", scriptURL)
	c.assertContains(c.runCore("", "doctor"), "through "+proxy+" (the PAC script "+scriptURL+")")
	c.setProxy(directFlag|proxyFlag, "http=other.test:1;https="+proxyHost, "*.other.test;<local>", "")
	c.assertContains(c.runCore("", "doctor"), "through "+proxy+" (the computer's proxy settings)")
}

// testKerberos calls SSPI, which Wine implements with MIT's GSSAPI library.
func testKerberos(c computer) {
	realm := intranet.StartRealm(c.T)
	c.env = slices.Concat(c.env, realm.Env)
	sap := c.startServer(func(w http.ResponseWriter, r *http.Request) {
		if !realm.AcceptToken(r.Header.Get("Authorization")) {
			w.Header().Set("WWW-Authenticate", "Negotiate")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		demoGateway().ServeHTTP(w, r)
	})
	c.runCore(
		"",
		"system",
		"add",
		"dev",
		"--host",
		strings.Replace(sap, "127.0.0.1", "localhost", 1),
		"--logon",
		"kerberos",
	)
	withoutTicket, _ := c.run("", c.core, c.addHome("call", "get-sales-orders")...)
	c.assertContains(withoutTicket, "Kerberos", "The user must")

	realm.SignIn()
	c.assertContains(c.runCore("", "call", "get-sales-orders"), "SalesOrder")
}

func testSAPLogon(c computer) {
	const landscape = `<Landscape><Services><Service name="%s" server="%[1]s.corp.test:3200"/></Services>%s</Landscape>`
	const include = `<Includes><Include url="file:///C:/Shared%20lists/central.xml"/></Includes>`
	c.writeFile(c.getProfilePath("AppData/Roaming/SAP/Common/SAPUILandscape.xml"), fmt.Sprintf(landscape, "dev", include))
	c.writeFile(c.getPath("Shared lists/central.xml"), fmt.Sprintf(landscape, "qas", ""))
	c.writeFile(c.getPath("moved.xml"), fmt.Sprintf(landscape, "prd", ""))
	c.setRegistryValue(
		`HKCU\Software\SAP\SAPLogon\LandscapeFilesLastUsed`,
		"LandscapeFileGlobal",
		"REG_SZ",
		`C:\moved.xml`,
	)
	c.assertContains(c.runCore("", "system", "discover"),
		"https://dev.corp.test:44300", "https://qas.corp.test:44300", "https://prd.corp.test:44300")
}

func testStateDirectory(c computer) {
	shared, former := c.getProfilePath(".syrup"), c.getProfilePath("AppData/Local/syrup")
	c.mustRun("", c.core, "pause")
	c.assertContains(c.readFile(filepath.Join(shared, "settings.json")), "paused")
	c.assertExists(former, false)

	// As 0.1.0 left it.
	c.must(os.Rename(shared, former))
	output, _ := c.run("", c.core, "call", "--demo", "get-sales-orders")
	c.assertContains(output, "paused")
	c.assertExists(shared, false)
	c.must(os.RemoveAll(former))
}
