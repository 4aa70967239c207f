package clients

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"syrup/core/settings"
)

// Registry reads and edits the clients' configs. It is safe for concurrent use, also across processes.
type Registry struct {
	home settings.Home
	host Host
}

// Open touches no file.
func Open(home settings.Home, host Host) *Registry { return &Registry{home: home, host: host} }

// Change is what was done to a client's config.
type Change struct {
	Path string `json:"path"`
	// Changed is false if the file already was as asked.
	Changed bool `json:"changed"`
	// Backup is the copy of the file as it was, if one was made.
	Backup string `json:"backup,omitempty"`
	// Advice says what the user must do next.
	Advice string `json:"advice,omitempty"`
}

func (r *Registry) newEntry(options Options) (Entry, error) {
	core, err := r.host.lastingCore()
	if err != nil {
		return Entry{}, err
	}
	return NewEntry(core, r.home, options), nil
}

func (r *Registry) openConfig(client Client) (*config, error) {
	path, _, err := r.host.locateConfig(client)
	if err != nil {
		return nil, err
	}
	file, err := readConfig(client, path)
	if err != nil || !file.missing || !client.isPackaged {
		return file, err
	}
	// The new file starts as a copy, or it would hide the user's other servers.
	usual := client.locations[len(client.locations)-1]
	hidden, err := readConfig(client, filepath.Join(r.host.resolveBase(usual.base), usual.marker, usual.file))
	if err != nil {
		return nil, err
	}
	file.document = hidden.document
	return file, nil
}

// Block returns the text to copy into the client's config by hand. The client may be one of Manual.
func (r *Registry) Block(client Client, options Options) (string, error) {
	entry, err := r.newEntry(options)
	if err != nil {
		return "", err
	}
	if client.usesHTTP {
		return r.formatHTTPBlock(entry), nil
	}
	return formatBlock(client, entry)
}

// formatHTTPBlock names the command that shows the token, so that the block holds no secret.
func (r *Registry) formatHTTPBlock(entry Entry) string {
	const address = "127.0.0.1:3122"
	showToken := []string{entry.Command, "token"}
	if r.home.Dir != "" {
		showToken = append(showToken, "--home", r.home.Dir)
	}
	serve := slices.Concat([]string{entry.Command}, entry.Args, []string{"--http", address})
	return fmt.Sprintf(
		"Run:   %s\nType:  MCP (Streamable HTTP)\nURL:   http://%s/mcp\nAuth:  Bearer, with the output of %s",
		FormatCommand(r.host.OS, serve),
		address,
		FormatCommand(r.host.OS, showToken),
	)
}

// Register adds Syrup's entry, or brings it up to date.
func (r *Registry) Register(client Client, options Options) (Change, error) {
	entry, err := r.newEntry(options)
	if err != nil {
		return Change{}, err
	}
	change, err := r.edit(client, &options, func(file *config) bool {
		file.writeEntry(entry)
		return true
	})
	if change.Changed {
		change.Advice = strings.TrimSpace(change.Advice + " " + client.Tip)
	}
	return change, err
}

// Unregister removes Syrup's entry, if there is one.
func (r *Registry) Unregister(client Client) (Change, error) {
	return r.edit(client, nil, func(file *config) bool {
		_, found := file.readEntry()
		file.removeEntry()
		return found
	})
}

// edit saves the config if apply returns true and the content differs, and records registered in the history.
func (r *Registry) edit(client Client, registered *Options, apply func(*config) bool) (change Change, err error) {
	err = r.update(client, func(past *record) error {
		file, err := r.openConfig(client)
		if err != nil {
			return err
		}
		change.Path, past.Registered = file.path, registered
		if !apply(file) {
			return nil
		}
		data, err := file.encodeEdited()
		if err != nil || bytes.Equal(data, file.onDisk) {
			return err
		}
		if err := file.save(data); err != nil {
			return err
		}
		past.Last = &lastChange{Path: file.path, Created: file.missing, SHA256: digest(data)}
		change = file.describeSave()
		return nil
	})
	return change, err
}

func (c *config) saveEdited() error {
	data, err := c.encodeEdited()
	if err != nil {
		return err
	}
	return c.save(data)
}

func (c *config) describeSave() Change {
	change := Change{Path: c.path, Changed: true, Advice: c.client.Restart}
	if !c.missing {
		change.Backup = c.backupPath()
	}
	return change
}

// Undo takes back Syrup's last change to the client's config, and keeps what others changed since.
func (r *Registry) Undo(client Client) (change Change, err error) {
	err = r.update(client, func(past *record) error {
		if past.Last == nil {
			return fmt.Errorf("There is no change to the config of %s to undo.", client.Name)
		}
		file, err := readConfig(client, past.Last.Path)
		if err != nil {
			return err
		}
		if change, err = file.revert(*past.Last); err != nil {
			return err
		}
		*past = record{}
		if entry, found := file.readEntry(); found {
			options, _ := readArgs(entry.Args)
			past.Registered = &options
		}
		return nil
	})
	return change, err
}

func (c *config) revert(last lastChange) (Change, error) {
	untouched := digest(c.onDisk) == last.SHA256
	c.removeEntry()
	if last.Created {
		switch {
		case c.missing:
			return Change{Path: c.path}, nil
		case untouched:
			return Change{Path: c.path, Changed: true, Advice: c.client.Restart}, os.Remove(followLinks(c.path))
		}
		return c.describeSave(), c.saveEdited()
	}
	backup, err := readConfig(c.client, c.backupPath())
	if err != nil {
		return Change{}, err
	}
	// A later save that failed half way has replaced the backup by the file as it is.
	if backup.missing || untouched && bytes.Equal(backup.onDisk, c.onDisk) {
		return Change{}, fmt.Errorf(
			"The backup %s is gone, so nothing was undone. Unregister or register instead.",
			backup.path,
		)
	}
	if path := c.client.layout.getEntryPath(); backup.getValue(path...) != nil {
		c.createServers()
		c.setValue(backup.getValue(path...), path...)
	}
	if untouched {
		return c.describeSave(), c.save(backup.onDisk)
	}
	return c.describeSave(), c.saveEdited()
}

// RenameSystem pins each client that is pinned to oldName to newName, and returns the changes.
// It goes on past a config that it cannot change.
func (r *Registry) RenameSystem(oldName, newName string) (changes []Change, err error) {
	for _, status := range r.Statuses() {
		if oldName == "" || !strings.EqualFold(status.Options.System, oldName) {
			continue
		}
		change, editErr := r.repin(status.Client, status.Options, newName)
		err = errors.Join(err, editErr)
		if change.Changed {
			changes = append(changes, change)
		}
	}
	return changes, err
}

// repin changes only the system in an entry, which may start another copy of Syrup or have been erased.
func (r *Registry) repin(client Client, options Options, system string) (Change, error) {
	oldName := options.System
	options.System = system
	return r.edit(client, &options, func(file *config) bool {
		entry, found := file.readEntry()
		if !found || !r.readsSameSettings(entry) {
			return false
		}
		entry.Args = slices.Clone(entry.Args)
		for index, argument := range entry.Args {
			if argument == "--system="+oldName {
				entry.Args[index] = "--system=" + system
			} else if index > 0 && entry.Args[index-1] == "--system" {
				entry.Args[index] = system
			}
		}
		file.writeEntry(entry)
		return true
	})
}
