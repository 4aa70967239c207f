//go:build unix

package coreclient

import "os/exec"

func hideConsole(*exec.Cmd) {}
