package files

import "io/fs"

// isPrivate holds because Windows gives each user a temporary directory.
func isPrivate(fs.FileInfo) bool { return true }
