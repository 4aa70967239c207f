package notestest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const sessionCookie = "JSESSIONID"

const anonymousPage = `<html><head><link rel="shortcut icon" href="data:," /><script>` +
	`document.cookie="fragmentAfterLogin="+encodeURIComponent(location.hash)+";path=/";` +
	`document.cookie="locationAfterLogin="+encodeURIComponent(location.href.split('#')[0].split(location.host)[1])+";path=/";` +
	`document.cookie="signature=c2ln%2Bbg%3D%3D;path=/";` +
	`location="https:\/\/` + Broker + `\/oauth\/authorize?response_type=code\u0026client_id=portal"</script></head></html>`

// startPage has what a walk must not take for a way onward.
const startPage = `<html><body><input type="text"><form method="post" action="/logout"><input type="hidden" name="now" value="1"></form>
<script>function leave() { document.forms[0].submit(); location="/logout" }</script></body></html>`

// person fills in the page's one field, in a browser that has a window.
const person = `<script>if (!navigator.userAgent.includes("Headless"))
	setTimeout(() => { document.querySelector("input").value = "typed"; document.forms[0].submit() }, 300)</script>`

func page(w http.ResponseWriter, content string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprint(w, content)
}

// autoPost writes a form that sends itself, with its action and values in entities, as SAP's are.
func autoPost(w http.ResponseWriter, action string, namesAndValues ...string) {
	entities := strings.NewReplacer(":", "&#x3a;", "/", "&#x2f;", "+", "&#x2b;", "=", "&#x3d;")
	var fields strings.Builder
	for i := 0; i < len(namesAndValues); i += 2 {
		fmt.Fprintf(&fields, `<input type="hidden" name="%s" value="%s"/>`, namesAndValues[i],
			entities.Replace(namesAndValues[i+1]))
	}
	page(w, `<html><body onload="document.forms[0].submit()"><form method="POST" action="`+entities.Replace(action)+`">`+
		fields.String()+`<noscript><input type="submit" value="Continue"/></noscript></form></body></html>`)
}

func (s *SAP) beginSession(w http.ResponseWriter, host string) {
	http.SetCookie(
		w,
		&http.Cookie{
			Name:     sessionCookie,
			Value:    s.issue(host),
			Path:     "/",
			Secure:   true,
			HttpOnly: true,
			SameSite: http.SameSiteNoneMode,
		},
	)
}

// knows is false if a second JSESSIONID came along, as at SAP.
func (s *SAP) knows(r *http.Request) bool {
	cookies := r.CookiesNamed(sessionCookie)
	return len(cookies) == 1 && s.accepts(r.Host, cookies[0].Value)
}

