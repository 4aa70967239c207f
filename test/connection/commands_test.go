package connection

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"syrup/core/cli"
	"syrup/core/demo"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

var demoGateway = sync.OnceValue(
	func() *demo.Gateway { return demo.NewGateway(demo.Options{}, demo.Services(time.Now())...) },
)

func TestManagingSystems(t *testing.T) {
	syrup := install(t)
	keychain, store := secrets.Open(syrup.home), settings.NewStore(syrup.home)
	add := []string{"--host", " https://Localhost:44300/sap/bc/ui2/flp?sap-client=010#Shell-home ", "--user", user}
	assertContains(
		t,
		syrup.run(password, append([]string{"system", "add"}, add...)...),
		"Saved localhost-010: https://localhost:44300, client 010",
	)
	assertContains(
		t,
		syrup.run("", append([]string{"system", "add", "German", "--language", "de"}, add...)...),
		`system use "German"`,
	)
	syrup.run("", "system", "use", "german")
	assertContains(t, syrup.run("", "system", "list"), "*  German", "demo")

	unnamed, _ := syrup.try("", "system", "remove", "")
	assertContains(t, unnamed, "Name the system")

	key := secrets.SystemKey(syrup.open().Config())
	syrup.run("", "system", "remove", "German")
	if kept, err := keychain.Get(key); kept != password {
		t.Errorf("the other system lost its password: %v", err)
	}
	syrup.run("", "system", "remove", "localhost-010")
	if _, err := keychain.Get(key); err == nil {
		t.Error("the password outlived its systems")
	}

	for _, command := range []string{"pause", "resume"} {
		syrup.run("", command)
		if saved, _ := store.Load(); saved.Paused != (command == "pause") {
			t.Errorf("after %s: %+v", command, saved)
		}
	}
}

func TestImportOverASavedSystemKeepsItsLimits(t *testing.T) {
	syrup := install(t)
	importFrom := func(host string) settings.System {
		syrup.run(
			"",
			"system",
			"import",
			writeFile(t, ".env", []byte("SAP_HOST="+host+"\nSAP_USER=JDOE\nSAP_PASS=new")),
			"dev",
		)
		return syrup.open().Config()
	}
	before := syrup.add(password, "localhost:1", "--allow-service", "API_PRODUCT_SRV", "--pin", strings.Repeat("ab", 32)).
		Config()
	if after := importFrom("localhost:1"); !after.Equal(before) {
		t.Errorf("%+v became %+v", before, after)
	}
	if moved := importFrom("localhost:2"); moved.PinnedSHA256 != "" || len(moved.AllowedServices) != 1 {
		t.Errorf("at another address: %+v", moved)
	}
}

func TestSilentStdinIsAskedForTheSecret(t *testing.T) {
	syrup := install(t)
	stdin, typing := io.Pipe()
	screen, stderr := io.Pipe()
	go func() {
		cli.Run(
			t.Context(),
			[]string{"--home", syrup.home.Dir, "system", "add", "--host", "localhost", "--user", user},
			stdin,
			stderr,
			stderr,
		)
		stderr.Close()
	}()
	shown := bufio.NewReader(screen)
	asked, err := shown.ReadString(':')
	must(t, err)
	assertContains(t, asked, "The password")
	_, err = io.WriteString(typing, password+"\n")
	must(t, err)
	rest, err := io.ReadAll(shown)
	must(t, err)
	assertContains(t, string(rest), "Saved localhost")
}

func TestClosingStdinCancelsACommand(t *testing.T) {
	stdin, lifeline := io.Pipe()
	sap, syrup := newAccount(t, func(_ http.ResponseWriter, r *http.Request) {
		lifeline.Close()
		<-r.Context().Done()
	}), install(t)
	syrup.add(password, sap.url)
	var stderr strings.Builder
	cli.Run(
		t.Context(),
		[]string{"--home", syrup.home.Dir, "--exit-with-stdin", "call", "get-sales-orders"},
		stdin,
		io.Discard,
		&stderr,
	)
	assertContains(t, stderr.String(), "cancelled")
}

