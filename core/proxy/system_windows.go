package proxy

import (
	"context"
	"errors"
	"net/url"
	"unsafe"

	"golang.org/x/sys/windows"

	"syrup/core/settings"
)

// The constants of winhttp.h.
const (
	accessTypeNoProxy   = 1
	autoProxyAutoDetect = 1
	autoProxyConfigURL  = 2
	detectByDHCPAndDNS  = 3
	errorLoginFailure   = windows.Errno(12015)
)

var (
	winHTTP            = windows.NewLazySystemDLL("winhttp.dll")
	winHTTPOpen        = winHTTP.NewProc("WinHttpOpen")
	winHTTPCloseHandle = winHTTP.NewProc("WinHttpCloseHandle")
	winHTTPGetConfig   = winHTTP.NewProc("WinHttpGetIEProxyConfigForCurrentUser")
	winHTTPGetProxy    = winHTTP.NewProc("WinHttpGetProxyForUrl")
	globalFree         = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalFree")
)

// userProxyConfig is WINHTTP_CURRENT_USER_IE_PROXY_CONFIG.
type userProxyConfig struct {
	autoDetect                   int32
	autoConfigURL, proxy, bypass *uint16
}

// autoProxyOptions is WINHTTP_AUTOPROXY_OPTIONS.
type autoProxyOptions struct {
	flags, autoDetectFlags uint32
	autoConfigURL          *uint16
	_                      uintptr
	_                      uint32
	autoLogonIfChallenged  int32
}

// proxyInfo is WINHTTP_PROXY_INFO.
type proxyInfo struct {
	accessType    uint32
	proxy, bypass *uint16
}

// takeString copies and frees a string that WinHTTP allocated.
func takeString(text *uint16) string {
	if text == nil {
		return ""
	}
	copied := windows.UTF16PtrToString(text)
	_, _, _ = globalFree.Call(uintptr(unsafe.Pointer(text)))
	return copied
}

func readSystemConfig(context.Context) systemConfig {
	var config userProxyConfig
	if succeeded, _, _ := winHTTPGetConfig.Call(uintptr(unsafe.Pointer(&config))); succeeded == 0 {
		return systemConfig{}
	}
	scriptURL := takeString(config.autoConfigURL)
	return parseWindowsConfig(config.autoDetect != 0, scriptURL, takeString(config.proxy), takeString(config.bypass))
}

// runScript has Windows find, fetch and run the PAC script. The call blocks, so it is abandoned when ctx ends.
func runScript(ctx context.Context, config systemConfig, origin *url.URL) (*url.URL, error) {
	var proxies string
	done := make(chan error, 1)
	go func() {
		var err error
		proxies, err = getProxyForURL(config.scriptURL, origin.String())
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return nil, err
		}
	}
	if server := parseWindowsConfig(false, "", proxies, "").proxies[origin.Scheme]; server != "" {
		return settings.ParseProxy(server)
	}
	return nil, nil
}

// getProxyForURL returns the list of proxies, which is empty for DIRECT. An empty scriptURL selects WPAD.
func getProxyForURL(scriptURL, address string) (string, error) {
	wideAddress, err := windows.UTF16PtrFromString(address)
	if err != nil {
		return "", err
	}
	options := autoProxyOptions{flags: autoProxyAutoDetect, autoDetectFlags: detectByDHCPAndDNS}
	if scriptURL != "" {
		options = autoProxyOptions{flags: autoProxyConfigURL}
		if options.autoConfigURL, err = windows.UTF16PtrFromString(scriptURL); err != nil {
			return "", err
		}
	}
	session, _, err := winHTTPOpen.Call(0, accessTypeNoProxy, 0, 0, 0)
	if session == 0 {
		return "", err
	}
	defer winHTTPCloseHandle.Call(session) //nolint:errcheck // Nothing follows from a failure.
	for {
		var info proxyInfo
		succeeded, _, err := winHTTPGetProxy.Call(session, uintptr(unsafe.Pointer(wideAddress)),
			uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&info)))
		if succeeded != 0 {
			takeString(info.bypass)
			return takeString(info.proxy), nil
		}
		// Windows caches the script only without automatic logon, so that is the second try.
		if !errors.Is(err, errorLoginFailure) || options.autoLogonIfChallenged != 0 {
			return "", err
		}
		options.autoLogonIfChallenged = 1
	}
}
