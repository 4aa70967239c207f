package server

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestWrongPathsAndBrowsersGetAnExplanation(t *testing.T) {
	s := newFixture(t).serve(HTTPOptions{})
	for _, c := range []struct {
		path, accept, authorization string
		status                      int
		expected                    string
	}{
		{"/sse", eventStreamType, "", http.StatusNotFound, "at /mcp"},
		{"/", "text/html", "", http.StatusNotFound, "at /mcp"},
		{"/mcp", "text/html,*/*;q=0.8", "", http.StatusUnauthorized, "not a web page"},
		{"/mcp", "*/*", "Bearer " + testToken, http.StatusNotAcceptable, "not a web page"},
	} {
		status, text, _ := s.send(c.path, "", "Accept", c.accept, "Authorization", c.authorization)
		if status != c.status || !strings.Contains(text, c.expected) {
			t.Errorf("GET %s with Accept %s: %d %s", c.path, c.accept, status, text)
		}
	}
}

func TestIdleStreamGetsKeepAlives(t *testing.T) {
	s := newFixture(t).serve(HTTPOptions{keepAliveInterval: time.Millisecond})
	response, err := s.client.Do(s.request("/mcp", "", "Accept", eventStreamType))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for range 3 {
		if line, err := lines.ReadString('\n'); line != ": keep-alive\n" {
			t.Fatalf("read %q, %v", line, err)
		}
	}
}
