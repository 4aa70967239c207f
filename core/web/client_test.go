package web

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestStallsEndButSlowBodiesArrive(t *testing.T) {
	for sent, expectError := range map[string]bool{
		"": true,
		"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf": true,
		"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nslow": false,
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			defer far.Close()
			go func() {
				_, _ = http.ReadRequest(bufio.NewReader(far))
				for index := range len(sent) {
					if index >= len(sent)-4 {
						time.Sleep(stallTimeout / 2)
					}
					_, _ = far.Write([]byte{sent[index]})
				}
			}()
			transport, _ := newTransport(Options{})
			transport.Proxy, transport.DialContext = nil, func(context.Context, string, string) (net.Conn, error) { return near, nil }
			client, _ := NewClient(Options{Transport: transport})
			response, err := client.Get("http://localhost")
			if err == nil {
				defer response.Body.Close()
				_, err = io.ReadAll(response.Body)
			}
			if (err != nil) != expectError || errors.Is(err, errStalled) != (expectError && sent != "") {
				t.Errorf("%q: %v", sent, err)
			}
		})
	}
}

func TestBodyLimitCountsUnpackedBytes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = packed.Write(make([]byte, 1<<20+1))
		packed.Close()
	}))
	defer server.Close()
	client, _ := NewClient(Options{MaxBodyBytes: 1 << 20})
	response, err := client.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