func (s *SAP) routeSignIn() {
	redirect := func(w http.ResponseWriter, r *http.Request, to string) { http.Redirect(w, r, to, http.StatusFound) }
	s.routes.HandleFunc(Portal+"/home", s.guarded(func(w http.ResponseWriter, _ *http.Request) { page(w, startPage) }))
	s.routes.HandleFunc(Portal+"/logout",
		func(http.ResponseWriter, *http.Request) { s.t.Error("The portal's own form was sent.") })
	s.routes.HandleFunc(Broker+"/oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_id") != "portal" {
			http.Error(w, "unknown client", http.StatusBadRequest)
			return
		}
		s.beginSession(w, Broker)
		redirect(w, r, "/login")
	})
	s.routes.HandleFunc(Broker+"/login", func(w http.ResponseWriter, _ *http.Request) {
		page(
			w,
			`<meta name="redirect" content="saml/discovery?idp=sap&amp;passive=false"><script>location.replace(document.querySelector("meta").content)</script>`,
		)
	})
	s.routes.HandleFunc(Broker+"/saml/discovery", func(w http.ResponseWriter, _ *http.Request) {
		autoPost(w, "https://"+Identity+"/saml2/idp/sso", "SAMLRequest", "a+b=", "RelayState", Broker)
	})
	s.routes.HandleFunc(Identity+"/saml2/idp/sso", s.challenge)
	s.routes.HandleFunc("POST "+Identity+"/proof", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("j_otpcode") != "typed" && r.FormValue("proof") != "42" &&
			!s.accepts(Company, r.FormValue("SAMLResponse")) {
			s.t.Error("A challenge was answered wrongly, which can lock an account.")
			return
		}
		s.vouch(w, Broker)
	})
	s.routes.HandleFunc(Company+"/", func(w http.ResponseWriter, r *http.Request) {
		if s.beginSession(w, Company); r.FormValue("password") == "typed" {
			autoPost(w, "https://"+Identity+"/proof", "SAMLResponse", s.issue(Company))
			return
		}
		page(w, `<form method="post"><input type="password" name="password"></form>`+person)
	})
	s.routes.HandleFunc("POST "+Broker+"/saml/SSO", func(w http.ResponseWriter, r *http.Request) {
		if !s.knows(r) || !s.accepts(Broker, r.FormValue("SAMLResponse")) {
			http.Error(w, "no assertion", http.StatusUnauthorized)
			return
		}
		redirect(w, r, "https://"+Portal+"/login/callback?code="+s.issue(Portal))
	})
	s.routes.HandleFunc(Portal+"/login/callback", func(w http.ResponseWriter, r *http.Request) {
		signature, unsigned := r.Cookie("signature")
		after, aimless := r.Cookie("locationAfterLogin")
		if unsigned != nil || aimless != nil || signature.Value != "c2ln%2Bbg%3D%3D" ||
			!s.accepts(Portal, r.FormValue("code")) {
			http.Error(w, "bad signature", http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.signIns++
		s.mu.Unlock()
		s.graceLeft.Store(s.options.Grace)
		s.beginSession(w, Portal)
		http.SetCookie(w, &http.Cookie{Name: "signature", Path: "/", MaxAge: -1})
		to, _ := url.PathUnescape(after.Value)
		redirect(w, r, to)
	})
}

func (s *SAP) challenge(w http.ResponseWriter, r *http.Request) {
	if s.options.BeforeSignIn != nil {
		s.options.BeforeSignIn()
	}
	switch challenge := s.options.Challenge; {
	case challenge == Loop:
		http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
	case r.FormValue("SAMLRequest") != "a+b=":
		http.Error(w, "no request", http.StatusBadRequest)
	case challenge == Certificate || s.knows(r):
		s.vouch(w, r.FormValue("RelayState"))
	case challenge == Script:
		page(
			w,
			`<body><script>const f = document.createElement("form"); f.method = "post"; f.action = "/proof?proof=" + 6*7; document.body.append(f); f.submit()</script>`,
		)
	case challenge == SecondFactor:
		page(w,
			`<form id="secondFactorForm" method="post" action="/proof"><input type="text" name="j_otpcode"></form>`+person)
	default:
		http.Redirect(w, r, "https://"+Company+"/", http.StatusFound)
	}
}

func (s *SAP) vouch(w http.ResponseWriter, to string) {
	s.beginSession(w, Identity)
	http.SetCookie(
		w,
		&http.Cookie{
			Name:   "IDP_SESSION_MARKER_accounts",
			Value:  s.issue("sap.test"),
			Domain: ".sap.test",
			Path:   "/",
			Secure: true,
			MaxAge: 3600,
		},
	)
	autoPost(w, "https://"+to+"/saml/SSO", "SAMLResponse", s.issue(to))
}

// guarded answers strangers as SAP's application router does.
func (s *SAP) guarded(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		isData := strings.HasPrefix(r.URL.Path, "/backend/")
		turnedAway := isData && s.options.BrowserOnly && r.Header.Get("Sec-Fetch-Mode") == "" && s.graceLeft.Add(-1) < 0
		switch known := s.knows(r) && !turnedAway; {
		case known && isData && s.options.Rotate:
			s.Revoke(Portal)
			s.beginSession(w, Portal)
			handler(w, r)
		case known:
			handler(w, r)
		case r.Header.Get("X-Requested-With") != "":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			page(w, anonymousPage)
		}
	}
}
