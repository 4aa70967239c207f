package connection

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"syrup/core/gateway"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const (
	orders    = "/sap/opu/odata/sap/API_SALES_ORDER_SRV/A_SalesOrder"
	products  = "/sap/opu/odata/sap/API_PRODUCT_SRV/A_Product"
	hotelPage = `<html><title>Hotel Wi-Fi</title><form><input type="password" name="room"></form></html>`
)

func readPath(system *gateway.System, path string) error {
	_, err := fetch(context.Background(), system, gateway.Request{Path: path})
	return err
}

func assertKind(t testing.TB, err error, expected problem.Kind) {
	t.Helper()
	if kind := gateway.Classify(err); kind != expected {
		t.Errorf("kind %q, expected %q: %v", kind, expected, err)
	}
}

func answerStatus(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func dropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// hiddenRefusals are the ways in which a failed logon reaches Syrup as something else.
var hiddenRefusals = map[string]http.HandlerFunc{
	"dropped connection": dropConnection,
	"plain 403":          answerStatus(http.StatusForbidden),
	"502":                answerStatus(http.StatusBadGateway),
	"429":                answerStatus(http.StatusTooManyRequests),
	"a front end's JSON": func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"code":"502","message":"Bad gateway"}}`, http.StatusBadGateway)
	},
	"a front end's form": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, hotelPage) },
	"redirect": func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/sap/error", http.StatusFound)
	},
}

func TestWrongPasswordFailsAtMostTwiceWhateverComesBack(t *testing.T) {
	for name, answer := range hiddenRefusals {
		t.Run(name, func(t *testing.T) {
			var failedLogons atomic.Int32
			syrup := install(t)
			syrup.add("wrong", startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
				failedLogons.Add(1)
				answer(w, r)
			}))
			for range 3 {
				readConcurrently(2, syrup.open(), syrup.open())
			}
			assertCount(t, "failed logons", &failedLogons, 2)
			err := readPath(syrup.open(), orders)
			assertErrorContains(t, err, "did not confirm", "will not try again", "doctor")
			assertKind(t, err, problem.LogonRefused)
			if syrup.open().Status().Refusal == nil {
				t.Error("the status shows no refusal")
			}
			diagnose(t, syrup.open())
			assertCount(t, "failed logons after the connection test", &failedLogons, 3)
		})
	}
}

func TestWrongPasswordFailsAtMostTwiceUnderRandomReplies(t *testing.T) {
	answers := []http.HandlerFunc{answerStatus(401), answerStatus(403), answerStatus(502), dropConnection}
	syrup := install(t)
	var round atomic.Pointer[http.HandlerFunc]
	address := startServer(t, nil, func(w http.ResponseWriter, r *http.Request) { (*round.Load())(w, r) })
	revision := 0
	rapid.Check(t, func(random *rapid.T) {
		revision++
		wrongPassword := fmt.Sprint("wrong ", revision)
		script := rapid.SliceOfN(rapid.IntRange(0, len(answers)), 4, 4).Draw(random, "replies")
		paths := rapid.SliceOfN(rapid.SampledFrom([]string{partners, orders, products}), 1, 6).Draw(random, "paths")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var failedLogons atomic.Int32
		round.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, given, _ := r.BasicAuth(); given != wrongPassword {
				return
			}
			// The last index stands for a caller that cancels.
			if index := script[int(failedLogons.Add(1))%len(script)]; index < len(answers) {
				answers[index](w, r)
				return
			}
			cancel()
			dropConnection(w, r)
		})))
		cores := []*gateway.System{syrup.add(wrongPassword, address), syrup.open(), syrup.open()}
		var group sync.WaitGroup
		for index, path := range paths {
			group.Go(func() { _, _ = fetch(ctx, cores[index%len(cores)], gateway.Request{Path: path}) })
		}
		group.Wait()
		_ = readPath(syrup.open(), products)
		if count := failedLogons.Load(); count < 1 || count > 2 {
			random.Fatalf("%d failed logons, expected 1 or 2", count)
		}
	})
}

func TestAttemptCountsIfTheCallerCancelsOrTheCoreIsKilled(t *testing.T) {
	var failedLogons atomic.Int32
	var interrupt atomic.Pointer[func()]
	address := startServer(t, nil, func(_ http.ResponseWriter, r *http.Request) {
		failedLogons.Add(1)
		(*interrupt.Load())()
		<-r.Context().Done()
	})
	t.Run("cancelled", func(t *testing.T) {
		syrup := install(t)
		syrup.add("wrong", address)
		for range 6 {
			ctx, cancel := context.WithCancel(t.Context())
			interrupt.Store(new(func() { cancel() }))
			_, _ = fetch(ctx, syrup.open(), gateway.Request{Path: partners})
			cancel()
		}
		assertCount(t, "failed logons", &failedLogons, 2)
	})
	t.Run("killed", func(t *testing.T) {
		failedLogons.Store(0)
		core := harness.New(t, "SAP_HOST="+address, "SAP_USER="+user, "SAP_PASS=wrong")
		for range 4 {
			command, started := core.Command("call", "get-business-partners"), make(chan struct{})
			interrupt.Store(new(func() {
				<-started
				_ = command.Process.Kill()
			}))
			must(t, command.Start())
			close(started)
			_ = command.Wait()
		}
		assertCount(t, "failed logons", &failedLogons, 2)
	})
}

func TestGuardHoldsAcrossCoresWithoutAWritableHome(t *testing.T) {
	sap, syrup := newAccount(t, answerNoRows), install(t)
	must(t, os.WriteFile(filepath.Join(syrup.home.Data, "logons"), nil, 0o600))
	syrup.add("wrong", sap.url)
	for range 6 {
		readConcurrently(2, syrup.open(), syrup.open())
	}
	assertCount(t, "failed logons", &sap.failed, 1)
	must(t, readPartners(syrup.add(password, sap.url)))

	t.Setenv("TMPDIR", writeFile(t, "not a directory", nil))
	assertErrorContains(t, readPartners(syrup.add("wrong again", sap.url)), "cannot be counted")
	assertCount(t, "failed logons with nowhere to count them", &sap.failed, 1)
}

func TestOutageNeverBlocksCredentialsThatHaveWorked(t *testing.T) {
	for _, name := range []string{"dropped connection", "plain 403", "502"} {
		t.Run(name, func(t *testing.T) {
			var isDown atomic.Bool
			syrup := install(t)
			must(t, readPartners(syrup.add(password, newAccount(t, func(w http.ResponseWriter, r *http.Request) {
				if isDown.Load() {
					hiddenRefusals[name](w, r)
					return
				}
				answerNoRows(w, r)
			}).url)))
			isDown.Store(true)
			assertCount(t, "reads during the outage", readConcurrently(3, syrup.open(), syrup.open()), 0)
			diagnose(t, syrup.open())
			isDown.Store(false)
			must(t, readPartners(syrup.open()))
		})
	}
}

func TestUnreachableSystemCostsNoAttempt(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(answerNoRows))
	address := server.Listener.Addr().String()
	server.Listener.Close()
	system := install(t).add(password, "http://"+address)
	for range 5 {
		assertKind(t, readPartners(system), problem.Unreachable)
	}
	var err error
	server.Listener, err = net.Listen("tcp", address)
	must(t, err)
	server.Start()
	defer server.Close()
	must(t, readPartners(system))
}

func TestOneTransientFailureOfNewCredentialsEndsInTheAnswer(t *testing.T) {
	for _, name := range []string{"dropped connection", "429"} {
		var requestCount atomic.Int32
		must(t, readPartners(install(t).add(password, newAccount(t, func(w http.ResponseWriter, r *http.Request) {
			if requestCount.Add(1) == 1 {
				hiddenRefusals[name](w, r)
				return
			}
			answerNoRows(w, r)
		}).url)))
	}
}

func TestPasswordChangeUnderBusyCoresFailsAtMostFourTimes(t *testing.T) {
	var acceptedCount atomic.Int32
	var sap *account
	sap = newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		if acceptedCount.Add(1) == 60 {
			sap.password.Store("changed in SAP GUI")
		}
		time.Sleep(5 * time.Millisecond)
		answerNoRows(w, r)
	})
	syrup := install(t)
	var group sync.WaitGroup
	for _, core := range []*gateway.System{syrup.add(password, sap.url), syrup.open(), syrup.open()} {
		for _, path := range []string{partners, partners, orders, products} {
			group.Go(func() {
				for readPath(core, path) == nil {
					continue
				}
			})
		}
	}
	group.Wait()
	if count := sap.failed.Load(); count < 1 || count > 4 {
		t.Errorf("%d failed logons, expected 1 to 4", count)
	}
}

// refuseService answers 401 below the paths that contain name, and counts those requests.
func refuseService(name string, refusalCount *atomic.Int32, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(strings.ToLower(r.URL.Path), name) {
			next(w, r)
			return
		}
		refusalCount.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestRefusalOfOneServiceBlocksOnlyThatService(t *testing.T) {
	for name, firstPath := range map[string]string{"after another worked": partners, "as the first request": orders} {
		t.Run(name, func(t *testing.T) {
			var refusalCount atomic.Int32
			syrup := install(t)
			system := syrup.add(password, newAccount(t, refuseService("sales_order", &refusalCount, answerNoRows)).url)
			_ = readPath(system, firstPath)
			for range 3 {
				must(t, readPartners(syrup.open()))
				err := readPath(system, orders)
				assertErrorContains(t, err, "others accept it")
				assertKind(t, err, problem.ServiceRefused)
			}
			assertCount(t, "requests to the refusing service", &refusalCount, 1)
			if status := system.Status(); status.Refusal != nil {
				t.Errorf("the system shows as refused: %+v", status.Refusal)
			}
		})
	}
}

func TestRefusedCatalogsLeaveTheServicesReadable(t *testing.T) {
	var refusalCount atomic.Int32
	syrup := install(t)
	syrup.add(password, newAccount(t, refuseService("/iwfnd/", &refusalCount, demoGateway().ServeHTTP)).url)
	for range 2 {
		assertContains(t, strings.ToLower(syrup.run("", "call", "find-sap-entities", "q=sales order")), "sales")
		syrup.run("", "call", "get-sales-orders")
	}
	assertCount(t, "requests to the two catalogs", &refusalCount, 2)
}

func TestNegotiateOnlyChallengeNamesSingleSignOn(t *testing.T) {
	system := install(t).add(password, startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	for range 2 {
		err := readPartners(system)
		assertErrorContains(t, err, "single sign-on", "--logon browser")
		assertKind(t, err, problem.SingleSignOnRequired)
		if strings.Contains(err.Error(), "password") {
			t.Errorf("the error blames the password: %v", err)
		}
	}
	assertFailedStage(t, diagnose(t, system), report.StageLogon, "single sign-on")
}

func TestCaptivePortalPageIsRecoveredFrom(t *testing.T) {
	for name, portalRequest := range map[string]int32{"new credentials": 1, "proven credentials": 2} {
		t.Run(name, func(t *testing.T) {
			var requestCount atomic.Int32
			system := install(t).add(password, startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
				if requestCount.Add(1) == portalRequest {
					_, _ = io.WriteString(w, hotelPage)
					return
				}
				answerNoRows(w, r)
			}))
			for range portalRequest - 1 {
				must(t, readPartners(system))
			}
			err := readPartners(system)
			assertErrorContains(t, err, "not SAP's", "sign in to the network")
			assertKind(t, err, problem.Unreachable)
			must(t, readPartners(system))
		})
	}
}

func TestEndedStatefulSessionIsReplaced(t *testing.T) {
	var validContext atomic.Int32
	system := install(t).add(password, newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		value := fmt.Sprint("SID%3aANON%3a", validContext.Load())
		if cookie, err := r.Cookie("sap-contextid"); err == nil && cookie.Value != value {
			w.Header().Set("sap-err-id", "ICMENOSESSION")
			http.Error(w, "<html><title>400 Session timed out</title></html>", http.StatusBadRequest)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "sap-contextid", Value: value, Path: filepath.Dir(partners)})
		answerNoRows(w, r)
	}).url)
	for range 3 {
		must(t, readPartners(system))
		validContext.Add(1)
	}
}

func TestSlowFirstRequestDoesNotHoldUpAnotherCore(t *testing.T) {
	slowArrived, otherDone := make(chan struct{}), make(chan struct{})
	sap := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == orders {
			close(slowArrived)
			<-otherDone
		}
		answerNoRows(w, r)
	})
	syrup := install(t)
	slowCore, slowResult := syrup.add(password, sap.url), make(chan error, 1)
	go func() { slowResult <- readPath(slowCore, orders) }()
	<-slowArrived
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := fetch(ctx, syrup.open(), gateway.Request{Path: partners})
	close(otherDone)
	must(t, err)
	must(t, <-slowResult)
}
