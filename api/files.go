package api

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxUpload leaves room for the headers of each file's part.
const maxUpload = files.MaxBytes + files.MaxFiles<<10

type exportParams struct {
	Format   models.Format `query:"format" enum:"yaml,json,csv,xlsx" doc:"The default is yaml, or xlsx for a sheet or a template."`
	Kind     models.Kind   `query:"kind" enum:"datasource,feature,registration" doc:"Only items of this kind."`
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
	return models.ImportOptions{Scope: models.Scope{Team: p.Team, Tag: p.Tag}, Prune: p.Prune, Overwrite: p.Overwrite, Encoding: p.Encoding}
}

func (s *server) fileRoutes() {
	const tag = "Files"
	export := register(s, route{
		Pattern: "GET /export", ID: "export", Tag: tag, Summary: "Download items as a file", Status: http.StatusOK,
		Description: "It takes the filters of a list, and is always in order of id.",
	}, s.export)
	for _, format := range models.Formats() {
		describeAnswer[string](s, export, http.StatusOK, files.MediaType(format))
	}
	receive(s, route{
		Pattern: "POST /files/plan", ID: "plan-files", Tag: tag, Summary: "See what files would change", Repeatable: true,
		Description: "Saves nothing. Faults in the files are among the checks, each with its place, and the status is still 200.",
	}, s.Registry.PlanFiles)
	receive(s, route{
		Pattern: "POST /files/apply", ID: "apply-files", Tag: tag, Summary: "Open a change from files",
		Needs: auth.Propose,
		Description: "Answers with the change in review, which is the earlier one if the same files were applied before, " +
			"or with null if they make no difference. In a refusal, each error's path is its place in the files.",
	}, s.Registry.ImportFiles)
}

func (s *server) export(x *exchange, p *exportParams) (*none, error) {
	options := models.ExportOptions{Format: p.Format, Revision: p.Revision, Sheet: p.Sheet, Template: p.Template}
	name, err := s.Browse.ExportList(x.ctx, x.actor, options, p.query(p.Kind), &x.answer)
	if err != nil {
		return nil, err
	}
	mediaType, disposition := files.DownloadHeaders(name)
	x.SetHeader(echo.HeaderContentType, mediaType)
	x.SetHeader(echo.HeaderContentDisposition, disposition)
	return nil, nil
}

// receive adds a route whose body is an upload.
func receive[Answer any](
	s *server, r route, run func(context.Context, state.Actor, []models.File, models.ImportOptions) (Answer, error),
) {
	r.MaxBody = maxUpload
	r.Body = uploadBody
	operation := answerJSON(s, r, func(x *exchange, params *importParams) (answer Answer, err error) {
		received := upload{options: params.options()}
		if err := received.read(x.Header(echo.HeaderContentType), &x.body); err != nil {
			return answer, err
		}
		return run(x.ctx, x.actor, received.files, received.options)
	})
	operation.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{echo.MIMEMultipartForm: {Schema: &huma.Schema{
		Type: huma.TypeObject, Required: []string{"file"}, Properties: map[string]*huma.Schema{
			"file": {
				Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString, Format: "binary"},
				Description: "Each file's name must end in .yaml, .yml, .json, .csv, .tsv or .xlsx.",
			},
			"title":       {Type: huma.TypeString, Description: "Of the change. The default names the first file."},
			"description": {Type: huma.TypeString, Description: "Of the change."},
		},
	}}}}
}

// upload is some files, and how to import them.
type upload struct {
	files   []models.File
	options models.ImportOptions
}

// read walks the parts itself, because ParseMultipartForm stops at 1,000 of them
// and drops the folders from their names.
func (u *upload) read(contentType string, body *budget.Spool) error {
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") || parameters["boundary"] == "" {
		return models.RefuseField(wholeBody, "send the files as multipart/form-data, as in curl -F file=@features.csv")
	}
	content, err := body.Reader()
	if err != nil {
		return err
	}
	parts := multipart.NewReader(content, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a body that is cut short gives a wrapped EOF
			return nil
		}
		if err != nil {
			return errBodyBroke()
		}
		if err := u.add(part); err != nil {
			return err
		}
	}
}

func (u *upload) add(part *multipart.Part) error {
	data, err := io.ReadAll(part)
	if err != nil {
		return errBodyBroke()
	}
	switch name := part.FormName(); name {
	case "file":
		_, disposition, _ := mime.ParseMediaType(part.Header.Get(echo.HeaderContentDisposition))
		u.files = append(u.files, models.File{Name: disposition["filename"], Data: data})
	case "title":
		u.options.Title = string(data)
	case "description":
		u.options.Description = string(data)
	default:
		name = models.Clip(name, maxPathChars)
		return models.RefuseField(name, "there is no field %q; the fields are %s", name, "file, title, description")
	}
	return files.CheckSize(len(u.files), 0)
}
