package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

func (s *server) downloadRoutes() {
	s.get(paths.Export, s.export)
	for _, kind := range models.AllKinds() {
		s.get(paths.Download(kind), func(r *request) error { return s.downloadList(r, kind) })
	}
}

func (s *server) export(r *request) error {
	options := models.ExportOptions{
		Format:   models.Format(r.QueryParam("format")),
		Sheet:    r.QueryParam("sheet") == "true",
		Template: r.QueryParam("template") == "true",
	}
	return s.download(r, options, catalog.Query{})
}

func (s *server) downloadList(r *request, kind models.Kind) error {
	b, err := s.browse(r)
	if err != nil {
		return err
	}
	query, err := r.listQuery(b.Masked, kind)
	if err != nil {
		return err
	}
	options := models.ExportOptions{Format: models.Format(r.QueryParam("format")), Revision: b.Revision}
	return s.download(r, options, query)
}

func (s *server) download(r *request, options models.ExportOptions, query catalog.Query) error {
	name, err := s.Browse.ExportList(r.ctx, r.actor, options, query, &r.answer)
	if err != nil {
		return err
	}
	mediaType, disposition := files.DownloadHeaders(name)
	r.Response().Header().Set(echo.HeaderContentType, mediaType)
	r.Response().Header().Set(echo.HeaderContentDisposition, disposition)
	r.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	r.status = http.StatusOK
	return nil
}
