package report

import (
	"time"

	"syrup/core/problem"
)

// Diagnosis is the result of `doctor`.
type Diagnosis struct {
	System string  `json:"system"`
	Stages []Stage `json:"stages"`
	// Untrusted is the server certificate that failed the TLS stage; the user may pin it.
	Untrusted *Certificate `json:"untrusted,omitempty"`
	// Coverage is what can be asked. It is nil if the logon did not pass.
	Coverage *Coverage `json:"coverage,omitzero"`
}

// Outcome is how a stage ended.
type Outcome string

// The outcomes of a stage. A warning does not stop the later stages.
const (
	Passed  Outcome = "passed"
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
)

// The stages before those of the services. The first to fail ends the test.
const (
	StageAddress = "Address"
	StageTLS     = "TLS"
	StageLogon   = "Logon"
)

// Stage is one step of the connection test.
type Stage struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
	Fix     string  `json:"fix,omitempty"`
	// Kind classifies a failure, so that a caller can offer the matching action.
	Kind problem.Kind `json:"kind,omitempty"`
}

// Certificate describes an X.509 certificate to a user.
type Certificate struct {
	Subject string    `json:"subject"`
	Issuer  string    `json:"issuer"`
	Expires time.Time `json:"expires"`
	SHA256  string    `json:"sha256"`
}

// Failed returns the first stage that failed.
func (d Diagnosis) Failed() (Stage, bool) {
	for _, stage := range d.Stages {
		if stage.Outcome == Failed {
			return stage, true
		}
	}
	return Stage{}, false
}

// ExpiresSoon reports whether it is time to ask for a new certificate.
func (c Certificate) ExpiresSoon() bool { return time.Until(c.Expires) < 30*24*time.Hour }

// SystemStatus is one row of `system list`, and the result of the other `system` commands. It costs no logon.
type SystemStatus struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Client  string `json:"client,omitempty"`
	User    string `json:"user,omitempty"`
	Logon   string `json:"logon,omitempty"`
	Current bool   `json:"current,omitzero"`
	// Refusal is set while Syrup will not try the saved credentials again.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Certificate is the client certificate that logs on.
	Certificate *Certificate `json:"certificate,omitempty"`
	// NeedsSignIn asks for `system sign-in`.
	NeedsSignIn bool `json:"needsSignIn,omitzero"`
	// Problem is whatever else is known to stop a logon.
	Problem string `json:"problem,omitempty"`
}

// SAPLogonEntry is one row of `system discover`: a system that SAP Logon lists.
type SAPLogonEntry struct {
	Name     string `json:"name"`
	SystemID string `json:"systemId,omitempty"`
	Client   string `json:"client,omitempty"`
	User     string `json:"user,omitempty"`
	Language string `json:"language,omitempty"`
	// Addresses are guesses, the likeliest first: SAP Logon stores no HTTP address. The user has to confirm one.
	Addresses []AddressGuess `json:"addresses"`
	// SingleSignOn is set if SAP GUI logs on with SNC, so that the user may have no password.
	SingleSignOn bool `json:"singleSignOn,omitzero"`
	// Remark is a caveat for the user.
	Remark string `json:"remark,omitempty"`
}

// AddressGuess is a possible HTTPS address of a system. Only `system discover ENTRY` sets Outcome and Detail.
type AddressGuess struct {
	URL     string  `json:"url"`
	Outcome Outcome `json:"outcome,omitempty"`
	Detail  string  `json:"detail,omitempty"`
}

// Refusal is a remembered failed logon.
type Refusal struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
}

// Access is the result of `pause` and `resume`.
type Access struct {
	Paused bool `json:"paused"`
}
