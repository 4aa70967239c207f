// Command bench measures the real syrup-mcp beside its baselines, and prints Markdown tables. See docs/benchmarks.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"syrup/test/internal/harness"
)

// benchmark is one run.
type benchmark struct {
	// directory holds the built programs, and a home directory for each installation.
	directory string
	// syrup, bare and previous are paths of programs. previous is optional.
	syrup, bare, previous string
	// peer is an optional command line.
	peer     []string
	peerTool string
	only     *regexp.Regexp
	// orderCount is the size of the large company. scales multiply the usual sizes of tools and commands.
	orderCount int
	scales     []int
	// usesCPUTime replaces the elapsed time of each call and command by the measured process's CPU time.
	usesCPUTime bool

	// ctx ends with the current measurement, and kills the processes that it left running.
	ctx          context.Context
	failureCount int
}

func main() {
	b := &benchmark{only: regexp.MustCompile(""), orderCount: largeOrderCount, scales: []int{1, 10}}
	flag.StringVar(&b.syrup, "syrup", "", "measure this `PROGRAM` in place of a new build")
	flag.StringVar(&b.previous, "previous", "", "compare with this `PROGRAM`, an earlier build of syrup-mcp")
	flag.StringVar(&b.peerTool, "peer-tool", "",
		"the `NAME` of the peer's tool that lists A_SalesOrder and takes $top, $skip, $select and $expand")
	flag.BoolVar(&b.usesCPUTime, "cpu-time", false, "report CPU time in place of elapsed time, for a busy machine")
	flag.Func("peer", "also measure the stdio server that this `COMMAND` starts; {service} is the sales service's URL",
		func(command string) error {
			b.peer = strings.Fields(command)
			return nil
		})
	flag.Func("only", "measure only the rows whose titles match this `REGEXP`, in any letter case",
		func(pattern string) (err error) {
			b.only, err = regexp.Compile("(?i)" + pattern)
			return err
		})
	isSmokeTest := flag.Bool("smoke", false, "use small sizes, to check that every row runs; the figures mean nothing")
	flag.Parse()
	if *isSmokeTest {
		b.orderCount, b.scales = 30_000, []int{1}
	}
	if runtime.GOOS != "linux" || (b.peer == nil) != (b.peerTool == "") {
		fmt.Fprintln(os.Stderr, "The benchmark needs Linux, for /proc. -peer and -peer-tool go together.")
		os.Exit(2)
	}
	b.run()
	if b.failureCount > 0 {
		fmt.Fprintf(os.Stderr, "%d measurements failed.\n", b.failureCount)
		os.Exit(1)
	}
}

func (b *benchmark) run() {
	b.directory = must(os.MkdirTemp("", "syrup-bench"))
	defer os.RemoveAll(b.directory)
	b.bare = b.buildProgram("./test/bench/bare")
	if b.syrup == "" {
		b.syrup = b.buildProgram("./cmd/syrup-mcp")
	} else {
		b.syrup = b.copyProgram(b.syrup, "current")
	}
	if b.previous != "" {
		b.previous = b.copyProgram(b.previous, "previous")
	}
	started := time.Now()
	fmt.Printf("%s, %d cores, %s, load %s at the start.\n",
		readProcField("cpuinfo", "model name"), runtime.NumCPU(), runtime.Version(), readProcWords("loadavg")[0])
	b.measureOverhead()
	b.measureLargeCompany()
	b.measureSizes()
	fmt.Fprintf(os.Stderr, "\nThe run took %.0f s.\n", time.Since(started).Seconds())
}

// buildProgram uses the flags of a release.
func (b *benchmark) buildProgram(packagePath string) string {
	program := filepath.Join(b.directory, filepath.Base(packagePath))
	command := exec.Command("go", "build", "-ldflags", "-s -w", "-o", program, packagePath)
	command.Dir, command.Env, command.Stderr = harness.Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(command.Run())
	return program
}

// copyProgram gives a build the name syrup-mcp, by which doctor and register find it.
func (b *benchmark) copyProgram(path, directoryName string) string {
	program := filepath.Join(b.directory, directoryName, "syrup-mcp")
	check(os.Mkdir(filepath.Dir(program), 0o700))
	file := must(os.OpenFile(program, os.O_CREATE|os.O_WRONLY, 0o700))
	// After one large write, Linux caches and maps the file in large blocks, which adds 10 MB of resident size.
	for block := range slices.Chunk(must(os.ReadFile(path)), 32<<10) {
		must(file.Write(block))
	}
	check(file.Close())
	return program
}

// measureRow runs measure if -only selects title. A failed check marks the row, and the run continues.
func (b *benchmark) measureRow(results *table, title string, measure func()) {
	if !b.only.MatchString(title) {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	b.ctx = ctx
	if err := catchFailure(measure); err != nil {
		b.failureCount++
		results.addRow(title, "**failed**")
		fmt.Fprintf(os.Stderr, "%s: %v\n", title, err)
	}
}

// failedCheck is the value with which check panics.
type failedCheck struct{ error }

// check ends the current measurement if err is set, since the time of a failed call would mislead.
func check(err error) {
	if err != nil {
		panic(failedCheck{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// catchFailure returns the error of the first check that fails in work.
func catchFailure(work func()) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case failedCheck:
			err = value.error
		default:
			panic(value)
		}
	}()
	work()
	return nil
}

// startWork runs work concurrently. The returned function waits for it, and repeats its failed check.
func startWork[T any](work func() T) (wait func() T) {
	var result T
	done := make(chan error, 1)
	go func() { done <- catchFailure(func() { result = work() }) }()
	return func() T {
		check(<-done)
		return result
	}
}

func checkContains(answer, expected string) {
	if !strings.Contains(answer, expected) {
		check(fmt.Errorf("%q is missing from the answer: %.600s", expected, answer))
	}
}
