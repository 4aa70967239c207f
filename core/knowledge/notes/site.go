package notes

import (
	"crypto/x509"
	"slices"
	"strings"
)

// Site names the hosts of SAP Notes. No setting, flag or variable changes them.
type Site struct {
	// Portal serves the notes, Identity alone is shown the Passport, and Search is the fallback. All are origins.
	Portal, Identity, Search string
	// Domain holds the hosts that may serve attachments.
	Domain string
	// Brokers are the further domains that a sign-in passes through.
	Brokers []string

	// Roots replace the system's authorities, and BrowserFlags make a browser agree.
	Roots        *x509.CertPool
	BrowserFlags map[string]string
}

// SAP is the real site. Only tests replace it, by a stand-in.
var SAP = &Site{
	Portal:   "https://me.sap.com",
	Identity: "https://accounts.sap.com",
	Search:   "https://sapamericaproductiontyfzmfz0.org.coveo.com",
	Domain:   "sap.com",
	Brokers:  []string{"hana.ondemand.com", "accounts.ondemand.com"},
}

func within(host, domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(host), "."+domain)
}

// owns reports whether host is one that a sign-in may visit.
func (s *Site) owns(host string) bool {
	return within(host, s.Domain) ||
		slices.ContainsFunc(s.Brokers, func(domain string) bool { return within(host, domain) })
}
