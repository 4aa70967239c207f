package clients

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"syrup/core/settings"
)

// Options are what differs from one client's core to another's. They are saved as the core's flags.
type Options struct {
	// MaxTokens is the answer size; 0 leaves it to the core.
	MaxTokens int `json:"maxTokens,omitzero"`
	// Sources, unless empty, narrow those that are switched on in the settings.
	Sources []settings.Source `json:"sources,omitempty"`
	// System pins the client to one system; if empty, it follows the current one.
	System string `json:"system,omitempty"`
	// EnvFile is the absolute path of an .env file for the core to read.
	EnvFile string `json:"envFile,omitempty"`
	// Extra are arguments that the user added to the entry by hand.
	Extra []string `json:"extra,omitempty"`
}

// Entry is how a client starts the core. It never holds a secret.
type Entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// ownVariables are those of an entry that Syrup sets. Any other is the user's, and may hold a secret.
var ownVariables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"}

// Flags returns the options as the core's arguments.
func (o Options) Flags() []string {
	var flags []string
	add := func(flag, value string) {
		if value != "" {
			flags = append(flags, flag, value)
		}
	}
	if o.MaxTokens != 0 {
		add("--max-tokens", strconv.Itoa(o.MaxTokens))
	}
	sources := make([]string, len(o.Sources))
	for i, source := range o.Sources {
		sources[i] = string(source)
	}
	add("--sources", strings.Join(sources, ","))
	if o.System == settings.DemoName {
		flags = append(flags, "--demo")
	} else {
		add("--system", o.System)
	}
	add("--env-file", o.EnvFile)
	return append(flags, o.Extra...)
}

// NewEntry names the state directories explicitly, because clients strip the environment that chose them.
func NewEntry(core string, home settings.Home, options Options) Entry {
	entry := Entry{Command: core, Args: append([]string{"serve"}, options.Flags()...), Env: map[string]string{}}
	if home.Dir != "" {
		entry.Args = append(entry.Args, "--home", home.Dir)
		return entry
	}
	entry.Env["XDG_CONFIG_HOME"] = filepath.Dir(home.Config)
	entry.Env["XDG_DATA_HOME"] = filepath.Dir(home.Data)
	entry.Env["XDG_CACHE_HOME"] = filepath.Dir(home.Cache)
	return entry
}

// readArgs is the reverse of NewEntry. It also returns the directory of --home.
func readArgs(args []string) (options Options, home string) {
	var maxTokens, sources string
	values := map[string]*string{
		"--max-tokens": &maxTokens, "--sources": &sources, "--system": &options.System,
		"--env-file": &options.EnvFile, "--home": &home,
	}
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch target := values[flag]; {
		case args[i] == "serve":
		case args[i] == "--demo":
			options.System = settings.DemoName
		case target == nil:
			options.Extra = append(options.Extra, args[i])
		case joined:
			*target = value
		case i+1 < len(args):
			i++
			*target = args[i]
		}
	}
	options.MaxTokens, _ = strconv.Atoi(maxTokens)
	for source := range strings.FieldsFuncSeq(sources, func(r rune) bool { return r == ',' || r == ' ' }) {
		options.Sources = append(options.Sources, settings.Source(source))
	}
	return options, home
}

// FormatCommand quotes a command line for PowerShell if goos is windows, and otherwise for a POSIX shell.
func FormatCommand(goos string, words []string) string {
	escapedQuote, safePunctuation := `'\''`, "-_./:,="
	if goos == "windows" {
		escapedQuote, safePunctuation = "''", `-_./:=\`
	}
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(safePunctuation, r)
	}
	quoted := slices.Clone(words)
	for index, word := range words {
		if word == "" || strings.ContainsFunc(word, isSpecial) {
			quoted[index] = "'" + strings.ReplaceAll(word, "'", escapedQuote) + "'"
		}
	}
	if goos == "windows" && quoted[0] != words[0] {
		quoted[0] = "& " + quoted[0]
	}
	return strings.Join(quoted, " ")
}
