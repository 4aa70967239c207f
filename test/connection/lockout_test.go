package connection

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/zalando/go-keyring"

	"syrup/core/files"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

func TestWrongPasswordFailsOnceUntilItChanges(t *testing.T) {
	sap, syrup := newAccount(t, answerNoRows), install(t)
	first, second := syrup.add("wrong", sap.url), syrup.open()
	readConcurrently(6, first, second)
	syrup.add("wrong", sap.url)
	assertErrorContains(t, readPartners(syrup.open()), "SAP refused the logon.", "will not try again")
	listed := decode[[]report.SystemStatus](t, syrup.run("", "system", "list", "--format", "json"))
	if listed[0].Refusal == nil {
		t.Errorf("the list shows no refusal: %+v", listed[0])
	}
	assertCount(t, "failed logons", &sap.failed, 1)

	syrup.add(password, sap.url)
	assertCount(t, "reads by the running cores", readConcurrently(6, first, second), 12)
	if status := first.Status(); status.Refusal != nil {
		t.Errorf("still refused: %+v", status)
	}
}

func TestPasswordThatStopsWorkingFailsOnce(t *testing.T) {
	sap, syrup := newAccount(t, answerNoRows), install(t)
	first, second := syrup.add(password, sap.url), syrup.open()
	assertCount(t, "reads", readConcurrently(4, first, second), 8)
	sap.password.Store("changed in SAP GUI")
	readConcurrently(6, first)
	readConcurrently(6, second)
	assertCount(t, "failed logons", &sap.failed, 1)
}

func TestTwoWrongPasswordsDoNotTakeTurns(t *testing.T) {
	sap, syrup := newAccount(t, answerNoRows), install(t)
	saved := syrup.add("wrong", sap.url)
	t.Setenv("SAP_PASS", "also wrong")
	overridden := syrup.open()
	for range 3 {
		readConcurrently(1, saved, overridden)
	}
	assertCount(t, "failed logons", &sap.failed, 2)
}

func TestWarmRequestsNeedNeitherKeychainNorAttemptLock(t *testing.T) {
	syrup := install(t)
	system := syrup.add(password, newAccount(t, answerNoRows).url)
	must(t, readPartners(system))
	keyring.MockInitWithError(os.ErrPermission)
	locks, err := filepath.Glob(filepath.Join(syrup.home.Data, "logons", "locks", "*.attempt.lock"))
	if err != nil || len(locks) != 1 {
		t.Fatalf("lock files: %v, %v", locks, err)
	}
	unlock, err := files.Lock(t.Context(), strings.TrimSuffix(locks[0], ".lock"))
	must(t, err)
	defer unlock()
	assertCount(t, "reads", readConcurrently(8, system), 8)
}

func TestDamagedGuardCostsOneAttemptAndANewerOneNone(t *testing.T) {
	sap, syrup := newAccount(t, answerNoRows), install(t)
	readConcurrently(1, syrup.add("wrong", sap.url))
	files, err := filepath.Glob(filepath.Join(syrup.home.Data, "logons", "*.json"))
	must(t, err)
	for _, damaged := range []string{"", `{"version":1,"sa`, "{}", "\x00\x00"} {
		sap.failed.Store(0)
		must(t, os.WriteFile(files[0], []byte(damaged), 0o600))
		readConcurrently(4, syrup.open(), syrup.open())
		assertCount(t, "failed logons", &sap.failed, 1)
	}

	const newer = `{"version":2,"refused":{}}`
	must(t, os.WriteFile(files[0], []byte(newer), 0o600))
	assertErrorContains(t, readPartners(syrup.open()), "newer Syrup")
	assertFailedStage(t, diagnose(t, syrup.open()), report.StageLogon, "newer Syrup")
	assertCount(t, "failed logons", &sap.failed, 1)
	if kept, err := os.ReadFile(files[0]); string(kept) != newer {
		t.Errorf("the file became %q, %v", kept, err)
	}
}

func TestEightProcessesFailOnceUntilTheUserRunsTheTest(t *testing.T) {
	sap := newAccount(t, demoGateway().ServeHTTP)
	core := harness.New(t, "SAP_HOST="+sap.url, "SAP_USER="+user, "SAP_PASS=not yet valid")
	harness.Binary(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			output := core.Run("call", "get-business-partners")
			assertContains(t, output.Stdout+output.Stderr, "SAP refused the logon.")
		})
	}
	group.Wait()
	assertCount(t, "failed logons", &sap.failed, 1)

	assertContains(t, core.Run("doctor").Stdout, "FAIL  Logon: SAP refused the logon.")
	assertCount(t, "failed logons after one test", &sap.failed, 2)

	running := core.Serve()
	sap.password.Store("not yet valid")
	assertContains(t, running.Call("get-business-partners", nil).Text, "will not try again")
	assertContains(t, core.MustRun("doctor"), "ok    Logon", "clients will not pass on SAP_HOST, SAP_USER, SAP_PASS")
	running.Answer("get-business-partners", nil)

	for _, name := range []string{"settings.json", "secrets"} {
		if _, err := os.Stat(filepath.Join(core.Home, name)); err == nil {
			t.Errorf("%s was written, although the environment says all", name)
		}
	}
}

func TestPasswordOfTheEnvironmentFollowsNoSwitchOfSystem(t *testing.T) {
	sap, other, syrup := newAccount(t, demoGateway().ServeHTTP), newAccount(t, answerNoRows), install(t)
	other.password.Store("its own")
	syrup.add("outdated", sap.url)
	syrup.run("its own", "system", "add", "other", "--host", other.url, "--user", user, "--use")
	t.Setenv("SAP_PASS", password)
	output, _ := syrup.try("", "call", "get-sales-orders")
	assertContains(t, output, "not which of the saved systems")
	assertCount(t, "failed logons", &other.failed, 0)
	syrup.run("", "call", "get-sales-orders", "--system", "dev")
}

func TestSavedSecretGoesToNoOtherHostClientOrUser(t *testing.T) {
	for variable, value := range map[string]string{"SAP_HOST": "", "SAP_CLIENT": "200", "SAP_USER": "OTHER"} {
		t.Run(variable, func(t *testing.T) {
			sap, other, syrup := newAccount(t, answerNoRows), newAccount(t, answerNoRows), install(t)
			syrup.add(password, sap.url)
			if variable == "SAP_HOST" {
				value = other.url + "?sap-client=100"
				t.Setenv("SAP_USER", user)
			}
			t.Setenv(variable, value)
			assertErrorContains(t, readPartners(syrup.open()), "password is saved for this host, client and user")
		})
	}
}
