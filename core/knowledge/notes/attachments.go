package notes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/natefinch/atomic"

	"syrup/core/meter"
	"syrup/core/web"
)

const (
	downloadLimit = 10 * time.Minute
	// maxStemBytes leaves room for a number and an extension within the 255 bytes that file systems allow.
	maxStemBytes = 150
)

// SaveAttachments saves the note's files in directory, replacing none that is there, and returns their paths.
// A file that fails does not stop the others.
func (n *Note) SaveAttachments(ctx context.Context, directory string) (saved []string, err error) {
	items := n.detail.Attachments.Items
	if len(items) == 0 {
		return nil, nil
	}
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, err
	}
	var failures []error
	for i, item := range items {
		name := safeFileName(item["FileName"].JoinLines())
		meter.From(ctx).Progress("Saving "+name, int64(i), int64(len(items)))
		path := findUnusedPath(directory, name)
		if err := n.library.download(ctx, string(item["URL"]), path); err != nil {
			failures = append(failures, fmt.Errorf("%s was not saved. %w", name, err))
		} else {
			saved = append(saved, path)
		}
	}
	if failures != nil {
		failures = append(failures, fmt.Errorf("The files are also at %s.", n.library.link(n.number)))
	}
	return saved, errors.Join(failures...)
}

func (l *Library) download(ctx context.Context, link, path string) error {
	if !l.IsDemo() {
		return l.account.download(ctx, link, path)
	}
	content, err := l.read(ctx, link, nil)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(content))
}

// download walks to the file, since some of SAP's file hosts have a sign-in of their own.
func (a *Account) download(ctx context.Context, link, path string) error {
	if strings.HasPrefix(link, "/") {
		link = a.site.Portal + link
	}
	if address, err := url.Parse(link); err != nil || address.Scheme != "https" ||
		!within(address.Hostname(), a.site.Domain) {
		return fmt.Errorf("Its link is not to a secure host of %s.", a.site.Domain)
	}
	current := a.sessions.load()
	if current == nil {
		return errNotSignedIn
	}
	passport, err := a.passportTransport()
	if err != nil {
		return err
	}
	defer a.sessions.keepCookies(current)
	ctx, cancel := context.WithTimeout(meter.Aside(ctx), downloadLimit)
	defer cancel()
	_, err = web.Retry(ctx, func() (struct{}, error) {
		w := redirectChain{site: a.site, client: a.client(current.jar, passport)}
		return struct{}{}, w.follow(ctx, link, func(file io.Reader) error { return atomic.WriteFile(path, file) })
	})
	if stopped, isObstacle := errors.AsType[signInError](err); isObstacle {
		return fmt.Errorf("In place of the file, %s.", stopped.reason)
	}
	return err
}

// safeFileName returns a name that stays in its directory, is not hidden, and is valid on Windows, macOS and Linux.
func safeFileName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Trim(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, name), ". ")
	extension := filepath.Ext(name)
	if len(extension) > 16 {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	stem = strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], ""), ". ")

	device, _, _ := strings.Cut(strings.ToUpper(stem), ".")
	if slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "COM", "LPT"}, strings.TrimRight(device, " 0123456789¹²³")) {
		stem = "_" + stem
	}
	return cmp.Or(stem, "attachment") + extension
}

func findUnusedPath(directory, name string) string {
	path, extension := filepath.Join(directory, name), filepath.Ext(name)
	for number := 2; ; number++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = filepath.Join(directory, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), number, extension))
	}
}
