package notes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"syrup/core/tokens"
	"syrup/core/web"
)

const (
	// SAP's search takes up to 20 seconds.
	requestTimeout = time.Minute
	maxPageBytes   = 32 << 20
)

// statusError is an answer that neither waiting nor signing in would change.
type statusError struct {
	host   string
	status int
}

func (r statusError) Error() string {
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
		return fmt.Sprintf("%s refused this request (HTTP %d) although the user is signed in. "+
			"Their S-user may lack the authorization.", r.host, r.status)
	}
	return fmt.Sprintf("%s sent no data (HTTP %d); SAP may have changed this interface. "+
		"The user can run `syrup-mcp doctor` and report it.", r.host, r.status)
}

// errHandshakeRefused is wrapped when a server breaks off TLS, as it does for a certificate that it does not accept.
var errHandshakeRefused = errors.New("refused the TLS connection")

// send makes one request, and turns overload and the network's faults into errors.
func send(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, describeNetworkError(request, err)
	}
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode < http.StatusInternalServerError {
		return response, nil
	}
	response.Body.Close()
	return nil, &web.TransientError{
		Err: fmt.Errorf("%s is busy or down (HTTP %d). Try again in a few minutes.", request.URL.Host,
			response.StatusCode),
		RetryAfter: web.ParseRetryAfter(response.Header),
	}
}

// describeNetworkError names the fix. Its result lacks the URL, whose query may hold a sign-in's code.
func describeNetworkError(request *http.Request, err error) error {
	host := request.URL.Host
	if cause := request.Context().Err(); errors.Is(cause, context.Canceled) {
		return cause
	} else if cause != nil {
		return &web.TransientError{Err: fmt.Errorf("%s did not answer in time. Try again in a few minutes.", host)}
	}
	if failure, inBrowser := errors.AsType[browserFailure](err); inBrowser {
		return failure
	}
	failure := web.ClassifyError(err)
	switch failure.Kind {
	case web.CertificateUntrusted:
		return fmt.Errorf("This computer does not trust the certificate of %s. "+
			"If a company proxy inspects TLS, its authority must be in the system's trust store.", host)
	case web.ClientCertificateRefused, web.HandshakeRefused:
		return fmt.Errorf("%s %w (%w).", host, errHandshakeRefused, failure)
	}
	return &web.TransientError{Err: fmt.Errorf(
		"%s could not be reached (%s). The user must check the network and Syrup's proxy setting.",
		host, tokens.Clip(failure.Error(), 50))}
}

// reply is a response that was read whole.
type reply struct {
	status int
	body   []byte
}

func exchange(client *http.Client, request *http.Request) (reply, error) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	request = request.WithContext(ctx)
	response, err := send(client, request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := readPage(request, response.Body)
	return reply{response.StatusCode, body}, err
}

func readPage(request *http.Request, body io.Reader) ([]byte, error) {
	page, err := io.ReadAll(io.LimitReader(body, maxPageBytes+1))
	if err != nil {
		return nil, describeNetworkError(request, err)
	}
	if len(page) > maxPageBytes {
		return nil, fmt.Errorf("%s sent more than %d MB, which is more than Syrup reads.", request.URL.Host,
			maxPageBytes>>20)
	}
	return page, nil
}
