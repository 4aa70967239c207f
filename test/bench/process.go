package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"syrup/core/activity"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

const bearerToken = "the-token-of-the-benchmark"

// installation is one program with its own home directory, configured for one SAP server.
type installation struct {
	*benchmark
	program       string
	sap           *sapServer
	homeDirectory string
}

func (b *benchmark) install(program string, sap *sapServer) installation {
	return installation{benchmark: b, program: program, sap: sap, homeDirectory: must(os.MkdirTemp(b.directory, "user"))}
}

func (i installation) getHome() settings.Home {
	return settings.NewHome(filepath.Join(i.homeDirectory, "syrup"))
}

func (i installation) newCommand(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(i.ctx, i.program, arguments...)
	command.Dir = i.homeDirectory
	command.Env = append(harness.Stripped(i.homeDirectory), "SYRUP_HOME="+i.getHome().Dir,
		"SYRUP_HTTP_TOKEN="+bearerToken, "SAP_HOST="+i.sap.URL, "SAP_USER=BENCH", "SAP_PASS=unchecked")
	return command
}

func (i installation) listLoggedCalls() []activity.Entry {
	log := activity.Open(i.getHome())
	defer log.Close()
	return must(log.List(activity.Filter{}))
}

// commandResult is the output and the cost of a command.
type commandResult struct {
	stdout   string
	duration time.Duration
	// peakMemory is sampled while the command runs, so it may miss the last 5 ms.
	peakMemory int
}

func (i installation) runCommand(arguments ...string) (result commandResult) {
	var stdout, stderr bytes.Buffer
	command := i.newCommand(arguments...)
	command.Stdout, command.Stderr = &stdout, &stderr
	started := time.Now()
	check(command.Start())
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for tick := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-tick:
			result.peakMemory = max(result.peakMemory, readMemory(command.Process, peakMemory))
		case err := <-exited:
			result.duration, result.stdout = time.Since(started), stdout.String()
			if err != nil {
				check(fmt.Errorf("%s: %w\n%.600s%s", command, err, &stdout, &stderr))
			}
			if i.usesCPUTime {
				result.duration = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			}
			return result
		}
	}
}

// readProcField returns the value of a "name: value" line of a file under /proc, or "" if the process has ended.
func readProcField(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func readProcWords(file string) []string {
	return strings.Fields(string(must(os.ReadFile("/proc/" + file))))
}

// The fields of /proc/PID/status. A child's rusage is not used, since it includes its parent's memory.
const (
	residentMemory  = "VmRSS"
	anonymousMemory = "RssAnon"
	peakMemory      = "VmHWM"
)

func readMemory(process *os.Process, field string) int {
	kilobytes, _ := strconv.Atoi(strings.TrimSuffix(readProcField(fmt.Sprint(process.Pid, "/status"), field), " kB"))
	return kilobytes << 10
}

// readCPUTime returns the time for which the threads of a running process have run.
func readCPUTime(process *os.Process) (total time.Duration) {
	for _, thread := range must(os.ReadDir(fmt.Sprintf("/proc/%d/task", process.Pid))) {
		nanoseconds := readProcWords(fmt.Sprintf("%d/task/%s/schedstat", process.Pid, thread.Name()))[0]
		total += time.Duration(must(strconv.Atoi(nanoseconds)))
	}
	return total
}
