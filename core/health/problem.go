package health

import (
	"strings"
	"time"
)

// Kind is the class of a Problem.
type Kind string

// The kinds of problem.
const (
	SettingsUnreadable   Kind = "settings-unreadable"
	ServerStopped        Kind = "server-stopped"
	Paused               Kind = "paused"
	NoSystem             Kind = "no-system"
	LogonRefused         Kind = "logon-refused"
	SignInRequired       Kind = "sign-in-required"
	CannotLogOn          Kind = "cannot-log-on"
	CertificateChanged   Kind = "certificate-changed"
	CertificateUntrusted Kind = "certificate-untrusted"
	TLSFailed            Kind = "tls-failed"
	Unreachable          Kind = "unreachable"
	ClientNeedsRepair    Kind = "client-needs-repair"
	ClientSystemMissing  Kind = "client-system-missing"
	HTTPStopped          Kind = "http-stopped"
	CertificateExpiring  Kind = "certificate-expiring"
)

// SubjectPlaceholder stands for Problem.Subject in Description.Advice.
const SubjectPlaceholder = "{subject}"

// Description holds the English texts of a Kind. The app translates them.
type Description struct {
	Kind Kind
	// Title has a few words, for the tray. Advice is empty where Problem.Detail says it all.
	Title, Advice string
}

// Descriptions lists every Kind, the most severe first.
var Descriptions = []Description{
	{SettingsUnreadable, "Settings unreadable", ""},
	{ServerStopped, "Server stopped", "Syrup keeps trying to start its server."},
	{Paused, "Paused", "Access is paused. Every client's calls are refused."},
	{NoSystem, "No system chosen", "No system is in use, so clients get no answers."},
	{SignInRequired, "Sign-in needed", "Sign in to {subject} with your browser."},
	{LogonRefused, "Logon refused", "The logon to {subject} was refused. To keep your SAP user from being locked, " +
		"Syrup tries again only after you edit or test the system."},
	{CannotLogOn, "Cannot log on", "Syrup cannot log on to {subject}."},
	{CertificateChanged, "Certificate changed",
		"The certificate of {subject} is no longer the one that you accepted. " +
			"Test the system to see the new one."},
	{CertificateUntrusted, "Certificate not trusted",
		"The certificate of {subject} is not trusted. Test the system to see it."},
	{TLSFailed, "No secure connection", "No secure connection to {subject} can be made. Test the system to see why."},
	{Unreachable, "SAP unreachable", "{subject} cannot be reached. Check the VPN or the network."},
	{ClientNeedsRepair, "A client needs repair", "Syrup's entry in {subject} needs repair."},
	{ClientSystemMissing, "A client needs repair", "{subject} is pinned to a system that no longer exists."},
	{HTTPStopped, "HTTP server stopped", "The HTTP server has stopped."},
	{CertificateExpiring, "Renew a certificate",
		"Your certificate for {subject} expires soon or has expired. Ask for a new one."},
}

// Problem is one thing that needs the user's attention.
type Problem struct {
	Kind Kind `json:"kind"`
	// Subject is the name of the system, client or source concerned, if any.
	Subject string `json:"subject,omitempty"`
	// Detail is the underlying error message, if any.
	Detail string `json:"detail,omitempty"`
	// Time is when the problem was last observed, or when the certificate expires. It may be zero.
	Time time.Time `json:"time,omitzero"`
}

// Describe returns the texts of the problem's Kind.
func (p Problem) Describe() Description { return Descriptions[p.Kind.rank()] }

// FormatAdvice returns the advice with the subject filled in, after passing it through translate.
func (p Problem) FormatAdvice(translate func(string) string) string {
	return strings.ReplaceAll(translate(p.Describe().Advice), SubjectPlaceholder, p.Subject)
}

func (k Kind) rank() int {
	for index, description := range Descriptions {
		if description.Kind == k {
			return index
		}
	}
	panic("health: unknown problem kind " + k)
}
