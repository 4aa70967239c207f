package main

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"syrup/core/report"
	"syrup/test/internal/harness"
)

// session is an MCP client that only sends a message and reads the reply while the clock runs.
type session struct {
	*exec.Cmd
	usesCPUTime bool
	stdin       io.WriteCloser
	stdout      *bufio.Reader
	// url is empty on stdio.
	url    string
	lastID int
}

func (i installation) startProcess(arguments []string) *session {
	command := i.newCommand(arguments...)
	command.Stderr = os.Stderr
	s := &session{Cmd: command, usesCPUTime: i.usesCPUTime, stdin: must(command.StdinPipe())}
	s.stdout = bufio.NewReaderSize(must(command.StdoutPipe()), 256<<10)
	check(command.Start())
	return s
}

func (i installation) connectStdio(arguments ...string) *session {
	s := i.startProcess(arguments)
	s.initialize()
	return s
}

var servedURL = regexp.MustCompile(`http://[\d.:]+/mcp`)

// httpArguments make Syrup serve HTTP on a free port.
var httpArguments = []string{"--http", "0", "--exit-with-stdin"}

func (i installation) connectHTTP(arguments ...string) *session {
	s := i.startProcess(arguments)
	s.url = servedURL.FindString(must(s.stdout.ReadString('\n')))
	s.initialize()
	return s
}

func (s *session) initialize() {
	s.exchange("initialize",
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
}

func (s *session) close() {
	check(s.stdin.Close())
	check(s.Wait())
}

func (s *session) encodeRequest(method, params string) []byte {
	s.lastID++
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
}

// exchange sends one request, and returns the next message and the time until it was read.
func (s *session) exchange(method, params string) (reply []byte, duration time.Duration) {
	message := s.encodeRequest(method, params)
	if s.usesCPUTime {
		before := readCPUTime(s.Process)
		reply = s.roundTrip(message)
		return reply, readCPUTime(s.Process) - before
	}
	started := time.Now()
	reply = s.roundTrip(message)
	return reply, time.Since(started)
}

func (s *session) roundTrip(message []byte) []byte {
	if s.url == "" {
		must(s.stdin.Write(message))
		return must(s.stdout.ReadBytes('\n'))
	}
	request := must(http.NewRequest(http.MethodPost, s.url, bytes.NewReader(message)))
	request.Header = http.Header{"Authorization": {"Bearer " + bearerToken}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

// toolCall is a call, with a part of the answer that shows it to be the right one.
type toolCall struct {
	Name      string          `json:"name"`
	Arguments harness.Args    `json:"arguments"`
	Meta      map[string]bool `json:"_meta,omitempty"`
	expected  string
}

// newCall takes the arguments as key=value pairs.
func newCall(expected, tool string, pairs ...string) toolCall {
	call := toolCall{Name: tool, Arguments: harness.Args{}, expected: expected}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		call.Arguments[key] = value
	}
	return call
}

func (c toolCall) encode() string { return string(must(json.Marshal(c, json.Deterministic(true)))) }

// getCommandLine returns the arguments with which syrup-mcp makes the call.
func (c toolCall) getCommandLine() []string {
	arguments := []string{"call", c.Name}
	for key, value := range c.Arguments {
		arguments = append(arguments, fmt.Sprint(key, "=", value))
	}
	return arguments
}

type toolResult struct {
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	IsError bool                      `json:"isError"`
	Meta    map[string]report.Savings `json:"_meta"`
}

func (r toolResult) getText() string { return r.Content[0].Text }

// callTool repeats the call for as long as the server answers that its work continues, as a model does.
func (s *session) callTool(call toolCall) (toolResult, time.Duration) {
	var total time.Duration
	for {
		line, duration := s.exchange("tools/call", call.encode())
		total += duration
		var reply struct {
			ID     int        `json:"id"`
			Result toolResult `json:"result"`
		}
		check(json.Unmarshal(line, &reply))
		if reply.ID != s.lastID || len(reply.Result.Content) == 0 {
			check(fmt.Errorf("%s %v: unexpected reply %.600s", call.Name, call.Arguments, line))
		}
		if !strings.HasPrefix(reply.Result.getText(), "No answer yet") {
			return reply.Result, total
		}
	}
}

// getAnswer makes a call that must succeed.
func (s *session) getAnswer(call toolCall) (string, time.Duration) {
	result, duration := s.callTool(call)
	if result.IsError {
		check(fmt.Errorf("%s %v: %s", call.Name, call.Arguments, result.getText()))
	}
	checkContains(result.getText(), call.expected)
	return result.getText(), duration
}

func (s *session) timeCall(call toolCall) time.Duration {
	_, duration := s.getAnswer(call)
	return duration
}

// waitUntilIdle waits for the counting and logging that follow replies, and returns the process's CPU time.
func (s *session) waitUntilIdle() time.Duration {
	// pollInterval exceeds the delay of a batch of the activity log.
	const pollInterval, idleCPUTime = 120 * time.Millisecond, 3 * time.Millisecond
	for before := readCPUTime(s.Process); ; {
		time.Sleep(pollInterval)
		after := readCPUTime(s.Process)
		if after-before < idleCPUTime {
			return after
		}
		before = after
	}
}
