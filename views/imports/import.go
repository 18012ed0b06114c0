package imports

import (
	"context"
	"strconv"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// PackedField names the form field that carries [Form.Packed].
const PackedField = "packed"

// Form is the page that turns files into a change.
type Form struct {
	Options models.ImportOptions
	// Teams are those in which the user may propose.
	Teams   []string
	Refusal *models.Error

	// Plan is nil until files have been sent.
	Plan *models.FilePlan
	// Names are those of the files that were sent.
	Names []string
	// Packed holds the files themselves. The form that opens the change sends them again, so that the server keeps
	// none.
	Packed string
}

// findingsShown bounds the list of what is wrong with the files. It is more than anyone mends in one go.
const findingsShown = 200

// matchesShown keeps the list of how the rows were matched from pushing the edits out of sight.
const matchesShown = 50

func (im *Form) field(name, label, help, value string) ui.Field {
	return ui.Field{Name: name, Label: label, Help: help, Value: value, Problems: ui.ProblemsAt(im.Refusal, name)}
}

func (im *Form) fileField(ctx context.Context) ui.Field {
	help := i18n.T(ctx, "Excel (.xlsx), CSV, YAML or JSON. Several files make one change.")
	field := im.field("file", i18n.T(ctx, "Files"), help, "").AsRequired()
	field.Type = "file"
	field.Attrs = templ.Attributes{"multiple": true, "accept": ".xlsx,.csv,.tsv,.yaml,.yml,.json"}
	return field
}

func (im *Form) encodingField(ctx context.Context) ui.Field {
	field := im.field(
		"encoding",
		i18n.T(ctx, "Encoding"),
		i18n.T(ctx, "CSV from Excel on Chinese Windows is GB18030."),
		im.Options.Encoding,
	)
	return field.WithChoices([]ui.Option{
		{Value: "", Label: "UTF-8"},
		{Value: "gb18030", Label: "GB18030 / GBK"},
		{Value: "big5", Label: "Big5"},
		{Value: "utf-16le", Label: "UTF-16"},
	})
}

func (im *Form) teamField(ctx context.Context) ui.Field {
	field := im.field("team", i18n.T(ctx, "Team"), i18n.T(ctx, "New items that name no team join it."), im.Options.Team)
	return field.WithChoices(ui.BlankFirst(i18n.T(ctx, "As the files say"), ui.PlainOptions(im.Teams)))
}

func (im *Form) titleField(ctx context.Context) ui.Field {
	title := im.Options.Title
	if title == "" {
		title = i18n.T(ctx, "Import %s", im.fileNames(ctx))
	}
	return im.field("title", i18n.T(ctx, "Title of the change"), "", title)
}

func (im *Form) fileNames(ctx context.Context) string {
	return models.Clip(i18n.Join(ctx, im.Names), ui.LabelChars)
}

// rowWords is the row of a sheet or the line of a text file, or "" if a place has neither.
func rowWords(place models.Place) string {
	if at := max(place.Row, place.Line); at > 0 {
		return strconv.Itoa(at)
	}
	return ""
}
