package kerberos

import (
	"bytes"
	"fmt"

	"github.com/alexbrainman/sspi"
	"github.com/alexbrainman/sspi/negotiate"
)

func createToken(service string) ([]byte, error) {
	credentials, err := negotiate.AcquireCurrentUserCredentials()
	if err != nil {
		return nil, newError(fmt.Sprintf("Windows has no credentials for Kerberos (%v).", err),
			"sign in to Windows with a domain account, or use browser sign-in")
	}
	defer credentials.Release() //nolint:errcheck // The token is complete.
	// The library rejects a context that is complete after one token, as it can be without mutual authentication.
	const flags = sspi.ISC_REQ_CONNECTION | sspi.ISC_REQ_MUTUAL_AUTH
	securityContext, token, err := negotiate.NewClientContextWithFlags(credentials, service, flags)
	if err != nil {
		return nil, newNoServiceTicketError(service, err.Error())
	}
	defer securityContext.Release() //nolint:errcheck // The token is complete.
	if bytes.Contains(token, []byte("NTLMSSP\x00")) {
		return nil, newNoServiceTicketError(service, "Windows fell back to NTLM, which Syrup does not send")
	}
	return token, nil
}
