package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

func (s *server) downloadRoutes() {
	s.get(views.ExportURL, s.export)
	for _, kind := range models.Kinds() {
		s.get(views.DownloadURL(kind), func(r *request) error { return s.downloadList(r, kind) })
	}
}

func (s *server) export(r *request) error {
	return r.download(s.reg.Export(r.ctx, r.actor, models.ExportOptions{
		Format: models.Format(r.QueryParam("format")), Sheet: r.QueryParam("sheet") == "true", Template: r.QueryParam("template") == "true",
	}))
}

func (s *server) downloadList(r *request, kind models.Kind) error {
	sh, err := s.openShelf(r)
	if err != nil {
		return err
	}
	query, err := r.listQuery(kind)
	if err != nil {
		return err
	}
	options := models.ExportOptions{Format: models.Format(r.QueryParam("format")), Revision: sh.Revision}
	return r.download(s.reg.ExportList(r.ctx, r.actor, options, query))
}

func (r *request) download(file models.File, err error) error {
	if err != nil {
		return err
	}
	mediaType, disposition := files.DownloadHeaders(file)
	r.Response().Header().Set(echo.HeaderContentDisposition, disposition)
	r.Response().Header().Set(echo.HeaderCacheControl, "private, no-cache")
	return r.Blob(http.StatusOK, mediaType, file.Data)
}
