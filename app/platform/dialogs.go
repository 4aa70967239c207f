package platform

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ncruces/zenity"
)

// HasNativeDialogs is false on a Linux desktop without zenity, qarma or matedialog.
func HasNativeDialogs() bool { return zenity.IsAvailable() }

// ShowStartupError prints err and shows it in a native message box, which needs no OpenGL.
// A program that was started from an icon has no console.
func ShowStartupError(err error) {
	fmt.Fprintln(os.Stderr, err)
	_ = zenity.Error(err.Error(), zenity.Title("Syrup"))
}

// PickPath shows the desktop's own file or directory dialog. The path is empty if the user cancels.
func PickPath(ctx context.Context, isDirectory bool) (string, error) {
	options := []zenity.Option{zenity.Context(ctx), zenity.ShowHidden()}
	if isDirectory {
		options = []zenity.Option{zenity.Context(ctx), zenity.Directory()}
	}
	path, err := zenity.SelectFile(options...)
	if errors.Is(err, zenity.ErrCanceled) {
		return "", nil
	}
	return path, err
}
