package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"uuid"

	"syrup/core/files"
)

// document is a config file in any syntax, whose members are read and written as JSON values.
type document interface {
	// getValue returns nil for a member that does not exist.
	getValue(path ...string) jsontext.Value
	setValue(value jsontext.Value, path ...string)
	removeValue(path ...string)
	// encode fails if an earlier edit did.
	encode() ([]byte, error)
}

// config is a client's config file as it was read, and the edits made since.
type config struct {
	document
	client  Client
	path    string
	missing bool
	onDisk  []byte
}

func readConfig(client Client, path string) (*config, error) {
	data, err := os.ReadFile(path)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		const message = "Syrup cannot read the config of %s (%w). Allow it to, or copy the block in by hand."
		return nil, fmt.Errorf(message, client.Name, err)
	}
	file, err := parseConfig(client, data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid config (%w). Syrup left it untouched. Correct it and try again.", path, err)
	}
	file.path, file.missing = path, missing
	return file, nil
}

func parseConfig(client Client, data []byte) (*config, error) {
	if syntax := client.layout.syntax; syntax != nil {
		parsed, err := parseTextDocument(syntax, data, client.layout.getServersKey())
		return &config{document: parsed, client: client, onDisk: data}, err
	}
	parsed, err := parseJSONDocument(data)
	if err != nil {
		return nil, err
	}
	return &config{document: parsed, client: client, onDisk: data}, parsed.checkServers(client.layout)
}

// readEntry returns the parts of Syrup's entry that Syrup writes. Those of a wrong type are empty.
func (c *config) readEntry() (entry Entry, found bool) {
	layout := c.client.layout
	if c.getValue(layout.getEntryPath()...) == nil {
		return Entry{}, false
	}
	entry.Type = decodeOrZero[string](c.getValue(layout.getLaunchPath("type")...))
	entry.Command = decodeOrZero[string](c.getValue(layout.getCommandPath()...))
	entry.Args = decodeOrZero[[]string](c.getValue(layout.getLaunchPath("args")...))
	entry.Env = map[string]string{}
	for _, name := range ownVariables {
		if value := c.getValue(layout.getVariablePath(name)...); value != nil {
			entry.Env[name] = decodeOrZero[string](value)
		}
	}
	return entry, true
}

func decodeOrZero[T any](value jsontext.Value) (decoded T) {
	if json.Unmarshal(value, &decoded, jsontext.AllowInvalidUTF8(true)) != nil {
		return *new(T)
	}
	return decoded
}

// writeEntry keeps what the user or the client added to the entry, such as approved tools.
func (c *config) writeEntry(entry Entry) {
	layout := c.client.layout
	c.createServers()
	if layout.isArray {
		c.setDefault(encodeValue(uuid.NewV4().String()), layout.getEntryPath("id"))
	}
	if layout.hasType {
		c.updateValue(encodeValue("stdio"), layout.getLaunchPath("type"))
	}
	c.updateValue(encodeValue(entry.Command), layout.getCommandPath())
	c.updateValue(encodeValue(entry.Args), layout.getLaunchPath("args"))
	for _, name := range ownVariables {
		if value, isSet := entry.Env[name]; isSet {
			c.updateValue(encodeValue(value), layout.getVariablePath(name))
		} else {
			c.removeValue(layout.getVariablePath(name)...)
		}
	}
	for _, member := range layout.defaults {
		c.setDefault(jsontext.Value(member.value), layout.getEntryPath(strings.Split(member.path, ".")...))
	}
}

// createServers adds an empty array of servers where the layout needs one. Objects are created on the way.
func (c *config) createServers() {
	if key := c.client.layout.getServersKey(); c.client.layout.isArray && c.getValue(key).Kind() != '[' {
		c.setValue(jsontext.Value("[]"), key)
	}
}

func (c *config) removeEntry() { c.removeValue(c.client.layout.getEntryPath()...) }

// updateValue leaves an equal value as the client has formatted it.
func (c *config) updateValue(value jsontext.Value, path []string) {
	if !isSameValue(c.getValue(path...), value) {
		c.setValue(value, path...)
	}
}

func (c *config) setDefault(value jsontext.Value, path []string) {
	if c.getValue(path...) == nil {
		c.setValue(value, path...)
	}
}

func encodeValue[T string | []string](value T) jsontext.Value {
	// Marshal fails for strings only if they are invalid UTF-8.
	encoded, _ := json.Marshal(value, jsontext.SpaceAfterComma(true), jsontext.AllowInvalidUTF8(true))
	return encoded
}

// encodeEdited returns the file's content after the edits.
func (c *config) encodeEdited() ([]byte, error) {
	data, err := c.encode()
	if err != nil {
		return nil, fmt.Errorf("%s was left untouched, since %w. Edit its entry by hand.", c.path, err)
	}
	return data, nil
}

// formatBlock returns a config that holds the entry alone.
func formatBlock(client Client, entry Entry) (string, error) {
	file, err := parseConfig(client, nil)
	if err != nil {
		return "", err
	}
	file.writeEntry(entry)
	data, err := file.encode()
	return string(bytes.TrimSpace(data)), err
}

// backupPath lies beside a link and not beside its target, which is often under version control.
func (c *config) backupPath() string { return c.path + ".syrup-backup" }

// save backs the file up and replaces it in one step, keeping its mode and any link to it.
func (c *config) save(data []byte) error {
	target := followLinks(c.path)
	if info, err := os.Stat(target); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only. Make it writable, or copy the block in by hand.", target)
	}
	if !c.missing {
		if err := files.Write(c.backupPath(), c.onDisk); err != nil {
			return fmt.Errorf("The config of %s was not changed, since its backup failed. %w", c.client.Name, err)
		}
	}
	// The client takes no lock of Syrup's, and writing the backup gave it time to save.
	if now, _ := os.ReadFile(target); !bytes.Equal(now, c.onDisk) {
		return fmt.Errorf("%s saved its config just now, so Syrup left it alone. Try again.", c.client.Name)
	}
	return files.Write(target, data)
}

// followLinks returns the file that path leads to, even if that is yet to be made.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if directory, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
		target = filepath.Join(directory, target)
	}
	// A loop of links cannot get here: reading the file has failed on it.
	return followLinks(target)
}
