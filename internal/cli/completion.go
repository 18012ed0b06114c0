package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Run prints what makes a shell call featreg with the line so far in COMP_LINE.
func (c *completionCommand) Run(con *console) error {
	scripts := map[string]string{
		"bash": "complete -C featreg featreg",
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -C featreg featreg",
		"fish": "complete -c featreg -f -a '(env COMP_LINE=(commandline -cp) featreg)'",
	}
	_, err := fmt.Fprintln(con.out, scripts[c.Shell])
	return err
}

// answerShell prints completions and ends the process, if it is a shell that asks.
func answerShell(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
}
