package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/web"
)

const stageTimeout = 25 * time.Second

// Diagnose tests address, TLS, logon and each service, and passes each stage to done as it ends.
// It allows one more attempt with refused credentials. It returns the server's certificate if the user may pin it.
func (s *System) Diagnose(ctx context.Context, done func(report.Stage)) (untrusted *report.Certificate) {
	if s.InProcess() {
		const detail = "The built-in demo system, with invented data"
		done(report.Stage{Name: report.StageAddress, Outcome: report.Passed, Detail: detail})
	} else if err := s.diagnoseRoute(ctx, done); err != nil {
		if verification, found := errors.AsType[*tls.CertificateVerificationError](err); found {
			return new(web.Describe(verification.UnverifiedCertificates[0]))
		}
		return nil
	}
	if err := s.guard.allowOneAttempt(s.identifyCredentials(s.readStamp())); err != nil {
		done(FailedStage(report.StageLogon, err))
		return nil
	}
	for index, service := range s.listTestedServices() {
		detail, err := s.testService(ctx, service)
		if index == 0 && !s.InProcess() {
			logon := s.newLogonStage(err)
			done(logon)
			if logon.Outcome == report.Failed {
				return nil
			}
		}
		if err != nil {
			done(service.newFailedStage(err))
			if failure, answered := errors.AsType[*odata.Failure](err); !answered || failure.Status == http.StatusUnauthorized {
				return nil
			}
		} else {
			done(report.Stage{Name: service.title, Outcome: report.Passed, Detail: detail})
		}
	}
	return nil
}

// diagnoseRoute returns the error of the stage that failed. It sends no request, and so no credentials.
func (s *System) diagnoseRoute(ctx context.Context, done func(report.Stage)) error {
	ctx, cancel := context.WithTimeout(ctx, stageTimeout)
	defer cancel()
	address, err := url.Parse(s.config.URL)
	if err != nil {
		done(FailedStage(report.StageAddress, err))
		return err
	}
	options, err := s.buildClientOptions(true)
	if err != nil {
		done(FailedStage(report.StageAddress, err))
		return err
	}
	certificateAsked := false
	options.TLS.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		certificateAsked = true
		return &tls.Certificate{}, nil
	}
	route := web.DescribeRoute(options, address)
	state, err := web.Probe(ctx, options, address)
	var failed error
	// A server that went on to ask for a client certificate has passed; the logon shows the rest.
	if err != nil && !certificateAsked {
		failed = s.explainNetworkError(ctx, address, err)
		if !s.config.AllowRSAKeyExchange && web.NeedsRSAKeyExchange(ctx, options, address, err) {
			failed = s.newRSAKeyExchangeError(address)
		}
		if kind := problem.KindOf(failed); kind == problem.None || kind == problem.Unreachable || kind == problem.Proxy {
			stage := FailedStage(report.StageAddress, failed)
			stage.Detail += " Route: " + route + "."
			done(stage)
			return failed
		}
	}
	done(report.Stage{Name: report.StageAddress, Outcome: report.Passed, Detail: s.config.Place() + "; " + route})
	if failed != nil {
		done(FailedStage(report.StageTLS, failed))
		return failed
	}
	done(s.newTLSStage(address, state))
	return nil
}

func (s *System) newRSAKeyExchangeError(address *url.URL) error {
	return &problem.Error{
		Kind:  problem.RSAKeyExchange,
		Cause: address.Host + " offers only RSA key exchange, which has no forward secrecy.",
		Action: fmt.Sprintf("allow it for this system, in the Syrup app or with "+
			"`syrup-mcp system add %q --allow-rsa-key-exchange`", s.config.Name),
		Advice: "The certificate is still checked. An administrator ends the need by adding PFS to ssl/ciphersuites " +
			"(SAP Note 510007).",
	}
}

func (s *System) newTLSStage(address *url.URL, state tls.ConnectionState) report.Stage {
	stage := report.Stage{Name: report.StageTLS, Outcome: report.Passed, Detail: "Trusted"}
	if s.config.PinnedSHA256 != "" {
		stage.Detail = "Pinned"
	}
	switch {
	case address.Scheme == "http" && settings.IsLoopback(address):
		stage.Detail = "Not used on this machine"
	case address.Scheme == "http":
		stage.Outcome, stage.Fix = report.Warning, "Ask for the system's HTTPS port."
		stage.Detail = "Plain HTTP: credentials and data cross the network unencrypted."
	case len(state.PeerCertificates) > 0:
		const renew = "Ask an administrator to renew the server's certificate."
		stage = withCertificate(stage, web.Describe(state.PeerCertificates[0]), renew)
		if web.IsRSAKeyExchange(state.CipherSuite) {
			stage.Detail += "; RSA key exchange"
		}
	}
	return stage
}

func withCertificate(stage report.Stage, certificate report.Certificate, renew string) report.Stage {
	stage.Detail += fmt.Sprintf(": %q, valid until %s", certificate.Subject, certificate.Expires.Format(time.DateOnly))
	if certificate.ExpiresSoon() {
		stage.Outcome, stage.Fix = report.Warning, renew
	}
	return stage
}