func TestProxyOfTheSources(t *testing.T) {
	syrup := install(t)
	keychain := secrets.Open(syrup.home)
	assertContains(t, syrup.run("p@ss\n", "sources", "proxy", "me@localhost:8080"), "http://me@localhost:8080")
	used, err := keychain.ProxyURL(strings.TrimSpace(syrup.run("", "sources", "proxy")))
	must(t, err)
	assertContains(t, used, "http://me:p%40ss@localhost:8080")
	output, _ := syrup.try("", "sources", "proxy", "me:other@localhost:8080")
	assertContains(t, output, "visible to other programs")

	assertContains(t, syrup.run("", "sources", "proxy", "none"), "No proxy is saved.")
	if _, err := keychain.Get(secrets.ProxyKey("http://me@localhost:8080")); err == nil {
		t.Error("the password outlived its proxy")
	}
}

func TestRefusedSystemsSaveNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"add", password, "Give the system's address"},
		{"add --host localhost --user U", "", "Enter the password"},
		{"add --host http://sap.invalid --user U", password, "--allow-http"},
		{"add demo --host localhost --user U", password, "Syrup's own"},
		{"add --host localhost --user U --proxy me:hunter2@localhost:8080", password, "visible to other programs"},
		{"add --host U:hunter2@localhost", password, "Give those separately"},
		{"add --host localhost --user U --ca-file nowhere.pem", password, "cannot be read"},
		{"use other", "", "No system is named"},
		{"remove demo", "", "built in"},
		{"sign-in demo", "", "needs no sign-in"},
	} {
		syrup := install(t)
		output, code := syrup.try(c[1], append([]string{"system"}, strings.Fields(c[0])...)...)
		assertContains(t, output, c[2])
		if _, err := os.Stat(
			filepath.Join(syrup.home.Config, "settings.json"),
		); code != 1 || err == nil ||
			strings.Contains(output, "hunter2") {
			t.Errorf("%s: exit code %d, settings %v, output %s", c[0], code, err, output)
		}
	}
}

func TestDoctorTestsEachServiceAndLaunchesTheCore(t *testing.T) {
	sap := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = strings.Replace(r.URL.Path, "API_SALES_ORDER_SRV", "NOT_ACTIVATED", 1)
		r.URL.RawPath = ""
		demoGateway().ServeHTTP(w, r)
	})
	core := harness.New(t, harness.BusVariable+"="+harness.Keychain(t))
	file := writeFile(
		t,
		".env",
		[]byte("\uFEFFexport SAP_HOST="+sap.url+"\r\nSAP_USER='"+user+"'\r\nSAP_PASS="+password+"\r\n"),
	)
	core.MustRun("system", "import", file, "dev", "--extra-service", "API_PRODUCT_SRV")

	output := core.Run("doctor", "--format", "json")
	diagnosis := decode[report.Diagnosis](t, output.Stdout)
	var outcomes []string
	for _, stage := range diagnosis.Stages {
		outcomes = append(outcomes, stage.Name+" "+string(stage.Outcome))
	}
	assertContains(
		t,
		strings.Join(outcomes, ", "),
		"Address passed, TLS passed, Logon passed, Business partners passed, Sales orders failed, Purchase orders passed, API_PRODUCT_SRV passed",
	)
	if last := outcomes[len(outcomes)-1]; last != "Launch as a client passed" || diagnosis.Coverage == nil {
		t.Errorf("stages %q, coverage %v", outcomes, diagnosis.Coverage)
	}
	assertFailedStage(t, diagnosis, "Sales orders", "/IWFND/MAINT_SERVICE", "SAP_COM_0109")
	if output.Code != 1 {
		t.Errorf("exit code %d", output.Code)
	}

	core.MustRun("system", "add", "dev", "--allow-service", "api_business_partner")
	assertContains(t, core.MustRun("doctor"), "Syrup is ready.")
}

