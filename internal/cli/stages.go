package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/featreg/featreg/internal/terminal"
)

// confirmStages says so if publishing a change in stages would open a gap in which reads find nothing.
// It then asks a person whether to go on. A script goes on.
func (r *remote) confirmStages(ctx context.Context, change int64) error {
	rollout, err := r.Rollout(ctx, change)
	if err != nil {
		return err
	}
	if rollout.StagingGap.IsZero() {
		return nil
	}
	r.tell(func(p *printer) { p.line("Warning: %s.", rollout.StagingGap) })
	if r.con.isInteractive() && !r.con.agrees(ctx, "Go on in stages?") {
		return errors.New("nothing was started; without --staged the change is published at once")
	}
	return nil
}

// isInteractive reports whether a person can be asked something.
func (con *console) isInteractive() bool {
	keyboard, isFile := con.in.(*os.File)
	return isFile && terminal.IsTerminal(keyboard) && terminal.IsTerminal(con.err) && !con.json
}

// agrees asks a question. Anything but "y" or "yes" is a no, and so is an interrupt.
func (con *console) agrees(ctx context.Context, question string) bool {
	fmt.Fprintf(con.err, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(con.in).ReadString('\n') // the end of the input is an answer too
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
