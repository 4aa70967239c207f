package state

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"syrup/core/clients"
	"syrup/core/health"
)

// Level selects the tray's icon and the color of the window's indicator.
type Level int

// The levels.
const (
	LevelStarting Level = iota
	LevelReady
	LevelBusy
	LevelPaused
	LevelAttention
)

// Status is health in a few words. Title is English.
type Status struct {
	Level Level
	Title string
}

func (s *State) collectHealthInput() health.Input {
	return health.Input{
		Settings: s.Settings.Get(), SettingsErr: s.SettingsErr.Get(),
		Logons: s.Logons.Get(), Contacts: s.Contacts.Get(), Clients: s.Clients.Get(), Passport: s.Passport.Get(),
		ServerErr: s.Server.Get().Err, HTTPErr: s.HTTP.Get().Err,
	}
}

// CheckSystem returns the problems of one system, whether or not it is in use.
func (s *State) CheckSystem(name string) []health.Problem {
	return s.collectHealthInput().CheckSystem(name)
}

func (s *State) updateHealth() {
	s.Health.Set(health.Evaluate(s.collectHealthInput()))
	problems := s.Health.Get().Problems
	switch {
	case len(problems) > 0 && problems[0].Kind == health.Paused:
		s.Status.Set(Status{LevelPaused, problems[0].Describe().Title})
	case !s.Health.Get().Ready:
		s.Status.Set(Status{LevelAttention, problems[0].Describe().Title})
	case !s.Server.Get().IsRunning:
		s.Status.Set(Status{LevelStarting, "Starting"})
	case s.IsBusy.Get():
		s.Status.Set(Status{LevelBusy, "Answering"})
	default:
		s.Status.Set(Status{LevelReady, "Ready"})
	}
}

// FindLastCall returns when a client last called, or the zero time.
// Clients name themselves freely, so the names are compared without case and punctuation.
func (s *State) FindLastCall(client clients.Client) time.Time {
	normalize := func(name string) string {
		return strings.Map(func(r rune) rune {
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	names := append([]string{client.ID, client.Name}, protocolNames[client.ID]...)
	for _, contact := range s.Contacts.Get().Clients {
		isPrefix := func(name string) bool { return strings.HasPrefix(normalize(contact.Client), normalize(name)) }
		if slices.ContainsFunc(names, isPrefix) {
			return contact.Time
		}
	}
	return time.Time{}
}

// protocolNames holds the clientInfo names that resemble neither a client's ID nor its name.
var protocolNames = map[string][]string{"claude-desktop": {"claude-ai"}, "vscode": {"Visual Studio Code"}}
