package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

// printer writes for people. Whatever it is given comes out as plain text, never as control codes.
type printer struct {
	out   *bufio.Writer // keeps its first error for Flush
	paint func(terminal.Colour, string) string
}

func printTo(out io.Writer, inWords func(*printer)) error {
	p := &printer{out: bufio.NewWriter(out), paint: terminal.Painter(out)}
	inWords(p)
	return p.out.Flush()
}

// line writes a line. The messages among its arguments give their times in this machine's zone.
func (p *printer) line(format string, args ...any) {
	for i, arg := range args {
		if message, isMessage := arg.(models.Message); isMessage {
			args[i] = message.In(time.Local)
		}
	}
	fmt.Fprintln(p.out, terminal.Safe(fmt.Sprintf(format, args...)))
}

func (p *printer) coloured(colour terminal.Colour, format string, args ...any) {
	fmt.Fprintln(p.out, p.paint(colour, terminal.Safe(fmt.Sprintf(format, args...))))
}

// quote indents a text of several lines, so that none can pass for one of featreg's own.
func (p *printer) quote(text string) {
	for line := range strings.Lines(text) {
		p.line("  | %s", strings.TrimRight(line, "\r\n"))
	}
}

// table writes rows, the first being the header. An error comes back from Flush.
func (p *printer) table(rows [][]string) { _ = terminal.Table(p.out, rows) }

// listing writes a table, and says how many things of the total it leaves out, or that there are none.
func (p *printer) listing(things string, total int, rows [][]string) {
	if total == 0 {
		p.line("No %s.", things)
		return
	}
	p.table(rows)
	if shown := len(rows) - 1; shown < total {
		p.line("%d of %d %s; --limit 0 shows all.", shown, total, things)
	}
}

func (p *printer) finding(finding models.Finding) {
	colour := terminal.Yellow
	if finding.IsError() {
		colour = terminal.Red
	}
	fmt.Fprint(p.out, p.paint(colour, terminal.Safe(string(finding.Severity)+": ")))
	p.line("%s", finding.Sentence())
}

func (p *printer) findings(findings []models.Finding) {
	for _, finding := range findings {
		p.finding(finding)
	}
}

func (p *printer) problems(problems []models.Problem) {
	for _, problem := range problems {
		p.finding(models.Finding{Problem: problem})
	}
}

func (p *printer) refusal(refusal models.Refusal) {
	p.line("featreg: %s", localtime.Restate(refusal.Detail, time.Local))
	for _, problem := range refusal.Errors {
		finding := models.Finding{Problem: problem}
		if !strings.HasPrefix(problem.Path, "ops") && problem.Path != problem.Field {
			finding.Place.File = problem.Path // a place in a file, already in words
		}
		if problem.Message.String() != refusal.Detail {
			p.finding(finding)
		}
	}
	p.conflicts(refusal.Conflicts)
	if refusal.Omitted > 0 {
		p.line("and %d more", refusal.Omitted)
	}
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

func localTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

func commas(names []string) string { return strings.Join(names, ", ") }
