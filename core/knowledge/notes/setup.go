package notes

import (
	"syrup/core/files"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// SetUp checks a Passport, saves its path and passphrase, and switches the source on. No file means no Passport.
// Choosing another file ends the session, which was another user's.
func SetUp(home settings.Home, store *settings.Store, file, passphrase string) error {
	if file = files.AbsolutePath(file); file != "" {
		if _, err := web.LoadIdentity(file, passphrase); err != nil {
			return err
		}
	}
	before, err := store.Load()
	if err != nil {
		return err
	}
	if err := secrets.Open(home).SavePassport(store, file, passphrase); err != nil || file == before.PassportFile {
		return err
	}
	return (&sessionStore{path: sessionPath(home)}).remove()
}

// Status describes the Passport and the session, without asking SAP. Enabled is the caller's to set.
func (a *Account) Status() report.NotesStatus {
	status := report.NotesStatus{PassportFile: a.config.PassportFile}
	if status.PassportFile != "" {
		identity, err := a.config.passport()
		if err != nil {
			status.Problem = err.Error()
		}
		if identity.Leaf != nil {
			status.Passport = new(web.Describe(identity.Leaf))
		}
	}
	if current := a.sessions.load(); current != nil {
		status.SignedIn, status.Until = true, current.Started.Add(a.config.MaxAge)
	}
	return status
}
