//go:build !windows

package proxy

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"modernc.org/quickjs"

	"syrup/core/files"
	"syrup/core/settings"
)

const (
	maxScriptBytes  = 1 << 20
	maxScriptMemory = 64 << 20
	maxCallDepth    = 1000
)

// scriptFunctions defines the functions that a PAC script may call, apart from dnsResolve and myIpAddress.
//
//go:embed pac_functions.js
var scriptFunctions string

// runScript fetches and runs a PAC script, which can reach nothing but DNS. It returns nil for DIRECT.
func runScript(ctx context.Context, config systemConfig, origin *url.URL) (*url.URL, error) {
	script, err := fetchScript(ctx, config.scriptURL)
	if err != nil {
		return nil, err
	}
	result, err := evaluateScript(ctx, script, origin)
	if err != nil {
		return nil, err
	}
	return parseScriptResult(result)
}

func fetchScript(ctx context.Context, scriptURL string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scriptURL, nil)
	if err != nil {
		return "", errors.New("its address is not a URL")
	}
	if request.URL.Scheme == "file" {
		script, err := files.Read(request.URL.Path)
		return string(script), err
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("its server answered %d", response.StatusCode)
	}
	script, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxScriptBytes))
	if err == nil {
		script, err = files.DecodeText(script)
	}
	return string(script), err
}

// evaluateScript uses QuickJS, which shares its C runtime with SQLite and starts at no cost. goja makes the
// linker keep every exported method of the program, which adds 10 MB to the file and 5 MB to each process.
func evaluateScript(ctx context.Context, script string, origin *url.URL) (string, error) {
	machine, err := quickjs.NewVM()
	if err != nil {
		return "", err
	}
	defer machine.Close()
	machine.SetMaxStackSize(maxCallDepth)
	machine.SetMemoryLimit(maxScriptMemory)
	defer context.AfterFunc(ctx, machine.Interrupt)()
	// An interrupt between two evaluations is lost, so each has the timeout too.
	if deadline, hasDeadline := ctx.Deadline(); hasDeadline {
		err = machine.SetEvalTimeout(max(time.Until(deadline), time.Millisecond))
	}
	resolveHost := func(arguments []any) (any, error) {
		if len(arguments) > 0 {
			if addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", fmt.Sprint(arguments[0])); err == nil {
				return addresses[0].Unmap().String(), nil
			}
		}
		return nil, nil
	}
	err = errors.Join(err, machine.RegisterHostFunc("dnsResolve", resolveHost),
		machine.RegisterHostFunc("myIpAddress", func([]any) (any, error) { return findOwnAddress(), nil }))
	if err != nil {
		return "", err
	}
	// Comments are often in a legacy encoding.
	source := strings.ToValidUTF8(script, "?") + "\n;typeof FindProxyForURL"
	if _, err := machine.Eval(scriptFunctions+"\n;undefined", quickjs.EvalGlobal); err != nil {
		return "", err
	}
	if functionType, err := machine.Eval(source, quickjs.EvalGlobal); err != nil || functionType != "function" {
		return "", cmp.Or(err, errors.New("it defines no FindProxyForURL"))
	}
	result, err := machine.Call("FindProxyForURL", origin.String(), strings.ToLower(origin.Hostname()))
	if err != nil {
		return "", err
	}
	text, isString := result.(string)
	if !isString {
		return "", errors.New("it returned no string")
	}
	return text, nil
}

// findOwnAddress returns the IPv4 address of the first interface that is up, preferring a VPN's.
func findOwnAddress() string {
	own := "127.0.0.1"
	interfaces, _ := net.Interfaces()
	for _, device := range interfaces {
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			network, isIP := address.(*net.IPNet)
			if !isIP || network.IP.To4() == nil || !network.IP.IsGlobalUnicast() || device.Flags&net.FlagUp == 0 {
				continue
			}
			if own == "127.0.0.1" || device.Flags&net.FlagPointToPoint != 0 {
				own = network.IP.String()
			}
		}
	}
	return own
}

// parseScriptResult returns the first usable entry of a list such as "PROXY a:8080; DIRECT".
func parseScriptResult(result string) (*url.URL, error) {
	schemes := map[string]string{"PROXY": "http", "HTTP": "http", "HTTPS": "https", "SOCKS": "socks5", "SOCKS5": "socks5"}
	for entry := range strings.SplitSeq(result, ";") {
		fields := strings.Fields(entry)
		if len(fields) == 0 || strings.EqualFold(fields[0], "DIRECT") {
			return nil, nil
		}
		if scheme := schemes[strings.ToUpper(fields[0])]; scheme != "" && len(fields) == 2 {
			return settings.ParseProxy(scheme + "://" + fields[1])
		}
	}
	return nil, fmt.Errorf("it returned %.40q", result)
}
