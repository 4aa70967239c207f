package coreclient

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strconv"

	"syrup/core/report"
)

// run runs a command and decodes what it prints. A command may print a result and still fail, as doctor does.
func (c Client) run[T any](ctx context.Context, onProgress ProgressFunc, args ...string) (T, error) {
	return c.runWithSecret[T](ctx, onProgress, "", args...)
}

// runWithSecret passes secret on stdin, where no other program sees it.
func (c Client) runWithSecret[T any](
	ctx context.Context, onProgress ProgressFunc, secret string, args ...string,
) (decoded T, err error) {
	running, err := c.startCommand(ctx, onProgress, args...)
	if err != nil {
		return decoded, err
	}
	_, _ = io.WriteString(running.stdin, secret+"\n") // A core that has already ended reports why.
	output, _ := io.ReadAll(running.stdout)
	exitErr := running.Wait()
	decodeErr := json.Unmarshal(output, &decoded, report.JSONOptions)
	switch {
	case ctx.Err() != nil:
		return decoded, ctx.Err()
	case exitErr != nil:
		return decoded, running.stderr.explainExit(exitErr)
	case decodeErr != nil:
		return decoded, fmt.Errorf("syrup-mcp does not match this app (%w). Install Syrup again.", decodeErr)
	}
	return decoded, nil
}

// ListTools lists all tools, switched on or not.
func (c Client) ListTools(ctx context.Context) (report.ToolList, error) {
	return c.run[report.ToolList](ctx, nil, "tools", "--all")
}

// ListSystems returns the status of each system's credentials, without logging on.
func (c Client) ListSystems(ctx context.Context) ([]report.SystemStatus, error) {
	return c.run[[]report.SystemStatus](ctx, nil, "system", "list")
}

// Diagnose runs the connection test. A failed stage is part of the result, and no error.
func (c Client) Diagnose(ctx context.Context, system string, onProgress ProgressFunc) (report.Diagnosis, error) {
	diagnosis, err := c.run[report.Diagnosis](ctx, onProgress, "doctor", "--system="+system)
	if len(diagnosis.Stages) > 0 {
		return diagnosis, nil
	}
	return diagnosis, err
}

// SignIn signs in to system with a browser.
func (c Client) SignIn(ctx context.Context, system string, onProgress ProgressFunc) (report.SystemStatus, error) {
	return c.run[report.SystemStatus](ctx, onProgress, "system", "sign-in", "--", system)
}

// DiscoverSystems lists the systems of SAP Logon. Given the name of one, it returns that one with its addresses tried.
func (c Client) DiscoverSystems(ctx context.Context, entryName ...string) ([]report.SAPLogonEntry, error) {
	return c.run[[]report.SAPLogonEntry](ctx, nil, append([]string{"system", "discover", "--"}, entryName...)...)
}

// CheckCoverage finds out which entities system answers for.
func (c Client) CheckCoverage(ctx context.Context, system string, onProgress ProgressFunc) (report.Coverage, error) {
	return c.run[report.Coverage](ctx, onProgress, "coverage", "--system="+system)
}

// Export saves all rows of call on system at path.
func (c Client) Export(
	ctx context.Context, system string, call report.Call, path string, onProgress ProgressFunc,
) (report.Export, error) {
	args := []string{"export", "--system=" + system, "--out", path, "--", call.Tool}
	return c.run[report.Export](ctx, onProgress, append(args, call.ListArguments("=")...)...)
}

// GetToken returns the token of the HTTP server, after replacing it if renew is true.
func (c Client) GetToken(ctx context.Context, renew bool) (report.Token, error) {
	return c.run[report.Token](ctx, nil, "token", "--renew="+strconv.FormatBool(renew))
}

// ListModels searches for the model server and lists its chat models.
func (c Client) ListModels(ctx context.Context) (report.ModelList, error) {
	return c.run[report.ModelList](ctx, nil, "ask", "--list-models")
}

// SaveModelServer checks and saves the model server. An empty address searches this computer.
// allowedHost, unless empty, is a host beyond loopback to which the user allows business data to be sent.
func (c Client) SaveModelServer(ctx context.Context, address, allowedHost string) (report.ModelList, error) {
	args := []string{"ask", "--save", "--model-url=" + address, "--model="}
	if allowedHost != "" {
		args = append(args, "--allow-host="+allowedHost)
	}
	return c.run[report.ModelList](ctx, nil, args...)
}

// NotesAction is a subcommand of `notes`.
type NotesAction string

// The actions.
const (
	NotesStatus  NotesAction = "status"
	NotesSignIn  NotesAction = "sign-in"
	NotesSignOut NotesAction = "sign-out"
)

// RunNotes runs action and returns the resulting status.
func (c Client) RunNotes(ctx context.Context, action NotesAction, onProgress ProgressFunc) (report.NotesStatus, error) {
	return c.run[report.NotesStatus](ctx, onProgress, "notes", string(action))
}

// SavePassport saves the SAP Passport. An empty path selects the browser sign-in alone.
func (c Client) SavePassport(ctx context.Context, path, passphrase string) (report.NotesStatus, error) {
	args := []string{"notes", "setup"}
	if path != "" {
		args = append(args, "--", path)
	}
	return c.runWithSecret[report.NotesStatus](ctx, nil, passphrase, args...)
}

// LibraryAction is a `docs` command that prints the libraries.
type LibraryAction []string

// ListLibraries changes nothing.
func ListLibraries() LibraryAction { return LibraryAction{"list"} }

// SyncLibraries downloads or updates the named libraries, or else updates all that are installed.
func SyncLibraries(names ...string) LibraryAction {
	return append(LibraryAction{"sync", "--"}, names...)
}

// SyncRecommendedLibraries downloads the recommended libraries.
func SyncRecommendedLibraries() LibraryAction { return LibraryAction{"sync", "--recommended"} }

// AddLibrary indexes directory as the library name.
func AddLibrary(name, directory string) LibraryAction {
	return LibraryAction{"add", "--", name, directory}
}

// RemoveLibrary removes the named library from the index.
func RemoveLibrary(name string) LibraryAction { return LibraryAction{"remove", "--", name} }

// RunLibraries runs action and returns all libraries.
func (c Client) RunLibraries(
	ctx context.Context, action LibraryAction, onProgress ProgressFunc,
) ([]report.Library, error) {
	return c.run[[]report.Library](ctx, onProgress, append([]string{"docs"}, action...)...)
}

// EmbeddingAction is a form of `docs embed`.
type EmbeddingAction []string

// The actions. ComputeEmbeddings resumes after a cancellation.
var (
	ComputeEmbeddings = EmbeddingAction{}
	RemoveEmbeddings  = EmbeddingAction{"--remove"}
	ReadEmbeddings    = EmbeddingAction{"--status"}
)

// RunEmbeddings runs action and returns the resulting state of the vectors.
func (c Client) RunEmbeddings(
	ctx context.Context, action EmbeddingAction, onProgress ProgressFunc,
) (report.Embeddings, error) {
	return c.run[report.Embeddings](ctx, onProgress, append([]string{"docs", "embed"}, action...)...)
}

// ServeHTTP serves MCP at address until ctx ends or the core does. onListening receives the URL.
func (c Client) ServeHTTP(ctx context.Context, address string, onListening func(endpoint string)) error {
	running, err := c.startCommand(ctx, nil, "serve", "--http="+address)
	if err != nil {
		return err
	}
	var line report.Listening
	if json.UnmarshalDecode(jsontext.NewDecoder(running.stdout), &line) == nil {
		onListening(line.URL)
	}
	return running.stderr.explainExit(running.Wait())
}
