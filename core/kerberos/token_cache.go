//go:build !windows && !darwin

package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"syrup/core/files"
)

// loaded keeps the client, and so its service tickets, until the ticket cache changes.
var loaded struct {
	sync.Mutex
	stamp  files.Stamp
	client *client.Client
	// expiry is when the last ticket in the cache ends.
	expiry time.Time
}

func createToken(service string) ([]byte, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if err := loadClient(); err != nil {
		return nil, err
	}
	if time.Now().After(loaded.expiry) {
		return nil, newError("The Kerberos ticket has expired.", "run `kinit`")
	}
	token, err := spnego.SPNEGOClient(loaded.client, service).InitSecContext()
	if err != nil {
		// The library puts the KDC's reason last.
		detail := err.Error()
		return nil, newNoServiceTicketError(service, strings.TrimSpace(detail[strings.LastIndex(detail, ": ")+1:]))
	}
	return token.Marshal()
}

func loadClient() error {
	name := cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	path := strings.TrimPrefix(name, "FILE:")
	if cacheType, _, hasType := strings.Cut(path, ":"); hasType && !strings.Contains(cacheType, "/") {
		return newError(fmt.Sprintf("The Kerberos ticket cache is of the type %.20s, and Syrup reads only FILE.", cacheType),
			"run `kinit -c FILE:/tmp/krb5cc_$(id -u)` and clear KRB5CCNAME, or use browser sign-in")
	}
	stamp := files.ReadStamp(path)
	if loaded.client != nil && stamp.Equal(loaded.stamp) {
		return nil
	}
	cache, err := readCache(path)
	if err != nil {
		return newError(fmt.Sprintf("There is no Kerberos ticket in %s.", path), fmt.Sprintf("run `kinit -c FILE:%s`", path))
	}
	configPath, _, _ := strings.Cut(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"), ":")
	configuration, err := config.Load(configPath)
	if _, isIgnorable := errors.AsType[config.UnsupportedDirective](err); err != nil && !isIgnorable {
		return newError(fmt.Sprintf("%s cannot be read (%.100v).", configPath, err), "check the Kerberos configuration")
	}
	opened, err := client.NewFromCCache(cache, configuration, client.DisablePAFXFAST(true))
	if err != nil {
		return newError(fmt.Sprintf("%s holds no usable Kerberos ticket.", path), "run `kinit`")
	}
	loaded.stamp, loaded.client, loaded.expiry = stamp, opened, time.Time{}
	for _, ticket := range cache.GetEntries() {
		if ticket.EndTime.After(loaded.expiry) {
			loaded.expiry = ticket.EndTime
		}
	}
	return nil
}

// readCache recovers because gokrb5 indexes past the end of a truncated file, as kinit leaves it for a moment.
func readCache(path string) (cache *credentials.CCache, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the ticket cache is truncated")
		}
	}()
	return credentials.LoadCCache(path)
}
