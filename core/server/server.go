// Package server runs tool calls, for MCP clients over stdio and HTTP and for the terminal, all by one path.
package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/knowledge/notes"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/tokens"
	"syrup/core/tools"
)

// callLimit is how long a client waits, well inside the shortest timeout of the known clients.
const callLimit = 25 * time.Second

// Options say what a Server offers.
type Options struct {
	Tools       []tools.Tool
	Home        settings.Home
	Environment settings.Environment
	// System pins the data tools to one system. Empty follows the user's current choice.
	System string
	// Sources narrow the sources that the user switched on. None means all of those.
	Sources []settings.Source
	Style   answer.Style
	// RowLimit and Explain are passed to tools.Backends.
	RowLimit int
	Explain  bool
	// LocalFiles is set where the client runs on this computer. Without it, no tool that writes files exists.
	LocalFiles bool
}

// Server runs calls and logs them.
type Server struct {
	options  Options
	store    *settings.Store
	backends *tools.Backends
	recorder *activity.Recorder
	jobs     *jobs
	// observe, if set before the first call, sees each call as it ends.
	observe func(activity.Entry)

	callLimit time.Duration
}

// New touches no file, no keychain and no network.
func New(options Options) *Server {
	if !options.LocalFiles {
		options.Tools = slices.DeleteFunc(slices.Clone(options.Tools),
			func(tool tools.Tool) bool { return tool.WritesFiles })
	}
	store := settings.NewStore(options.Home)
	jobs := newJobs(func() bool {
		saved, _ := store.Load() // Unreadable settings stop no running job.
		return saved.Paused
	})
	return &Server{
		options: options,
		store:   store,
		backends: &tools.Backends{
			Home: options.Home, Environment: options.Environment, System: options.System,
			RowLimit: options.RowLimit, Explain: options.Explain, LocalFiles: options.LocalFiles,
		},
		recorder:  activity.NewRecorder(activity.Open(options.Home), jobs.listRunning),
		jobs:      jobs,
		callLimit: callLimit,
	}
}

// Close stops all work and writes the rest of the log.
func (s *Server) Close() error {
	s.jobs.close()
	return errors.Join(s.recorder.Close(), s.backends.Close())
}

// Sources returns the sources that are offered now.
func (s *Server) Sources() []settings.Source {
	// With damaged settings the data tools are still offered, so that a call can say what is wrong.
	saved, _ := s.store.Load()
	return s.sources(saved)
}

// ListTools returns the tools that a client gets now.
func (s *Server) ListTools() []tools.Tool { return Offered(s.options.Tools, s.Sources()) }

// Offered returns those of all that the sources switch on.
func Offered(all []tools.Tool, sources []settings.Source) []tools.Tool {
	return slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return !tool.Enabled(sources) })
}

// Describe counts each tool in the form in which runtimes put it before a model.
func Describe(list []tools.Tool) report.ToolList {
	described := report.ToolList{Tools: []report.Tool{}}
	for _, tool := range list {
		entry := report.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema(), Exportable: tool.NewRequest != nil,
		}
		schema := tool.Schema()
		_ = schema.Format() // Undoes the escapes of < and >, which no model sees.
		entry.Tokens = tokens.Count(
			fmt.Sprintf(`{"name":%q,"description":%q,"parameters":%s}`, tool.Name, tool.Description, schema))
		for _, source := range tool.Sources {
			entry.Sources = append(entry.Sources, string(source))
		}
		described.Tools = append(described.Tools, entry)
		described.Tokens += entry.Tokens
	}
	return described
}

func (s *Server) sources(saved settings.Settings) []settings.Source {
	var sources []settings.Source
	for _, source := range settings.AllSources {
		if s.Allows(source) && (saved.Enabled(source) || source == settings.SourceNotes && s.notesNeedNoSwitch(saved)) {
			sources = append(sources, source)
		}
	}
	return sources
}

// notesNeedNoSwitch holds where the environment brings a Passport,
// and where --sources asks for the demo's invented notes.
func (s *Server) notesNeedNoSwitch(saved settings.Settings) bool {
	if s.options.Environment.Get("PFX_PATH") != "" {
		return true
	}
	if !slices.Contains(s.options.Sources, settings.SourceNotes) {
		return false
	}
	system, _ := saved.Resolve(s.options.System, s.options.Environment)
	config, err := notes.Configure(notes.SAP, s.options.Home, saved, s.options.Environment)
	return err == nil && config.RequestsDemo(system)
}

// Allows reports whether a source is offered whenever it is switched on.
func (s *Server) Allows(source settings.Source) bool {
	return len(s.options.Sources) == 0 || slices.Contains(s.options.Sources, source)
}

func (s *Server) switchedOff(tool tools.Tool) error {
	if index := slices.IndexFunc(tool.Sources, s.Allows); index >= 0 {
		return fmt.Errorf("%s is switched off. The user can switch it on in the Syrup app, "+
			"or run `syrup-mcp sources on %s`.", tool.Name, tool.Sources[index])
	}
	return fmt.Errorf("%s is switched off for this client. The user can give the client the source %q in the Syrup "+
		"app, or add it to --sources.", tool.Name, tool.Sources[0])
}

func names(list []tools.Tool) string {
	names := make([]string, len(list))
	for i, tool := range list {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}
