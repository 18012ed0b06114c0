package views

import (
	"context"
	"strconv"

	"github.com/featreg/featreg/models"
)

// The pages of files.
const (
	ImportURL     = "/import"
	OpenImportURL = ImportURL + "/open"
	ExportURL     = "/export"
)

// PackedField names the form field that carries [Import.Packed].
const PackedField = "packed"

// DownloadURL gives a kind's list as a file. It takes the list's own parameters.
func DownloadURL(kind models.Kind) string { return ListURL(kind) + "/download" }

// Import is the page that turns files into a change.
type Import struct {
	Options models.ImportOptions
	// Teams are those in which the user may propose.
	Teams   []string
	Refusal *models.Error

	// Plan is nil until files have been sent.
	Plan  *models.FilePlan
	Names []string
	// Packed is the files themselves, on their way from the plan to the change.
	Packed string
}

// findingsShown is more than anyone mends in one go.
const findingsShown = 200

func (im *Import) field(name, label, help, value string) Field {
	return Field{Name: name, Label: label, Help: help, Value: value, Problems: ProblemsAt(im.Refusal, name)}
}

func (im *Import) fileField(ctx context.Context) Field {
	field := im.field("file", T(ctx, "files.files"), T(ctx, "files.files_help"), "")
	field.Type, field.Required = "file", true
	field.Attrs = map[string]any{"multiple": true, "accept": ".xlsx,.csv,.tsv,.yaml,.yml,.json"}
	return field
}

func (im *Import) encodingField(ctx context.Context) Field {
	return im.field("encoding", T(ctx, "files.encoding"), T(ctx, "files.encoding_help"), im.Options.Encoding).
		choosing([]Option{{"", "UTF-8"}, {"gb18030", "GB18030 / GBK"}, {"big5", "Big5"}, {"utf-16le", "UTF-16"}})
}

func (im *Import) teamField(ctx context.Context) Field {
	return im.field("team", T(ctx, "field.team"), T(ctx, "files.team_help"), im.Options.Team).
		choosing(append([]Option{{"", T(ctx, "files.any_team")}}, plainOptions(im.Teams)...))
}

// optionPairs lists the options as the names and values of their fields.
func (im *Import) optionPairs() [][2]string {
	o := im.Options
	return [][2]string{
		{"encoding", o.Encoding}, {"team", o.Team}, {"tag", o.Tag},
		{"prune", strconv.FormatBool(o.Prune)}, {"overwrite", strconv.FormatBool(o.Overwrite)},
	}
}

// downloadURL is the current list, with its filters, as a file.
func downloadURL(ctx context.Context, kind models.Kind, format models.Format) string {
	return With(DownloadURL(kind)+"?"+FrameOf(ctx).URL.RawQuery, "format", string(format), "page", "")
}

func formatName(format models.Format) string {
	return map[models.Format]string{models.XLSX: "Excel", models.CSV: "CSV", models.YAML: "YAML", models.JSONFile: "JSON"}[format]
}

// rowWords says where in a file or a sheet a place is.
func rowWords(place models.Place) string {
	if at := max(place.Row, place.Line); at > 0 {
		return strconv.Itoa(at)
	}
	return ""
}
