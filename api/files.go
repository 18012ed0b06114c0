package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
)

// maxUpload leaves room for the headers of each file's part.
const maxUpload = files.MaxBytes + files.MaxFiles<<10

type exportParams struct {
	Format   models.Format `query:"format" enum:"yaml,json,csv,xlsx" doc:"The default is yaml, or xlsx for a sheet or a template."`
	Kind     models.Kind   `query:"kind" enum:"datasource,feature,registration,featureset" doc:"Only items of this kind."`
	Revision int64         `query:"revision" minimum:"1" doc:"The catalog as it was then."`
	Sheet    bool          `query:"sheet" doc:"One row a feature, with its registration beside it."`
	Template bool          `query:"template" doc:"Only the header."`
	ItemFilter
}

type importParams struct {
	Prune     bool   `query:"prune" doc:"Delete the items that the files leave out."`
	Team      string `query:"team" doc:"Prune only in this team. New items that name no team join it."`
	Tag       string `query:"tag" doc:"Prune only items with this tag. New items get it."`
	Overwrite bool   `query:"overwrite" doc:"Let an export undo what was published after it was made."`
	Encoding  string `query:"encoding" doc:"That of text files, such as gb18030. The default is UTF-8."`
}

func (p *importParams) options() models.ImportOptions {
	return models.ImportOptions{
		Scope: models.Scope{Team: p.Team, Tag: p.Tag}, Prune: p.Prune, Overwrite: p.Overwrite, Encoding: p.Encoding,
	}
}

func (s *server) fileRoutes() {
	const tag = "Files"
	export := register(s, route{
		Pattern:     "GET /export",
		ID:          "export",
		Tag:         tag,
		Summary:     "Download items as a file",
		Description: "It takes the filters of a list, and is always in order of id.",
		Status:      http.StatusOK,
	}, s.export)
	for _, format := range models.Formats() {
		describeAnswer[string](s, export, http.StatusOK, files.MediaType(format))
	}
	sendFiles(s, route{
		Pattern: "POST /files/plan",
		ID:      "plan-files",
		Tag:     tag,
		Summary: "See what files would change",
		Description: "Saves nothing. Faults in the files are among the checks, each with its place, " +
			"and the status is still 200.",
		Repeatable: true,
	}, s.Registry.PlanFiles)
	sendFiles(s, route{
		Pattern: "POST /files/apply",
		ID:      "apply-files",
		Guarded: true,
		Tag:     tag,
		Summary: "Open a change from files",
		Description: "Answers with the change in review, which is the earlier one if the same files were applied " +
			"before, or with null if they make no difference. " +
			"In a refusal, each error's path is its place in the files.",
		Needs: auth.Propose,
	}, s.Registry.ImportFiles)
}

func (s *server) export(x *exchange, p *exportParams) (*none, error) {
	options := models.ExportOptions{Format: p.Format, Revision: p.Revision, Sheet: p.Sheet, Template: p.Template}
	name, err := s.Browse.ExportList(x.Context(), x.actor, options, p.query(p.Kind), &x.answer)
	if err != nil {
		return nil, err
	}
	mediaType, disposition := files.DownloadHeaders(name)
	x.SetHeader(echo.HeaderContentType, mediaType)
	x.SetHeader(echo.HeaderContentDisposition, disposition)
	return nil, nil
}
