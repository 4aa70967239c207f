package docs

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"syrup/core/meter"
)

const (
	// MaxArchiveBytes limits a repository's archive, packed and unpacked. It is streamed and never stored.
	MaxArchiveBytes = 4 << 30
	// progressBytes is how much arrives between two reports.
	progressBytes = 512 << 10
)

// GitHub is where libraries are downloaded from.
type GitHub struct {
	Client *http.Client
	// URL has no last slash.
	URL string
}

// download is a response that reports its progress.
type download struct {
	response *http.Response
	meter    *meter.Meter
	library  library
	received int64
}

// get starts the download of a library. If etag still holds, the response is 304.
func (g GitHub) get(ctx context.Context, l library, etag string) (*download, error) {
	address := path.Join(l.repository, "archive", l.getRef()+".tar.gz")
	if l.only != "" {
		address = path.Join(l.repository, "raw", l.getRef(), l.directory, l.only)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.URL+"/"+address, nil)
	if err != nil {
		return nil, err
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	d := &download{library: l, meter: meter.From(ctx)}
	d.meter.Progress("Downloading "+l.name, 0, 0)
	if d.response, err = g.Client.Do(request); err != nil { //nolint:bodyclose // The caller does.
		return nil, fmt.Errorf("GitHub cannot be reached (%w). Check the network and the proxy.", err)
	}
	if status := d.response.StatusCode; status != http.StatusOK && (status != http.StatusNotModified || etag == "") {
		d.response.Body.Close()
		return nil, fmt.Errorf("GitHub answered %d for %s. Try again later, or clone it and use `docs add`.", status,
			l.repository)
	}
	return d, nil
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.response.Body.Read(p)
	if (d.received+int64(n))/progressBytes > d.received/progressBytes {
		d.meter.Progress(fmt.Sprintf("Downloading %s (%d MB)", d.library.name, d.received>>20), d.received,
			max(d.response.ContentLength, 0))
	}
	d.received += int64(n)
	return n, err
}

// files yields the library's files straight from the response, so no path in it ever reaches the disk.
func (d *download) files(yield func(file, error) bool) {
	var err error
	if d.library.only == "" {
		err = d.unpack(func(f file) bool { return yield(f, nil) })
	} else if f, readErr := readFile(d.library.only, d); readErr == nil {
		yield(f, nil)
	} else {
		err = readErr
	}
	if err != nil {
		yield(file{}, fmt.Errorf("The download is broken (%w). Try again.", err))
	}
}

func (d *download) unpack(yield func(file) bool) error {
	unzipped, err := gzip.NewReader(d)
	if err != nil {
		return err
	}
	bounded := http.MaxBytesReader(nil, unzipped, MaxArchiveBytes)
	for archive := tar.NewReader(bounded); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes after the end of the archive.
			_, err = io.Copy(io.Discard, bounded)
			return err
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if !fs.ValidPath(header.Name) {
			return fmt.Errorf("the path %q leads out of the archive", header.Name)
		}
		_, name, _ := strings.Cut(header.Name, "/")
		name, inDirectory := strings.CutPrefix(name, strings.TrimPrefix(d.library.directory+"/", "/"))
		if !inDirectory || !d.library.includesFile(name) {
			continue
		}
		f, err := readFile(name, archive)
		if err != nil || !yield(f) {
			return err
		}
	}
}
