package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"syrup/core/secrets"
)

var errProxyPassword = errors.New("A password on a command line is visible to other programs. " +
	"Give the proxy as http://user@proxy:8080, and its password when asked.")

func (p *program) sourceProxyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "proxy [URL|direct|none]",
		Short: "Show or set the proxy for notes, help, community and downloads; each system has its own",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				if err := p.setSourceProxy(newPrompter(command.Context(), p), args[0]); err != nil {
					return err
				}
			}
			saved, err := p.store.Load()
			if err != nil {
				return err
			}
			text := cmp.Or(saved.Proxy, "No proxy is saved. The computer's proxy settings apply.")
			return printResult(p, map[string]string{"proxy": saved.Proxy}, text)
		},
	}
}

func (p *program) setSourceProxy(ask *prompter, typed string) error {
	if strings.EqualFold(typed, "none") {
		typed = ""
	}
	proxy, password, err := secrets.SplitProxy(typed)
	if err != nil {
		return err
	} else if password != "" {
		return errProxyPassword
	}
	if strings.Contains(proxy, "@") {
		if password = p.askSecret(ask, "The proxy's password", secrets.ProxyKey(proxy)); ask.err != nil {
			return ask.err
		}
	}
	return secrets.Open(p.home).SaveSourceProxy(p.store, proxy, password)
}
