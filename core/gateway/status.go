package gateway

import (
	"context"
	"fmt"

	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// Status reports what is known about the logon, without a request.
func (s *System) Status() report.SystemStatus {
	config := s.config
	status := report.SystemStatus{Name: config.Name}
	if s.InProcess() {
		return status
	}
	status.URL, status.Client, status.User = config.URL, config.Client, config.User
	status.Logon = string(config.Method())
	now := s.readStamp()
	refused, err := s.guard.findRefusal(s.identifyCredentials(now))
	if err != nil {
		status.Problem = err.Error()
	}
	if refused != nil {
		status.Refusal = &report.Refusal{Time: refused.Time, Reason: refused.Reason}
	}
	status.NeedsSignIn = config.Logon.NeedsSignIn() && (now.signIn == "" || refused != nil)
	if config.Logon == settings.LogonCertificate {
		if status.Certificate, err = s.describeClientCertificate(); err != nil {
			status.Problem = err.Error()
		}
	} else if config.Logon.NeedsSecret() && s.password == "" && s.secrets.Revision(secrets.SystemKey(config)) == "" {
		status.Problem = fmt.Sprintf("No %s is saved.", config.Logon.SecretName())
	}
	return status
}

// describeClientCertificate returns an expired certificate together with its error.
func (s *System) describeClientCertificate() (*report.Certificate, error) {
	passphrase, err := s.readSecret()
	if err != nil {
		return nil, err
	}
	identity, err := web.LoadIdentity(s.config.CertificateFile, passphrase)
	if identity.Leaf == nil {
		return nil, err
	}
	return new(web.Describe(identity.Leaf)), err
}

// Reach tests the address and TLS, without credentials, so that it may be repeated at will.
func (s *System) Reach(ctx context.Context) error {
	if s.InProcess() {
		return nil
	}
	return s.diagnoseRoute(ctx, func(report.Stage) {})
}
