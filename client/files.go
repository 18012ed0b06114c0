package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"

	"github.com/featreg/featreg/models"
)

// Export returns published items as a file, with secrets masked.
func (c *Client) Export(ctx context.Context, options models.ExportOptions) (models.File, error) {
	return c.download(ctx, params{
		"format":   string(options.Format),
		"kind":     string(options.Kind),
		"team":     options.Team,
		"tag":      options.Tag,
		"q":        options.Query,
		"revision": options.Revision,
		"sheet":    options.Sheet,
		"template": options.Template,
	})
}

// ExportList is [Client.Export] for the items that a list's query finds.
func (c *Client) ExportList(ctx context.Context, query ItemQuery, format models.Format) (models.File, error) {
	return c.download(ctx, query.exportParams(format))
}

// ExportSheet is [Client.ExportList] with one row a feature, and its registration beside it.
func (c *Client) ExportSheet(ctx context.Context, query ItemQuery, format models.Format) (models.File, error) {
	filter := query.exportParams(format)
	filter["sheet"] = true
	return c.download(ctx, filter)
}

func (q ItemQuery) exportParams(format models.Format) params {
	filter := q.params()
	filter["kind"] = string(q.Kind)
	filter["format"] = string(format)
	return filter
}

func (c *Client) download(ctx context.Context, query params) (file models.File, err error) {
	r := request{path: "/export", query: query.values()}
	err = c.exchange(ctx, r, func(response *http.Response) (err error) {
		defer response.Body.Close()
		_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		file.Name = disposition["filename"]
		file.Data, err = io.ReadAll(response.Body)
		return err
	})
	if err != nil {
		return models.File{}, err
	}
	if file.Name == "" { // such as a proxy's sign-in page
		return models.File{}, errors.New(c.base + "/export does not answer as featreg does")
	}
	return file, nil
}

// PlanFiles works out what files would do, and saves nothing. Faults in the files are
// among the plan's checks, and not an error: see [models.FilePlan.Failed].
func (c *Client) PlanFiles(
	ctx context.Context, files []models.File, options models.ImportOptions,
) (*models.FilePlan, error) {
	return call[*models.FilePlan](ctx, c, uploadRequest("/files/plan", files, options))
}

// ApplyFiles opens the change that files ask for, or returns the one that they opened before.
func (c *Client) ApplyFiles(
	ctx context.Context, files []models.File, options models.ImportOptions,
) (*models.Imported, error) {
	return call[*models.Imported](ctx, c, uploadRequest("/files/apply", files, options))
}

func uploadRequest(path string, files []models.File, options models.ImportOptions) request {
	// The same files make the same body, so that an Idempotency-Key can be used again.
	hash := sha256.New()
	for _, file := range files {
		hash.Write(file.Data)
	}
	var body bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&body)
	_ = form.SetBoundary(hex.EncodeToString(hash.Sum(nil)))
	add := func(disposition map[string]string, data []byte) {
		header := textproto.MIMEHeader{"Content-Disposition": {mime.FormatMediaType("form-data", disposition)}}
		part, _ := form.CreatePart(header)
		_, _ = part.Write(data)
	}
	add(map[string]string{"name": "title"}, []byte(options.Title))
	add(map[string]string{"name": "description"}, []byte(options.Description))
	for _, file := range files {
		add(map[string]string{"name": "file", "filename": file.Name}, file.Data)
	}
	_ = form.Close()
	query := params{
		"prune":     options.Prune,
		"team":      options.Team,
		"tag":       options.Tag,
		"overwrite": options.Overwrite,
		"encoding":  options.Encoding,
	}
	return request{
		method:  http.MethodPost,
		path:    path,
		query:   query.values(),
		header:  http.Header{"Content-Type": {form.FormDataContentType()}},
		content: body.Bytes(),
	}
}
