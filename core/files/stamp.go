package files

import (
	"fmt"
	"io/fs"
	"os"
	"time"
)

// Stamp identifies one version of a file. The zero value stands for a file that is missing.
type Stamp struct{ info fs.FileInfo }

// ReadStamp returns the stamp of the file at path, without opening it.
func ReadStamp(path string) Stamp {
	if path == "" {
		return Stamp{}
	}
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{info}
}

// Exists reports whether the file was found.
func (s Stamp) Exists() bool { return s.info != nil }

// Equal reports whether both stamps are of the same version of a file, or both of a missing one.
func (s Stamp) Equal(other Stamp) bool {
	if !s.Exists() || !other.Exists() {
		return s.Exists() == other.Exists()
	}
	return os.SameFile(s.info, other.info) && s.info.ModTime().Equal(other.info.ModTime()) && s.Size() == other.Size()
}

// IsSettled reports whether the file is so old that a later write must give it another modification time.
func (s Stamp) IsSettled() bool {
	// timestampResolution is several ticks of the clock with which systems date files.
	const timestampResolution = 50 * time.Millisecond
	return s.Exists() && time.Since(s.info.ModTime()) > timestampResolution
}

// Size returns the file's length in bytes, or 0 if it is missing.
func (s Stamp) Size() int64 {
	if !s.Exists() {
		return 0
	}
	return s.info.Size()
}

// String returns size and modification time, which another process can compare.
func (s Stamp) String() string {
	if !s.Exists() {
		return "missing"
	}
	return fmt.Sprint(s.Size(), s.info.ModTime().UnixNano())
}
