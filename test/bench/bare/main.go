// Command bare is the benchmark's baseline: the least that an MCP server for OData does. It is mcp-go with one
// tool, which reads a URL as JSON into maps and writes them back.
//
//	bare        serves stdio
//	bare http   serves HTTP on a free port, and prints its URL
//	bare URL    prints one answer
package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	protocol := server.NewMCPServer("bare", "1")
	tool := mcp.NewTool("get", mcp.WithString("url"))
	protocol.AddTool(tool, func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text, err := readDocument(call.GetString("url", ""))
		return mcp.NewToolResultText(text), err
	})
	switch {
	case len(args) == 0:
		return server.ServeStdio(protocol)
	case args[0] == "http":
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		fmt.Printf("http://%s/mcp\n", listener.Addr())
		go func() {
			log.Fatal(http.Serve(listener, server.NewStreamableHTTPServer(protocol, server.WithStateLess(true))))
		}()
		_, err = io.Copy(io.Discard, os.Stdin)
		return err
	}
	text, err := readDocument(args[0])
	fmt.Println(text)
	return err
}

func readDocument(url string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return "", err
	}
	var document map[string]any
	if err := json.Unmarshal(body, &document); err != nil {
		return "", err
	}
	text, err := json.Marshal(document)
	return string(text), err
}
