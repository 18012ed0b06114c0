package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/terminal"
)

// serverFlags say which registry to call. A command that embeds them may take a *remote in its Run.
type serverFlags struct {
	URL   string `default:"http://127.0.0.1:8080" placeholder:"URL" group:"Registry:" help:"Its address. The default is ${default}."`
	Token string `placeholder:"TOKEN" group:"Registry:" help:"An API token. Prefer the variable, which other users of the machine cannot see."`
}

// ProvideRemote is called by kong.
func (f *serverFlags) ProvideRemote(con *console) (*remote, error) {
	if strings.TrimSpace(f.Token) == "" {
		return nil, errors.New("set FEATREG_TOKEN or --token to an API token, " +
			"from your account page or from `featreg token add`")
	}
	registry, err := client.New(f.URL, f.Token)
	if err != nil {
		return nil, err
	}
	pagesURL := strings.TrimSuffix(strings.TrimRight(f.URL, "/"), "/api/v1")
	return &remote{Client: registry, con: con, pagesURL: pagesURL}, nil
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
	con      *console
	pagesURL string
}

// progress shows what is going on until done is called.
func (r *remote) progress(doing string) (done func()) { return terminal.Progress(r.con.err, doing) }

// show prints a command's result: as JSON if that was asked for, or else in words.
func (r *remote) show(result any, inWords func(*printer)) error {
	if r.con.json {
		return r.con.writeJSON(result)
	}
	return printTo(r.con.out, inWords)
}

// tell writes to standard error, where it does not disturb a script.
func (r *remote) tell(inWords func(*printer)) { _ = printTo(r.con.err, inWords) }

// showFound is show for a command whose exit code says whether it found anything.
func (r *remote) showFound(found bool, result any, inWords func(*printer)) error {
	if err := r.show(result, inWords); err != nil {
		return err
	}
	if found {
		return errFound
	}
	return nil
}

func (r *remote) changeURL(id int64) string { return fmt.Sprintf("%s/changes/%d", r.pagesURL, id) }
