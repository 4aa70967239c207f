package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// prompter asks on a terminal, and otherwise reads one line of stdin for each answer.
// After an error, which it keeps, it asks no more.
type prompter struct {
	ctx      context.Context
	out      io.Writer
	lines    *bufio.Scanner
	terminal *os.File
	err      error
}

func newPrompter(ctx context.Context, p *program) *prompter {
	ask := &prompter{ctx: ctx, out: p.stderr, lines: bufio.NewScanner(p.stdin)}
	if file, isFile := p.stdin.(*os.File); isFile && isTerminal(file) {
		ask.terminal = file
	}
	return ask
}

func (a *prompter) interactive() bool { return a.terminal != nil }

func (a *prompter) text(label string) string {
	return a.read(label, func() (string, error) {
		a.lines.Scan()
		// Windows PowerShell starts what it pipes with a byte-order mark.
		return strings.TrimPrefix(a.lines.Text(), "\uFEFF"), a.lines.Err()
	})
}

// secret does not show what is typed.
func (a *prompter) secret(label string) string {
	if !a.interactive() || a.err != nil {
		return a.text(label)
	}
	descriptor := int(a.terminal.Fd())
	if state, err := term.GetState(descriptor); err == nil {
		// Ctrl-C would leave the terminal without its echo.
		defer func() { _ = term.Restore(descriptor, state) }()
	}
	defer fmt.Fprintln(a.out)
	return a.read(label+" (hidden)", func() (string, error) {
		typed, err := term.ReadPassword(descriptor)
		return string(typed), err
	})
}

func (a *prompter) read(label string, readLine func() (string, error)) string {
	if a.err != nil {
		return ""
	}
	var silence <-chan time.Time
	if a.interactive() {
		fmt.Fprint(a.out, label, ": ")
	} else {
		// Some terminals, such as Git Bash's, look like a pipe, and a wait without a word like a hang.
		silence = time.After(time.Second)
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = readLine()
		done <- err
	}()
	for {
		select {
		case a.err = <-done:
			return line
		case <-silence:
			fmt.Fprint(a.out, label, " (one line on stdin, not hidden): ")
		case <-a.ctx.Done():
			a.err = errors.New("Cancelled. Nothing was saved.")
			return ""
		}
	}
}
