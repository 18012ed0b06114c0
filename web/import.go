package web

import (
	"fmt"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/imports"
)

func (s *server) importRoutes() {
	s.get(paths.Import, s.importPage)
	const otherFieldsBytes = 1 << 20
	s.add(route{
		method:     http.MethodPost,
		path:       paths.Import,
		needs:      auth.Read,
		takesFiles: true,
		maxBytes:   files.MaxBytes + otherFieldsBytes,
	}, s.planImport)
	s.add(route{
		method:     http.MethodPost,
		path:       paths.OpenImport,
		needs:      auth.Propose,
		takesFiles: true,
		maxBytes:   files.MaxPackedBytes + otherFieldsBytes,
	}, s.openImport)
}

func (s *server) importPage(r *request) error {
	if err := s.Replica.Authorize(r.actor, auth.Read, auth.Anywhere); err != nil {
		return err
	}
	return r.render(imports.Page(s.importForm(r)))
}

func (s *server) importForm(r *request) *imports.Form {
	options := models.ImportOptions{
		Scope:       models.Scope{Team: r.FormValue("team"), Tag: r.FormValue("tag")},
		Prune:       r.ticked("prune"),
		Overwrite:   r.ticked("overwrite"),
		Encoding:    r.FormValue("encoding"),
		Title:       r.FormValue("title"),
		Description: r.prose("description"),
	}
	return &imports.Form{Teams: s.Accounts.ProposableTeams(r.actor), Options: options}
}

func (s *server) planImport(r *request) error {
	var inputs []models.File
	if form := r.Request().MultipartForm; form != nil {
		for _, header := range form.File["file"] {
			file, err := readUpload(header)
			if err != nil {
				return err
			}
			inputs = append(inputs, file)
		}
	}
	return s.showPlan(r, inputs, nil)
}

func readUpload(header *multipart.FileHeader) (models.File, error) {
	content, err := header.Open()
	if err != nil {
		return models.File{}, fmt.Errorf("open the upload %q: %w", header.Filename, err)
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return models.File{}, fmt.Errorf("read the upload %q: %w", header.Filename, err)
	}
	return models.File{Name: header.Filename, Data: data}, nil
}

func (s *server) openImport(r *request) error {
	inputs, err := files.Unpack(r.FormValue(imports.PackedField))
	if err != nil {
		return err
	}
	imported, err := s.Registry.ImportFiles(r.ctx, r.actor, inputs, s.importForm(r).Options)
	if err == nil && imported.Change != nil {
		return r.done(paths.Change(imported.Change.ID), i18n.T(r.ctx, "The change is in review."))
	}
	r.showAt(paths.Import)
	return s.showPlan(r, inputs, err)
}

// showPlan shows what files would do now, under the reason why they were not applied, if there is one.
func (s *server) showPlan(r *request, inputs []models.File, refused error) error {
	page := s.importForm(r)
	withRefusal := func(refusal *models.Error) templ.Component {
		page.Refusal = refusal
		return imports.Page(page)
	}
	plan, err := s.Registry.PlanFiles(r.ctx, r.actor, inputs, page.Options)
	if err != nil {
		return r.refuse(err, withRefusal)
	}
	page.Plan = plan
	r.nameColumnsWith(plan.Edits)
	showMoved(r, plan.Tally)
	for _, file := range inputs {
		page.Names = append(page.Names, file.Name)
	}
	if plan.Failed() {
		// The plan's checks say what the refusal does, and also where.
		return r.renderOrRefuse(refused, func(*models.Error) templ.Component { return imports.Page(page) })
	}
	if len(plan.Edits) > 0 && r.frame.CanPropose {
		page.Packed = files.Pack(inputs)
	}
	return r.renderOrRefuse(refused, withRefusal)
}
