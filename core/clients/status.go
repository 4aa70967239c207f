package clients

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"

	"syrup/core/files"
)

// State is how a client stands with Syrup.
type State string

// The states. Registering again with the status's options repairs NeedsRepair; only the user repairs Unreadable.
const (
	NotInstalled State = "not installed"
	Installed    State = "installed"
	Registered   State = "registered"
	NeedsRepair  State = "needs repair"
	Unreadable   State = "unreadable"
)

// Status is what a client's config file says now.
type Status struct {
	Client Client `json:"client"`
	State  State  `json:"state"`
	// Problem says why the state is NeedsRepair or Unreadable.
	Problem string `json:"problem,omitempty"`
	Path    string `json:"path"`
	// Options are those of the entry, else of the erased entry, else the client's defaults.
	Options Options `json:"options"`
	CanUndo bool    `json:"canUndo"`
}

// Statuses reads the config of each client in All.
func (r *Registry) Statuses() []Status {
	statuses := make([]Status, len(All))
	for i, client := range All {
		statuses[i] = r.Status(client)
	}
	return statuses
}

// Status reads the client's config.
func (r *Registry) Status(client Client) Status {
	saved, _ := r.readHistory() // The client's own file is enough for the state.
	past := saved.Clients[client.ID]
	status := Status{Client: client, State: NotInstalled, CanUndo: past.Last != nil}
	status.Options.MaxTokens = client.MaxTokens
	if past.Registered != nil {
		status.Options = *past.Registered
	}
	path, installed, _ := r.host.locateConfig(client)
	status.Path = path
	file, err := r.openConfig(client)
	if err != nil {
		status.State, status.Problem = Unreadable, err.Error()
		return status
	}
	switch entry, found := file.readEntry(); {
	case found:
		status.State = Registered
		status.Options, _ = readArgs(entry.Args)
		if status.Problem = r.findFault(entry); status.Problem != "" {
			status.State = NeedsRepair
		}
	case installed && past.Registered != nil:
		status.State = NeedsRepair
		status.Problem = fmt.Sprintf("Syrup's entry was erased from the config of %s.", client.Name)
	case installed:
		status.State = Installed
	}
	return status
}

// findFault says why an entry would not start this core with these settings, or returns "".
func (r *Registry) findFault(entry Entry) string {
	if entry.Command == "" {
		return "The entry names no program."
	}
	program, err := exec.LookPath(entry.Command)
	if err != nil {
		return fmt.Sprintf("The program has moved: %s is gone.", entry.Command)
	}
	if core, err := r.host.lastingCore(); err == nil && !sameFile(program, core) {
		return fmt.Sprintf("The entry starts another program or copy of Syrup: %s.", entry.Command)
	}
	options, _ := readArgs(entry.Args)
	if !r.readsSameSettings(entry) {
		return fmt.Sprintf("The entry reads other settings than those in %s.", r.home.Config)
	}
	if options.EnvFile != "" && !exists(files.AbsolutePath(options.EnvFile)) {
		return fmt.Sprintf("The entry cannot start without %s. Put that file back, or unregister first.", options.EnvFile)
	}
	return ""
}

// readsSameSettings reports whether the entry's core uses the settings file of this registry's home.
func (r *Registry) readsSameSettings(entry Entry) bool {
	_, directory := readArgs(entry.Args)
	if base := entry.Env["XDG_CONFIG_HOME"]; base != "" {
		directory = cmp.Or(directory, filepath.Join(base, filepath.Base(r.home.Config)))
	}
	return directory == "" && r.home.Dir == "" || directory == r.home.Config || sameFile(directory, r.home.Config)
}