func TestAllowedServicesAndPauseBindEveryTool(t *testing.T) {
	const orders = "/sap/opu/odata/sap/API_SALES_ORDER_SRV/"
	var requests atomic.Int32
	sap := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(
			1,
		); !strings.HasPrefix(r.URL.Path, orders) &&
			!strings.Contains(strings.ToLower(r.URL.Path), "catalog") {
			t.Errorf("%s was asked for", r.URL)
		}
		demoGateway().ServeHTTP(w, r)
	})
	core := harness.New(t, "SAP_PASS="+password)
	must(t, settings.NewStore(settings.NewHome(core.Home)).Update(func(saved *settings.Settings) error {
		return saved.Put(settings.System{URL: sap.url, User: user, AllowedServices: []string{"api_sales_order_srv"}})
	}))
	running := core.Serve()
	running.Answer("get-sales-orders", nil)
	running.Answer(
		"query-sap",
		harness.Args{"entity": "sales orders", "groupBy": "SoldToParty", "filter": "SalesOrder = 1"},
	)
	if found := running.Answer(
		"find-sap-entities",
		harness.Args{"q": "order"},
	); strings.Contains(
		strings.ToLower(found),
		"purchase",
	) {
		t.Errorf("found: %s", found)
	}
	for _, c := range []struct {
		tool string
		args harness.Args
	}{
		{"get-business-partners", nil},
		{"get-purchase-orders", nil},
		{"list-entity-fields", harness.Args{"entity": "businessPartner"}},
		{"query-sap", harness.Args{"entity": "API_PRODUCT_SRV/A_Product"}},
		{"query-sap", harness.Args{"entity": partners}},
		{"get-sap-data", harness.Args{"endpoint": partners}},
		{"get-sap-data", harness.Args{"endpoint": "/sap/opu/odata/sap/API_BUSINESS_PARTNER/$metadata", "raw": true}},
	} {
		if reply := running.Call(c.tool, c.args); !reply.IsError || !strings.Contains(reply.Text, "allows") {
			t.Errorf("%s %v: %s", c.tool, c.args, reply.Text)
		}
	}

	core.MustRun("pause")
	requests.Store(0)
	assertContains(t, running.Call("get-sales-orders", nil).Text, "paused")
	assertCount(t, "requests during the pause", &requests, 0)
	core.MustRun("resume")
	running.Answer("get-sales-orders", nil)
}

func TestClientPinnedToARemovedSystemIsNamed(t *testing.T) {
	core := harness.New(t)
	must(t, settings.NewStore(settings.NewHome(core.Home)).Update(func(saved *settings.Settings) error {
		return saved.Put(settings.System{Name: "dev", URL: "localhost", User: user})
	}))
	core.MustRun("register", "--write", "--system", "dev")
	core.MustRun("system", "remove", "dev")
	assertContains(t, core.MustRun("clients"), `LM Studio is pinned to "dev"`)
	core.MustRun("register", "lmstudio", "--write", "--system=")
	if listed := core.MustRun("clients"); strings.Contains(listed, "pinned") {
		t.Errorf("still: %s", listed)
	}
}

func TestCoreFindsTheKeychainWithoutTheDesktopsEnvironment(t *testing.T) {
	bus := harness.Keychain(t)
	core := harness.New(t, harness.BusVariable+"="+bus)
	core.RunWithInput(password, "system", "add", "--host", newAccount(t, demoGateway().ServeHTTP).url, "--user", user)
	core.Env = append(core.Env, harness.BusVariable+"=")
	core.Serve().Answer("get-business-partners", nil)

	connection, err := dbus.Connect(bus)
	must(t, err)
	defer connection.Close()
	must(
		t,
		connection.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
			Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}).
			Err,
	)
	assertContains(t, core.Serve().Call("get-business-partners", nil).Text, "The keychain is locked.")
}

func TestMissingKeychainSavesNothing(t *testing.T) {
	for _, env := range [][]string{nil, {harness.BusVariable + "=" + harness.Bus(t)}} {
		core := harness.New(t, env...)
		assertContains(
			t,
			core.RunWithInput(password, "system", "add", "--host", "localhost", "--user", user).Stderr,
			"No keychain is running.",
		)
		if listed := decode[[]report.SystemStatus](t, core.MustRun("system", "list", "--format", "json")); len(listed) != 1 {
			t.Errorf("saved: %+v", listed)
		}
		assertNoSecrets(t, core.Home, "", password)
	}
}
