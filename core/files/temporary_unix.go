//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

func isPrivate(info fs.FileInfo) bool {
	status, isUnix := info.Sys().(*syscall.Stat_t)
	return isUnix && int(status.Uid) == os.Getuid() && info.Mode().Perm()&0o077 == 0
}
