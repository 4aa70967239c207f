package report

import "time"

// NotesStatus is the result of `notes setup`, `notes status`, `notes sign-in` and `notes sign-out`.
type NotesStatus struct {
	// Enabled is whether the Notes source is switched on.
	Enabled bool `json:"enabled"`
	// PassportFile is empty for a user who signs in through the browser alone.
	PassportFile string       `json:"passportFile,omitempty"`
	Passport     *Certificate `json:"passport,omitempty"`
	// Problem says why the Passport cannot be used, and what to do.
	Problem  string `json:"problem,omitempty"`
	SignedIn bool   `json:"signedIn"`
	// Until is when Syrup drops the session. SAP may end it sooner.
	Until time.Time `json:"until,omitzero"`
}

// NotesNotice is what a user should know before switching SAP Notes on.
const NotesNotice = "SAP has not published these interfaces and may change them; check that your agreement with " +
	"SAP allows their use. Search words and note numbers go to me.sap.com, and search words to " +
	"SAP's search provider Coveo if SAP's own search fails or finds nothing. Your Passport is " +
	"shown to accounts.sap.com alone. Syrup never sees your SAP password."
