package docs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"syrup/core/meter"
)

// readDirectory yields a library's files from a directory. No link can lead it outside.
func readDirectory(ctx context.Context, l library, dir string) fileSource {
	return func(yield func(file, error) bool) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			yield(file{}, fmt.Errorf("%s cannot be read as a folder: %w.", dir, unwrapPathError(err)))
			return
		}
		defer root.Close()
		// In a checkout of the library's repository, only its documentation directory is published.
		start := "."
		if info, err := root.Stat(l.directory); err == nil && info.IsDir() {
			start = l.directory
		}
		var found []file
		err = fs.WalkDir(root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				found = append(found, file{name: name, problem: unwrapPathError(err)})
			case name != "." && isIgnoredName(entry.Name()):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case entry.Type() == fs.ModeSymlink && escapesRoot(root, name):
				found = append(found,
					file{name: name, problem: errors.New("it is a link that leads out of the folder, or nowhere")})
			case !entry.IsDir() && l.includesFile(strings.TrimPrefix(name, l.directory+"/")):
				found = append(found, file{name: name})
			}
			return ctx.Err()
		})
		if err != nil {
			yield(file{}, err)
			return
		}
		for i, f := range found {
			if i%50 == 0 {
				meter.From(ctx).Progress("Indexing "+l.name, int64(i), int64(len(found)))
			}
			if f.problem == nil {
				if f, err = readFrom(root, f.name); err != nil {
					f.problem = unwrapPathError(err)
				}
			}
			if !yield(f, ctx.Err()) {
				return
			}
		}
	}
}

func escapesRoot(root *os.Root, name string) bool {
	_, err := root.Stat(name)
	return err != nil
}

func readFrom(root *os.Root, name string) (file, error) {
	// Opening a pipe would wait for ever.
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return file{name: name}, errors.New("it is not a plain file")
	}
	reader, err := root.Open(name)
	if err != nil {
		return file{name: name}, err
	}
	defer reader.Close()
	return readFile(name, reader)
}

// unwrapPathError drops the operation and path from a file error, for a sentence that already names them.
func unwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
