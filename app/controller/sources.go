package controller

import (
	"context"

	"syrup/app/coreclient"
	"syrup/core/report"
)

// Sources sets up SAP Notes and the documentation libraries.
type Sources struct {
	base
	core    coreclient.Client
	systems *Systems
}

// RunNotes runs action and returns the resulting status.
func (c *Sources) RunNotes(
	ctx context.Context, action coreclient.NotesAction, onProgress coreclient.ProgressFunc,
) (report.NotesStatus, error) {
	return c.core.RunNotes(ctx, action, onProgress)
}

// SavePassport saves the SAP Passport. An empty path selects the browser sign-in alone.
func (c *Sources) SavePassport(ctx context.Context, path, passphrase string) (report.NotesStatus, error) {
	defer c.systems.poller.trigger()
	defer c.systems.settings.Reload()
	return c.core.SavePassport(ctx, path, passphrase)
}

// RunLibraries runs action and returns all libraries. If it fails or is cancelled, some libraries may be done;
// onPartial then receives all of them on the UI thread.
func (c *Sources) RunLibraries(
	ctx context.Context, action coreclient.LibraryAction,
	onProgress coreclient.ProgressFunc, onPartial func([]report.Library),
) ([]report.Library, error) {
	libraries, err := c.core.RunLibraries(ctx, action, onProgress)
	if err != nil {
		if current, listErr := c.core.RunLibraries(c.scheduler.ctx, coreclient.ListLibraries(), nil); listErr == nil {
			c.scheduler.Post(func() { onPartial(current) })
		}
	}
	return libraries, err
}

// RunEmbeddings runs action. However it ends, onStatus then receives the state of the vectors on the UI thread.
func (c *Sources) RunEmbeddings(
	ctx context.Context, action coreclient.EmbeddingAction,
	onProgress coreclient.ProgressFunc, onStatus func(report.Embeddings),
) error {
	status, err := c.core.RunEmbeddings(ctx, action, onProgress)
	if err != nil {
		status, _ = c.core.RunEmbeddings(c.scheduler.ctx, coreclient.ReadEmbeddings, nil)
	}
	c.scheduler.Post(func() { onStatus(status) })
	return err
}
