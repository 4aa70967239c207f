package notes

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"syrup/core/files"
	"syrup/core/meter"
	"syrup/core/settings"
	"syrup/core/web"
)

const (
	// signInLimit leaves a person time for a password and a second factor.
	signInLimit = 5 * time.Minute

	startPath    = "/home"
	identityPath = "/saml2/idp/sso"

	signInAdvice = "The user must choose Sign in on the Sources screen of the Syrup app, or run `syrup-mcp notes sign-in`."
)

var errNotSignedIn = errors.New("Syrup is not signed in to SAP Notes. " + signInAdvice)

// signInError is what keeps a sign-in from finishing by itself.
type signInError struct {
	reason string
	// needsUser is set if a hidden browser would stop there too.
	needsUser bool
}

func (o signInError) Error() string {
	return "The sign-in to SAP Notes stopped: " + o.reason + ". " + signInAdvice
}

// signInNeed is why a sign-in is wanted.
type signInNeed struct {
	// ended is the session that SAP no longer takes, if there was one.
	ended *session
	// inBrowser is set once SAP has turned down a good session outside a browser.
	inBrowser bool
	// byUser is set when the user asked, and so expects a window.
	byUser bool
}

// SignIn signs in for all cores, in a visible browser if the Passport is not enough.
func (a *Account) SignIn(ctx context.Context) error {
	_, err := a.signIn(ctx, signInNeed{ended: a.sessions.load(), byUser: true})
	return err
}

// SignOut forgets the session, for all cores.
func (a *Account) SignOut() error {
	a.browsers.close()
	return a.sessions.remove()
}

// signIn starts a sign-in or joins the one under way. It goes on when ctx ends, since others may be waiting.
func (a *Account) signIn(ctx context.Context, need signInNeed) (*session, error) {
	meter.From(ctx).Progress("Signing in to SAP Notes", 0, 0)
	done := a.signIns.DoChan("", func() (any, error) {
		a.running.Lock()
		defer a.running.Unlock()
		if err := a.life.Err(); err != nil {
			return nil, err
		}
		work, cancel := context.WithTimeout(meter.Aside(context.WithoutCancel(ctx)), signInLimit)
		defer cancel()
		defer context.AfterFunc(a.life, cancel)()
		fresh, err := a.signInOnce(work, need)
		if err != nil && errors.Is(work.Err(), context.DeadlineExceeded) {
			err = signInError{reason: fmt.Sprintf("it was not finished within %.0f minutes", signInLimit.Minutes())}
		}
		return fresh, err
	})
	select {
	case result := <-done:
		fresh, _ := result.Val.(*session)
		return fresh, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// signInOnce lets one core at a time sign in. The others then find its session.
func (a *Account) signInOnce(ctx context.Context, need signInNeed) (*session, error) {
	unlock, err := files.Lock(ctx, a.sessions.path+"-sign-in")
	if err != nil {
		return nil, err
	}
	defer unlock()
	previous := a.sessions.load()
	if previous != nil && previous != need.ended {
		return previous, nil
	}

	now := time.Now().Round(0) // The monotonic clock stands still while a laptop sleeps.
	fresh := &session{Started: now, Renewed: now, Passport: a.config.PassportFile, jar: newJar(nil)}
	if previous != nil {
		// The identity host may still know the user, which spares them a second factor.
		fresh.jar = newJar(
			slices.DeleteFunc(previous.jar.entries(), func(c setCookie) bool { return c.From == a.site.Portal }))
		if !need.byUser {
			fresh.Started = previous.Started
		}
	}
	if err := a.establish(ctx, fresh, need); err != nil {
		if stopped, isObstacle := errors.AsType[signInError](err); isObstacle && stopped.needsUser {
			a.sessions.drop(previous)
		}
		return nil, err
	}
	if err := a.sessions.save(fresh); err != nil {
		if need.byUser {
			return nil, fmt.Errorf(
				"The sign-in worked, but its session cannot be saved, so each client must sign in by itself, with "+
					"a Passport or HEADFUL=true. %w", err)
		}
		slog.Info("The SAP Notes session is kept in memory only", "error", err)
	}
	return fresh, nil
}

// establish fills the jar of fresh and verifies it: over plain HTTP if that can be done, else with a browser.
func (a *Account) establish(ctx context.Context, fresh *session, need signInNeed) error {
	visible := need.byUser || a.config.Headful
	passport, err := a.passportTransport()
	if err != nil {
		return err
	}
	hasProof := passport != nil || len(fresh.jar.entries()) > 0
	if !hasProof && !visible {
		return errNotSignedIn
	}
	if hasProof && !need.inBrowser {
		_, err := web.Retry(ctx, func() ([]string, error) { return a.signInWithoutBrowser(ctx, fresh, passport) })
		stopped, isObstacle := errors.AsType[signInError](err)
		if !isObstacle || stopped.needsUser && !visible {
			return err
		}
		slog.Debug("The sign-in to SAP Notes goes on in a browser", "reason", stopped.reason)
	}

	a.browsers.close()
	window, err := a.signInWithBrowser(ctx, fresh, passport, visible)
	if err != nil {
		return err
	}
	if fresh.InBrowser = need.inBrowser; !fresh.InBrowser {
		// Any other fault says nothing against a session that the browser has just used.
		_, fresh.InBrowser = errors.AsType[signedOutError](a.verify(ctx, fresh))
	}
	if fresh.InBrowser && !visible {
		a.browsers.keep(window, fresh)
	} else {
		window.close()
	}
	return nil
}

// signInWithoutBrowser signs in with no browser, and returns the trace of its hops.
func (a *Account) signInWithoutBrowser(
	ctx context.Context, fresh *session, passport http.RoundTripper,
) ([]string, error) {
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	w := redirectChain{site: a.site, client: a.client(fresh.jar, passport)}
	err := w.follow(limited, a.site.Portal+startPath, nil)
	switch {
	case errors.Is(err, errHandshakeRefused) && settings.Origin(w.at) == a.site.Identity && passport == nil:
		err = signInError{w.at.Host + " asks for a certificate", true}
	case errors.Is(err, errHandshakeRefused) && settings.Origin(w.at) == a.site.Identity:
		err = fmt.Errorf("%w The SAP Passport may be revoked; the user can get a new one in SAP for Me.", err)
	case err == nil:
		err = a.verify(ctx, fresh)
		if _, unverified := errors.AsType[signedOutError](err); unverified {
			err = signInError{reason: w.at.Host + " still answers with its logon page"}
		}
	}
	return w.trace, err
}
