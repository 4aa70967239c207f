package i18n

import (
	"strings"
	"time"

	"syrup/core/health"
	"syrup/core/report"
)

// FormatProgress writes a step with its count and the time left, as far as they are known.
func FormatProgress(step report.Progress) string {
	var count, timeLeft string
	if step.Total > 0 {
		count = T("%s of %s", FormatInt(int(step.Done)), FormatInt(int(step.Total)))
	}
	if step.SecondsLeft > 0 {
		timeLeft = T("about %s left", FormatDuration(time.Duration(step.SecondsLeft)*time.Second))
	}
	return Join(Translate(step.Message), count, timeLeft)
}

// FormatCertificate names a certificate's owner and its expiry.
func FormatCertificate(certificate report.Certificate) string {
	return T("%s, valid until %s", certificate.Subject, FormatDate(certificate.Expires.Local()))
}

// FormatProblem writes what a health problem means and what to do.
func FormatProblem(finding health.Problem) string {
	advice := finding.FormatAdvice(Translate)
	switch finding.Kind {
	case health.CertificateExpiring:
		return advice + " " + T("It is valid until %s.", FormatDate(finding.Time.Local()))
	case health.SettingsUnreadable, health.ServerStopped, health.CannotLogOn:
		return strings.TrimSpace(advice + " " + finding.Detail)
	}
	return advice
}

// FormatToolList says how many tools a client gets, and what their list costs.
// It is empty before the core has answered.
func FormatToolList(list report.ToolList) string {
	if len(list.Tools) == 0 {
		return ""
	}
	return T("%s, listed in %s", N(len(list.Tools), "%s tool", "%s tools"), FormatTokens(list.Tokens))
}

// FormatTokens writes a number of tokens with its unit.
func FormatTokens(count int) string { return N(count, "%s token", "%s tokens") }
