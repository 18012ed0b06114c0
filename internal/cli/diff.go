package cli

import (
	"fmt"
	"strings"

	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

// edits writes each edit with its fields, and a blank line after it.
func (p *printer) edits(edits []models.Edit) {
	for _, edit := range edits {
		if edit.Drift != nil && len(edit.Diff()) == 0 { // putting back changes only the table
			edit.Before = edit.Stored()
		}
		p.edit(edit, edit.Diff())
	}
}

func (p *printer) edit(edit models.Edit, diffs []models.FieldDiff) {
	sign, colour := signOf(edit.Before != nil, edit.After != nil)
	p.coloured(colour, "%s %s", sign, heading(edit.Item()))
	p.fields(diffs)
	p.line("")
}

// fields writes values as JSON, in which blanks show and null is not "".
func (p *printer) fields(diffs []models.FieldDiff) {
	width := 0
	for _, diff := range diffs {
		width = max(width, terminal.Width(diff.Field))
	}
	for _, diff := range diffs {
		values := diff.Before + diff.After
		if diff.Before != "" && diff.After != "" {
			values = diff.Before + " -> " + diff.After
		}
		sign, colour := signOf(diff.Before != "", diff.After != "")
		field := terminal.Safe(terminal.Pad(diff.Field, width))
		// A plan can have a million of these lines, so they are not formatted.
		line := "    " + p.paint(colour, sign) + " " + field + " = " + terminal.Safe(string(values)) + "\n"
		_, _ = p.out.WriteString(line)
	}
}

// signOf marks something as deleted, added or changed, by whether it exists before and after.
func signOf(before, after bool) (string, terminal.Colour) {
	switch {
	case !after:
		return "-", terminal.Red
	case !before:
		return "+", terminal.Green
	}
	return "~", terminal.Yellow
}

func heading(item *models.Item) string {
	return strings.TrimSpace(item.Ref().Message().String() + "  " + item.Title())
}

// conflicts shows what happened to each item since the change's author saw it.
func (p *printer) conflicts(conflicts []models.Conflict) {
	for _, conflict := range conflicts {
		how := "was changed in the meantime"
		if conflict.Drifted {
			how = "was edited with SQL"
		}
		p.line("%s %s:", conflict.Ref().Message(), how)
		meanwhile := models.Edit{Kind: conflict.Kind, ID: conflict.ID, Before: conflict.Base, After: conflict.Current}
		p.fields(meanwhile.Diff())
	}
}

func tallyWords(tally models.Tally) string {
	return fmt.Sprintf("%d to add, %d to change, %d to delete", tally.Added, tally.Changed, tally.Deleted)
}

func tallySigns(tally models.Tally) string {
	return fmt.Sprintf("+%d ~%d -%d", tally.Added, tally.Changed, tally.Deleted)
}
