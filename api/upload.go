package api

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// sendFiles is [send] for a route whose body is an upload.
func sendFiles[Answer any](
	s *server, r route, run func(context.Context, state.Actor, []models.File, models.ImportOptions) (Answer, error),
) {
	r.MaxBody = maxUpload
	r.Body = uploadBody
	operation := answerJSON(s, r, func(x *exchange, params *importParams) (answer Answer, err error) {
		received := upload{options: params.options()}
		if err := received.read(x.Header(echo.HeaderContentType), &x.body); err != nil {
			return answer, err
		}
		return run(x.Context(), x.actor, received.files, received.options)
	})
	operation.RequestBody = &huma.RequestBody{
		Required: true,
		Content:  map[string]*huma.MediaType{echo.MIMEMultipartForm: {Schema: uploadSchema()}},
	}
}

func uploadSchema() *huma.Schema {
	return &huma.Schema{
		Type:     huma.TypeObject,
		Required: []string{"file"},
		Properties: map[string]*huma.Schema{
			"file": {
				Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString, Format: "binary"},
				Description: "Each file's name must end in .yaml, .yml, .json, .csv, .tsv or .xlsx.",
			},
			"title":       {Type: huma.TypeString, Description: "Of the change. The default names the first file."},
			"description": {Type: huma.TypeString, Description: "Of the change."},
		},
	}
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
		if err == io.EOF { // not errors.Is: a body that is cut short gives a wrapped EOF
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
