package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
)

// IsTerminal reports whether out is a terminal that can show colours and rewrite a line.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
}

// Colour is an ANSI colour code.
type Colour string

// The colours of a diff.
const (
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Painter returns a function that colours text if out is a terminal and NO_COLOR is not set.
func Painter(out io.Writer) func(Colour, string) string {
	if !IsTerminal(out) || os.Getenv("NO_COLOR") != "" {
		return func(_ Colour, text string) string { return text }
	}
	return func(colour Colour, text string) string { return "\x1b[" + string(colour) + "m" + text + "\x1b[0m" }
}

// Progress shows, on a terminal, what is going on and for how long, until done is
// called. Work that ends within a second shows nothing.
func Progress(out io.Writer, doing string) (done func()) {
	return ProgressOf(out, func() string { return doing })
}

// ProgressOf is [Progress] for work that can say how far it has come.
func ProgressOf(out io.Writer, doing func() string) (done func()) {
	if !IsTerminal(out) {
		return func() {}
	}
	return showProgress(out, doing)
}

func showProgress(out io.Writer, doing func() string) (done func()) {
	const clearLine = "\r\x1b[K"
	stop := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		start := time.Now()
		shown := false
		for {
			select {
			case now := <-ticker.C:
				fmt.Fprintf(out, "%s%s… %v", clearLine, doing(), now.Sub(start).Round(time.Second))
				shown = true
			case <-stop:
				if shown {
					fmt.Fprint(out, clearLine)
				}
				return
			}
		}
	})
	return func() {
		close(stop)
		showing.Wait()
	}
}
