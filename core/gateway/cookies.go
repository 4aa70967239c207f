package gateway

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	contextCookie = "sap-contextid"
	// ticketHeader carries a reentrance ticket. A cookie of that name holds a logon ticket.
	ticketHeader = "MYSAPSSO2"
)

// cookieJar is an http.CookieJar that withholds the cookies of ended stateful sessions.
type cookieJar struct {
	*cookiejar.Jar
	// endedContexts is the set of sap-contextid values that SAP has rejected.
	endedContexts sync.Map
}

func newCookieJar() *cookieJar {
	jar, _ := cookiejar.New(nil) // It has no error without options.
	return &cookieJar{Jar: jar}
}

// Cookies implements http.CookieJar.
func (j *cookieJar) Cookies(address *url.URL) []*http.Cookie {
	return slices.DeleteFunc(j.Jar.Cookies(address), func(cookie *http.Cookie) bool {
		_, isEnded := j.endedContexts.Load(cookie.Value)
		return isEnded && strings.EqualFold(cookie.Name, contextCookie)
	})
}

// dropContext withholds the sap-contextid among sent from now on, so that SAP starts a new session.
func (j *cookieJar) dropContext(sent []*http.Cookie) {
	for _, cookie := range sent {
		if strings.EqualFold(cookie.Name, contextCookie) {
			j.endedContexts.Store(cookie.Value, true)
		}
	}
}

// isSessionCookie reports whether a cookie stands in for the logon.
func isSessionCookie(cookie *http.Cookie) bool {
	return strings.HasPrefix(cookie.Name, "SAP_SESSIONID_") || cookie.Name == ticketHeader
}
