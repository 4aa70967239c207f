package coreclient

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func hideConsole(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
