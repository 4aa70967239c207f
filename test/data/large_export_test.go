package data_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func TestAYearsExportHoldsEachOrderOnceAndInOrder(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newLargeSystem(t, demo.LargeOptions{OrderCount: 36_000})
		path, output := s.runExport("orders.csv", "entity=orders", "filter=date in last year")
		if output.Code != 0 {
			t.Fatal(output.Stderr)
		}
		expected := filterByPrefix(s.listOrders(), "SalesOrderDate", fmt.Sprint(time.Now().Year()-1))
		rows := readCSV(t, path)
		assertSameRowSet(t, "export", rows, expected, "SalesOrder", "TotalNetAmount", "TransactionCurrency")
		assertSameRows(t, "export", rows, expected, "SalesOrder")
	})
}

func TestAnExportOfManyGroupsNamesEach(t *testing.T) {
	t.Parallel()
	s := dialectV4.newLargeSystem(t, demo.LargeOptions{OrderCount: 100_000, PartnerCount: 100_000})
	path, output := s.runExport("customers.csv", "entity=orders", "groupBy=customer", "aggregate=sum(amount)")
	if output.Code != 0 {
		t.Fatal(output.Stderr)
	}
	expected := s.addCustomerNames(sumByCustomer(s.listOrders()))
	assertSameRowSet(t, "export", readCSV(t, path), expected, "SoldToParty", "SoldToPartyName", orderSum)
}

// readPeakMemory returns the most resident kilobytes of a process so far.
func readPeakMemory(pid int) (kilobytes int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // An ended process gives 0.
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes
}

func TestAnExportIsStreamed(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("reads the peak memory from /proc")
	}
	const orderCount, maxKilobytes = 250_000, 100 << 10
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{OrderCount: orderCount})
	path := filepath.Join(t.TempDir(), "orders.csv")
	command := harness.New(t).Command("export", "--env-file", s.envFile, "--out", path, "entity=orders")
	command.Stderr = t.Output()
	var mu sync.Mutex
	peakKilobytes := 0
	s.setInterceptor(func(http.ResponseWriter, *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		peakKilobytes = max(peakKilobytes, readPeakMemory(command.Process.Pid))
		return false
	})
	mu.Lock()
	err := command.Start()
	mu.Unlock()
	requireNoError(t, err)
	requireNoError(t, command.Wait())
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	mu.Lock()
	defer mu.Unlock()
	rowCount := strings.Count(string(content), "\n") - 1
	if rowCount != orderCount || peakKilobytes == 0 || peakKilobytes > maxKilobytes {
		t.Errorf("%d rows in %d KB, expected %d in at most %d KB", rowCount, peakKilobytes, orderCount, maxKilobytes)
	}
}

func TestAStoppedExportLeavesNoFile(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{{"pause", "csv"}, {"pause", "xlsx"}, {"interrupt", "csv"}, {"interrupt", "xlsx"}} {
		action, extension := c[0], c[1]
		t.Run(action+" "+extension, func(t *testing.T) {
			t.Parallel()
			if action == "interrupt" && runtime.GOOS == "windows" {
				t.Skip("Windows cannot send an interrupt to one process")
			}
			s := dialectV2.newLargeSystem(t, demo.LargeOptions{PageSize: 1000})
			blocked, _ := s.blockOrderPages(5)
			directory := t.TempDir()
			core := harness.New(t, "TMPDIR="+directory)
			path := filepath.Join(directory, "orders."+extension)
			command := core.Command("export", "--env-file", s.envFile, "--out", path, "entity=orders")
			requireNoError(t, command.Start())
			exited := make(chan error, 1)
			go func() { exited <- command.Wait() }()
			waitForEvent(t, blocked, "the sixth page")
			if action == "pause" {
				core.MustRun("pause")
			} else {
				requireNoError(t, command.Process.Signal(os.Interrupt))
			}
			exitErr := waitForEvent(t, exited, "the export to stop")
			files, err := os.ReadDir(directory)
			requireNoError(t, err)
			if exitErr == nil || len(files) > 0 {
				t.Errorf("the export ended with %v and left %v", exitErr, files)
			}
		})
	}
}
