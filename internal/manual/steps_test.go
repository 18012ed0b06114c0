package manual_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// step is what a reader types, and what the page says will happen.
type step struct {
	command string
	// shown is the output on the page. It counts only if showsOutput is set.
	shown       string
	showsOutput bool
}

var exitComment = regexp.MustCompile(`# exits with (\d)\n$`)

func (s step) exitCode() string {
	if match := exitComment.FindStringSubmatch(s.command); match != nil {
		return match[1]
	}
	return "0"
}

// keepsRunning reports whether the command is a server, whose output has to be waited for.
func (s step) keepsRunning() bool { return strings.HasSuffix(s.command, "# until Ctrl-C\n") }

// steps returns each sh block as one step, and each command of a console block as one.
func (p page) steps() (steps []step) {
	for _, block := range p.blocks {
		switch block.Language {
		case "sh":
			steps = append(steps, step{command: block.Text})
		case "console":
			steps = append(steps, consoleSteps(block.Text)...)
		}
	}
	return steps
}

func consoleSteps(text string) (steps []step) {
	for _, typed := range strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\n$ ")[1:] {
		s := step{showsOutput: true}
		for line := range strings.Lines(typed + "\n") {
			if s.command == "" || strings.HasSuffix(s.command, "\\\n") {
				s.command += line
			} else {
				s.shown += line
			}
		}
		steps = append(steps, s)
	}
	return steps
}

// matches reports whether output is what the page shows. An ellipsis on a line of its own stands for any lines,
// and elsewhere for any part of a line. Blank lines and the widths of columns do not count.
func (s step) matches(output string) bool {
	if !s.showsOutput {
		return true
	}
	var pattern strings.Builder
	for line := range strings.Lines(squeezed(s.shown)) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(squeezed(output))
}

func squeezed(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return lines.String()
}

func TestAConsoleBlockHoldsACommandToItsOutputAndExitCode(t *testing.T) {
	steps := consoleSteps("$ featreg plan \\\n  a.csv   # exits with 2\n…\nPlan: 1 to add (…).\n$ true\n")
	assert.Len(t, steps, 2)
	plan, silent := steps[0], steps[1]
	assert.Equal(t, plan.command, "featreg plan \\\n  a.csv   # exits with 2\n")
	assert.Equal(t, plan.exitCode(), "2")
	assert.Equal(t, silent.exitCode(), "0")
	for output, want := range map[string]bool{
		"+ feature 7\n\nPlan:  1 to add (new).\n": true,
		"Plan: 1 to add ().":                      true,
		"Plan: 2 to add (new).\n":                 false,
		"Plan: 1 to add (two\nlines).\n":          false,
		"Plan: 1 to add (new).\nAnd more.\n":      false,
	} {
		assert.True(t, plan.matches(output) == want, "matches(%q) is not %v", output, want)
	}
	assert.True(t, !silent.matches("a warning\n"), "output that the page leaves out was accepted")
}
