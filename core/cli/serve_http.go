package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/files"
	"syrup/core/knowledge/docs"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/server"
	"syrup/core/web"
)

const tokenVariable = "SYRUP_HTTP_TOKEN"

type httpFlags struct {
	address                  string
	certificateFile, keyFile string
	hosts                    []string
	behindProxy              bool
}

func (f *httpFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.address, "http", "", "serve Streamable HTTP on `ADDR`, such as 127.0.0.1:3122")
	flags.StringVar(&f.certificateFile, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.StringVar(&f.keyFile, "tls-key", "", "read the certificate's PEM key from `FILE`, if it is kept apart")
	flags.BoolVar(&f.behindProxy, "behind-proxy", false,
		"state that a proxy provides TLS, which allows plain HTTP beyond loopback")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "accept HTTP requests for the host `NAME` too")
}

func (f *httpFlags) check(command *cobra.Command) error {
	for _, name := range []string{"http", "tls-cert", "tls-key", "behind-proxy", "allow-host"} {
		if f.address == "" && command.Flags().Changed(name) {
			return fmt.Errorf("--%s needs an address: add --http 127.0.0.1:3122.", name)
		}
	}
	if f.keyFile != "" && f.certificateFile == "" {
		return fmt.Errorf("--tls-key %s needs --tls-cert.", f.keyFile)
	}
	return nil
}

func (p *program) serveHTTP(ctx context.Context, core *server.Server, flags httpFlags) error {
	index := docs.Open(p.home.Data)
	defer index.Close()
	options := server.HTTPOptions{
		Address:     flags.address,
		BehindProxy: flags.behindProxy,
		Hosts:       flags.hosts,
		Libraries:   func() ([]report.Library, error) { return index.List(nil) },
		OnListening: func(listening report.Listening) {
			_ = printResult(p, listening, "Serving MCP at "+listening.URL+"; `syrup-mcp token` shows the bearer token.")
		},
	}
	if flags.certificateFile != "" {
		certificate, err := web.LoadKeyPair(flags.certificateFile, cmp.Or(flags.keyFile, flags.certificateFile))
		if err != nil {
			return err
		}
		options.Certificate = &certificate
	}
	var err error
	if options.Token, err = p.httpToken(); err != nil {
		return err
	}
	return core.ServeHTTPUntil(ctx, options)
}

func (p *program) tokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "token",
		Short: "Show the bearer token of the HTTP server",
		Long: "Show the bearer token of the HTTP server: " + tokenVariable +
			", or else one that is made at first use and kept in the keychain.",
		Args: cobra.NoArgs,
	}
	renew := command.Flags().Bool("renew", false,
		"replace the token in the keychain; a running server keeps the old one until it restarts")
	command.RunE = func(*cobra.Command, []string) error {
		if *renew {
			if p.environment.Get(tokenVariable) != "" {
				return fmt.Errorf("The token comes from %s. Change that variable.", tokenVariable)
			}
			if err := secrets.Open(p.home).Delete(secrets.HTTPToken); err != nil {
				return err
			}
		}
		token, err := p.httpToken()
		if err != nil {
			return err
		}
		return printResult(p, report.Token{Token: token}, token)
	}
	return command
}

func (p *program) httpToken() (string, error) {
	if token := strings.TrimSpace(p.environment.Get(tokenVariable)); token != "" {
		return token, nil
	}
	// The app asks for the token while the server that it spawned is starting; only one of them may make it.
	unlock, err := files.Lock(context.Background(), filepath.Join(p.home.Data, "http-token"))
	if err != nil {
		return "", err
	}
	defer unlock()
	keychain := secrets.Open(p.home)
	token, err := keychain.Get(secrets.HTTPToken)
	if errors.Is(err, secrets.ErrNotFound) {
		token = rand.Text()
		err = keychain.Set(secrets.HTTPToken, token)
	}
	if err != nil {
		return "", fmt.Errorf(
			"HTTP needs a token, and the keychain cannot keep one. Set %s instead. (%w)",
			tokenVariable,
			err,
		)
	}
	return token, nil
}
