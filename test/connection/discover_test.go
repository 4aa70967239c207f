package connection

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"syrup/core/report"
	"syrup/test/internal/harness"
)

const userLandscape = `<?xml version="1.0" encoding="%s"?>
<Landscape version="1">
  <Services>
    <Service type="SAPGUI" uuid="1" name="Entwicklung Süd" systemid="DEV" server="dev.corp.test:3207"/>
    <Service type="Reference" uuid="2" name="Dev 200" link="1" client="200" user="JDOE" language="DE"/>
    <Service type="SAPGUI" uuid="3" name="Production" msid="m1" server="PUBLIC" sncname="p:CN=PRD" routerid="r"/>
    <Service type="SAPGUI" uuid="4" name="Java" server="/H/router.test/S/3299/H/10.1.2.3/S/3201"/>
    <Service type="SAPGUI" uuid="5" name="No address" server="a b"/>
    <Service type="FIORI" uuid="6" name="Launchpad" url="https://flp.corp.test/sap/bc/ui2/flp?sap-client=300#Shell-home"/>
  </Services>
  <Includes><Include url="file://%s"/><Include url="https://me:hunter2@config.test/central.xml"/></Includes>
</Landscape>`

const sharedLandscape = `<Landscape>
  <Messageservers>
    <Messageserver uuid="m1" name="PRD" host="prd.corp.test" port="3601"/>
    <Messageserver uuid="m2" name="QAS" host="qas.corp.test" port="3600"/>
  </Messageservers>
  <Includes><Include url="Global List.xml"/></Includes>
</Landscape>`

func TestSAPLogonEntriesAreListedInEveryEncoding(t *testing.T) {
	const expected = `Dev 200|DEV|200|JDOE|[https://dev.corp.test https://dev.corp.test:44307]|false|false
Entwicklung Süd|DEV|||[https://dev.corp.test https://dev.corp.test:44307]|false|false
Java||||[https://10.1.2.3 https://10.1.2.3:44301]|false|true
Launchpad||300||[https://flp.corp.test]|false|false
Production|PRD|||[https://prd.corp.test https://prd.corp.test:44300]|true|true
QAS|QAS|||[https://qas.corp.test https://qas.corp.test:44300]|false|false
`
	included := strings.ReplaceAll(filepath.ToSlash(writeFile(t, "Global List.xml", []byte(sharedLandscape))), " ", "%20")
	for label, encode := range map[string]func(string) (string, error){
		"UTF-8":      unicode.UTF8BOM.NewEncoder().String,
		"UTF-16":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"ISO-8859-1": charmap.ISO8859_1.NewEncoder().String,
	} {
		text, err := encode(fmt.Sprintf(userLandscape, label, included))
		must(t, err)
		core := harness.New(t, "SAPLOGON_LSXML_FILE="+writeFile(t, "SAPUILandscape.xml", []byte(text)))
		output := core.Run("system", "discover", "--format", "json")
		var listed strings.Builder
		for _, entry := range decode[[]report.SAPLogonEntry](t, output.Stdout) {
			var addresses []string
			for _, guess := range entry.Addresses {
				addresses = append(addresses, guess.URL)
			}
			fmt.Fprintf(&listed, "%s|%s|%s|%s|%s|%t|%t\n",
				entry.Name, entry.SystemID, entry.Client, entry.User, addresses, entry.SingleSignOn, entry.Remark != "")
		}
		if listed.String() != expected || strings.Contains(output.Stderr, "hunter2") {
			t.Errorf("%s:\n%s%s", label, listed.String(), output.Stderr)
		}
		assertContains(t, output.Stderr, "config.test/central.xml", "was not fetched")
	}
}

func TestDiscoveredAddressGetsNoRequestAndIsNotSaved(t *testing.T) {
	var requestCount atomic.Int32
	address := startServer(t, issueCertificate(t, nil, "sap").serverTLS(), func(http.ResponseWriter, *http.Request) {
		requestCount.Add(1)
	})
	file := writeFile(t, "landscape.xml", fmt.Appendf(
		nil,
		`<Landscape><Services><Service name="My Dev" systemid="DEV" user="O'Neil $HOME" url="%s/ui?sap-client=100"/></Services></Landscape>`,
		address,
	))
	core := harness.New(t, "SAP_PASS="+password)
	assertContains(t, core.MustRun("system", "discover", "--file", file), "Next: syrup-mcp system discover 'My Dev'")
	assertContains(t, core.MustRun("system", "discover", "dev", "--file", file),
		"warn  "+address, "syrup-mcp system add DEV --host "+address+` --client 100 --user 'O'\''Neil $HOME'`)
	assertCount(t, "requests", &requestCount, 0)
	if _, err := os.Stat(filepath.Join(core.Home, "settings.json")); err == nil {
		t.Error("a system was saved")
	}

	assertContains(t, core.MustRun("system", "discover"), "No systems of SAP Logon were found.")
	assertContains(t, core.Run("system", "discover", "other", "--file", file).Stderr, `no entry "other"`)
	damaged := writeFile(t, "cut.xml", []byte("<Landscape><Services>"))
	assertContains(t, core.Run("system", "discover", "--file", damaged).Stderr, "is not a SAPUILandscape.xml")
}
