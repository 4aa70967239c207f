// Package connect opens a configured system, real or demo, so that gateway need not know the demo.
package connect

import (
	"syrup/core/demo"
	"syrup/core/gateway"
	"syrup/core/settings"
)

// Open is gateway.Open, with the in-process transport for the demo system. It does no I/O.
func Open(home settings.Home, system settings.System, env settings.Environment) *gateway.System {
	if system.IsDemo() {
		return gateway.Open(home, system, env, gateway.WithTransport(demo.Transport()))
	}
	return gateway.Open(home, system, env)
}
