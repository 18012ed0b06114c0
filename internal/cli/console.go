package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/internal/wire"
)

// console is a command's input, output and log.
type console struct {
	in  io.Reader
	out io.Writer
	err io.Writer
	log *slog.Logger
	// json is set by --json: a script reads the output.
	json bool
}

func (con *console) writeJSON(value any) error {
	var document bytes.Buffer
	if err := wire.WriteAnswer(&document, value); err != nil {
		return err
	}
	return con.writeData(append(document.Bytes(), '\n'))
}

// writeData writes exact bytes to a file or a pipe, and harmless ones to a terminal.
func (con *console) writeData(data []byte) error {
	if terminal.IsTerminal(con.out) {
		text := strings.TrimPrefix(string(data), byteOrderMark)
		data = []byte(terminal.SafeLines(text))
	}
	_, err := con.out.Write(data)
	return err
}

const byteOrderMark = "\uFEFF"

// explain reports the error that ends a command.
func (con *console) explain(err error) {
	refusal, isRefusal := errors.AsType[*client.Error](err)
	if !isRefusal {
		fmt.Fprintln(con.err, "featreg:", terminal.SafeLines(err.Error()))
		return
	}
	if con.json {
		_ = con.writeJSON(refusal.Refusal) // if this fails, the refusal still shows in words
	}
	_ = printTo(con.err, func(p *printer) { p.refusal(refusal.Refusal) })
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

func (con *console) readPassword() (string, error) {
	lines := bufio.NewScanner(con.in)
	lines.Scan()
	if err := lines.Err(); err != nil {
		return "", fmt.Errorf("read the password from standard input: %w", err)
	}
	if lines.Text() == "" {
		return "", errors.New("standard input holds no password")
	}
	return lines.Text(), nil
}
