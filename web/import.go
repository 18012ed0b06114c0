package web

import (
	"errors"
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
		method: http.MethodPost, path: paths.Import, needs: auth.Read,
		takesFiles: true, maxBytes: files.MaxBytes + otherFieldsBytes,
	}, s.planImport)
	s.add(route{
		method: http.MethodPost, path: paths.OpenImport, needs: auth.Propose,
		takesFiles: true, maxBytes: files.MaxPackedBytes + otherFieldsBytes,
	}, s.openImport)
}

func (s *server) importPage(r *request) error {
	if err := s.Replica.Authorize(r.actor, auth.Read, auth.Anywhere); err != nil {
		return err
	}
	return r.render(imports.Page(s.importForm(r)))
}

func (s *server) importForm(r *request) *imports.Form {
	return &imports.Form{Teams: s.Accounts.ProposableTeams(r.actor), Options: models.ImportOptions{
		Scope: models.Scope{Team: r.FormValue("team"), Tag: r.FormValue("tag")},
		Prune: r.FormValue("prune") == "true", Overwrite: r.FormValue("overwrite") == "true", Encoding: r.FormValue("encoding"),
		Title: r.FormValue("title"), Description: r.prose("description"),
	}}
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
		return models.File{}, err
	}
	data, err := io.ReadAll(content)
	return models.File{Name: header.Filename, Data: data}, errors.Join(err, content.Close())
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
	form := s.importForm(r)
	plan, err := s.Registry.PlanFiles(r.ctx, r.actor, inputs, form.Options)
	if err != nil {
		refused = err
	} else {
		form.Plan = plan
		for _, file := range inputs {
			form.Names = append(form.Names, file.Name)
		}
		if !plan.Failed() && len(plan.Edits) > 0 && r.frame.CanPropose {
			form.Packed = files.Pack(inputs)
		}
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		if form.Plan == nil || !plan.Failed() { // or else its checks say the same, with their places
			form.Refusal = refusal
		}
		return imports.Page(form)
	})
}
