package activity

import (
	"database/sql"
	"net/http"
	"slices"
	"strings"
	"time"

	"syrup/core/problem"
	"syrup/core/report"
)

// Contact is the outcome of the latest attempt to reach a system.
type Contact struct {
	// System is empty for a call that had no system to go to.
	System string    `json:"system"`
	Time   time.Time `json:"time"`
	// LastAnswered is when the system last answered, or zero.
	LastAnswered time.Time `json:"lastAnswered,omitzero"`
	// Fault is empty if the attempt succeeded. Detail is the fault's error message.
	Fault  problem.Kind `json:"fault,omitempty"`
	Detail string       `json:"detail,omitempty"`
}

// ClientContact says when a client last called.
type ClientContact struct {
	// Client is the name that the client gives itself.
	Client string    `json:"client"`
	Time   time.Time `json:"time"`
}

// Contacts holds the latest contact of each system and of each client, newest first.
type Contacts struct {
	Systems []Contact
	Clients []ClientContact
}

// FindSystem returns the contact of the named system, or the zero value.
func (c Contacts) FindSystem(name string) Contact {
	index := slices.IndexFunc(c.Systems, func(contact Contact) bool { return strings.EqualFold(contact.System, name) })
	if index < 0 {
		return Contact{}
	}
	return c.Systems[index]
}

// Cores write in batches, so an older outcome can arrive after a newer one.
const (
	upsertSystemContact = `INSERT INTO system_contacts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		answered = max(answered, excluded.answered), time = max(time, excluded.time),
		fault = iif(excluded.time >= time, excluded.fault, fault),
		detail = iif(excluded.time >= time, excluded.detail, detail)`
	upsertClientContact = `INSERT INTO client_contacts VALUES (?, ?)
		ON CONFLICT DO UPDATE SET time = max(time, excluded.time)`
)

// RecordContact stores the outcome of a connection test. An empty fault means that the system answered.
func (l *Log) RecordContact(system string, fault problem.Kind, detail string) error {
	return l.transact(func(tx *sql.Tx) error {
		if err := writeContact(tx, newContact(system, time.Now(), fault, detail)); err != nil {
			return err
		}
		_, err := tx.Exec("UPDATE pulse SET revision = revision + 1")
		return err
	})
}

func newContact(system string, at time.Time, fault problem.Kind, detail string) Contact {
	if fault == "" {
		return Contact{System: system, Time: at, LastAnswered: at}
	}
	return Contact{System: system, Time: at, Fault: fault, Detail: detail}
}

// contact returns what the call showed about its system. A call that was answered from memory shows nothing.
func (e Entry) contact() (contact Contact, found bool) {
	succeeded := func(request report.Request) bool {
		return request.Status >= http.StatusOK && request.Status < http.StatusBadRequest
	}
	hasEnded := e.Outcome == Answered || e.Outcome.IsError()
	found = e.Fault != "" || hasEnded && e.System != "" && slices.ContainsFunc(e.Requests, succeeded)
	return newContact(e.System, e.Time.Add(e.Duration), e.Fault, e.Error), found
}

func updateContacts(tx *sql.Tx, entries []Entry) error {
	type contactKey struct {
		system string
		fault  problem.Kind
	}
	systems, clients := map[contactKey]Contact{}, map[string]int64{}
	for _, entry := range entries {
		clients[entry.Client] = max(clients[entry.Client], entry.Time.UnixNano())
		key := contactKey{entry.System, entry.Fault}
		if contact, found := entry.contact(); found && contact.Time.After(systems[key].Time) {
			systems[key] = contact
		}
	}
	for _, contact := range systems {
		if err := writeContact(tx, contact); err != nil {
			return err
		}
	}
	for client, lastCall := range clients {
		if _, err := tx.Exec(upsertClientContact, client, lastCall); err != nil {
			return err
		}
	}
	return nil
}

func writeContact(tx *sql.Tx, contact Contact) error {
	var answered int64
	if !contact.LastAnswered.IsZero() {
		answered = contact.LastAnswered.UnixNano()
	}
	_, err := tx.Exec(upsertSystemContact,
		contact.System, contact.Time.UnixNano(), answered, string(contact.Fault), contact.Detail)
	return err
}

// ReadContacts returns the latest contact of each system and client.
func (l *Log) ReadContacts() (contacts Contacts, err error) {
	const systemQuery = "SELECT system, time, answered, fault, detail FROM system_contacts ORDER BY time DESC"
	err = l.query(systemQuery, nil, func(rows *sql.Rows) error {
		var contact Contact
		var attempted, answered int64
		err := rows.Scan(&contact.System, &attempted, &answered, &contact.Fault, &contact.Detail)
		contact.Time = time.Unix(0, attempted)
		if answered != 0 {
			contact.LastAnswered = time.Unix(0, answered)
		}
		contacts.Systems = append(contacts.Systems, contact)
		return err
	})
	if err != nil {
		return contacts, err
	}
	err = l.query("SELECT client, time FROM client_contacts ORDER BY time DESC", nil, func(rows *sql.Rows) error {
		var client string
		var called int64
		err := rows.Scan(&client, &called)
		contacts.Clients = append(contacts.Clients, ClientContact{client, time.Unix(0, called)})
		return err
	})
	return contacts, err
}