// newLogonStage derives the logon's outcome from the first service's, so that the test costs one attempt.
func (s *System) newLogonStage(err error) report.Stage {
	failure, answered := errors.AsType[*odata.Failure](err)
	switch {
	case err == nil, answered && failure.Code != "", Classify(err) == problem.ServiceRefused:
	case Classify(err) == problem.SingleSignOnRequired, Classify(err) == problem.SignInNeeded:
		return FailedStage(report.StageLogon, err)
	case answered && failure.Status == http.StatusUnauthorized:
		stage := FailedStage(report.StageLogon, err)
		stage.Fix = "Please " + s.describeRemedy() + "."
		if s.config.Method() == settings.LogonBasic {
			stage.Fix += " If they are right, ask whether the user is locked, or must change the password. " +
				"Each test is one attempt, and five failures lock an SAP user."
		}
		return stage
	case answered && (failure.Status == http.StatusForbidden || failure.Status == http.StatusNotFound):
		const detail = "Not refused, but the first service's answer does not confirm it."
		return report.Stage{Name: report.StageLogon, Outcome: report.Warning, Detail: detail}
	default:
		return FailedStage(report.StageLogon, err)
	}
	stage := report.Stage{Name: report.StageLogon, Outcome: report.Passed, Detail: "Accepted"}
	if certificate := s.Status().Certificate; certificate != nil {
		return withCertificate(stage, *certificate, "Get a new client certificate.")
	}
	if s.config.User != "" && s.config.Logon != settings.LogonAuthorizationCode {
		stage.Detail += " for " + s.config.User
	}
	return stage
}

// FailedStage describes err to the user, as the failure of the stage of that name.
func FailedStage(name string, err error) report.Stage {
	stage := report.Stage{Name: name, Outcome: report.Failed, Detail: err.Error(), Kind: Classify(err)}
	if typed, found := errors.AsType[*problem.Error](err); found {
		stage.Detail, stage.Fix = typed.Cause, typed.FixForUser()
	} else if failure, found := errors.AsType[*odata.Failure](err); found {
		stage.Detail, stage.Fix = failure.Cause(), failure.Advice()
	}
	return stage
}

type testedService struct {
	title, path string
	// set is read to prove the authorization too. Without one, $metadata is.
	set string
	// scenario is the communication scenario that opens the service on S/4HANA Cloud.
	scenario string
}

func (t testedService) newFailedStage(err error) report.Stage {
	stage := FailedStage(t.title, err)
	failure, answered := errors.AsType[*odata.Failure](err)
	if answered && failure.Status == http.StatusForbidden && t.scenario != "" {
		const advice = " The service is %s; on S/4HANA Cloud it needs an arrangement for %s."
		stage.Fix += fmt.Sprintf(advice, path.Base(t.path), t.scenario)
	}
	return stage
}

func (s *System) listTestedServices() []testedService {
	services := []testedService{
		{"Business partners", v2Prefix + "API_BUSINESS_PARTNER", "A_BusinessPartner", "SAP_COM_0008"},
		{"Sales orders", v2Prefix + "API_SALES_ORDER_SRV", "A_SalesOrder", "SAP_COM_0109"},
		{"Purchase orders", v2Prefix + "API_PURCHASEORDER_PROCESS_SRV", "A_PurchaseOrder", "SAP_COM_0053"},
	}
	for _, extra := range s.config.ExtraServices {
		services = append(services, testedService{title: strings.TrimPrefix(extra, v2Prefix), path: extra})
	}
	services = slices.DeleteFunc(services, func(service testedService) bool {
		return !(&Services{System: s}).Allowed(service.path)
	})
	if len(services) == 0 {
		first := testedService{title: s.config.AllowedServices[0], path: s.config.AllowedServices[0]}
		if !strings.HasPrefix(first.path, "/") {
			first.path = v2Prefix + first.path
		}
		services = append(services, first)
	}
	return services
}

func (s *System) testService(ctx context.Context, service testedService) (detail string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stageTimeout)
	defer cancel()
	request, expected := Request{Path: service.path + "/" + service.set, Query: "$top=1"}, `"results"`
	if service.set == "" {
		request, expected = Request{Path: service.path + "/$metadata", Accept: "application/xml"}, "Edmx"
	}
	started := time.Now()
	response, err := s.Get(ctx, request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	start, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if err != nil {
		return "", &problem.Error{
			Kind:   problem.Unreachable,
			Cause:  fmt.Sprintf("SAP's answer broke off (%v).", err),
			Action: "try again, and check the VPN or proxy",
		}
	}
	if !strings.Contains(string(start), expected) {
		return "", &problem.Error{Cause: "The answer is not OData.", Action: "check that the address is that of SAP Gateway"}
	}
	return fmt.Sprintf("%s answered in %d ms", cmp.Or(service.set, "$metadata"), time.Since(started).Milliseconds()), nil
}
