package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/internal/wire"
)

// The exit codes beside 0 and 1, which is any error. docs/cli.md lists them.
const (
	errFound    exitError = 2 // differences, drift or problems
	errDeclined exitError = 3 // the change was rejected or withdrawn
	errTimedOut exitError = 4
)

// serverFlags say which registry to call. A command that embeds them may take a *remote in its Run.
type serverFlags struct {
	URL   string `default:"http://127.0.0.1:8080" placeholder:"URL" group:"Registry:" help:"Its address. The default is ${default}."`
	Token string `placeholder:"TOKEN" group:"Registry:" help:"An API token. Prefer the variable, which other users of the machine cannot see."`
}

// ProvideRemote is called by kong.
func (f *serverFlags) ProvideRemote(con *console) (*remote, error) {
	if strings.TrimSpace(f.Token) == "" {
		return nil, errors.New("set FEATREG_TOKEN or --token to an API token, from your account page or from `featreg token add`")
	}
	c, err := client.New(f.URL, f.Token)
	return &remote{Client: c, con: con, url: strings.TrimSuffix(strings.TrimRight(f.URL, "/"), "/api/v1")}, err
}

// remoteFlags are serverFlags for a command that can answer in JSON.
type remoteFlags struct {
	serverFlags
	JSON bool `help:"Print the result, or the refusal, as one JSON document."`
}

// ProvideRemote is called by kong.
func (f *remoteFlags) ProvideRemote(con *console) (*remote, error) {
	con.json = f.JSON
	return f.serverFlags.ProvideRemote(con)
}

// remote is a registry, and the console on which to show its answers.
type remote struct {
	*client.Client
	con *console
	url string
}

// progress shows what is going on until done is called.
func (r *remote) progress(doing string) (done func()) { return terminal.Progress(r.con.err, doing) }

// during makes a call that may take long, and shows its progress.
func during[T any](r *remote, doing string, call func() (T, error)) (T, error) {
	defer r.progress(doing)()
	return call()
}

// show prints a command's result: as JSON if that was asked for, or else in words.
func (r *remote) show(result any, inWords func(*printer)) error {
	if r.con.json {
		return r.con.writeJSON(result)
	}
	return printTo(r.con.out, inWords)
}

// tell says something on the side, where it does not disturb a script.
func (r *remote) tell(inWords func(*printer)) { _ = printTo(r.con.err, inWords) }

// showFound is show for a command whose exit code says whether it found anything.
func (r *remote) showFound(found bool, result any, inWords func(*printer)) error {
	if err := r.show(result, inWords); err != nil || !found {
		return err
	}
	return errFound
}

func (r *remote) changeURL(id int64) string { return fmt.Sprintf("%s/changes/%d", r.url, id) }

func (con *console) writeJSON(value any) error {
	var document bytes.Buffer
	if err := wire.WriteAnswer(&document, value); err != nil {
		return err
	}
	return con.writeData(append(document.Bytes(), '\n'))
}

// writeData writes exact bytes to a file or a pipe, and harmless ones to a terminal.
func (con *console) writeData(data []byte) (err error) {
	if terminal.IsTerminal(con.out) {
		_, err = io.WriteString(con.out, terminal.SafeLines(strings.TrimPrefix(string(data), "\uFEFF")))
	} else {
		_, err = con.out.Write(data)
	}
	return err
}

// explain reports the error that ends a command.
func (con *console) explain(err error) {
	refusal, isRefusal := errors.AsType[*client.Error](err)
	if !isRefusal {
		fmt.Fprintln(con.err, "featreg:", terminal.SafeLines(err.Error()))
		return
	}
	if con.json {
		_ = con.writeJSON(refusal.Refusal) // the words below still tell
	}
	_ = printTo(con.err, func(p *printer) { p.refusal(refusal.Refusal) })
}
