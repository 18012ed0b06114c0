package web

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

func (s *server) auditRoutes() {
	s.get(paths.Audit, s.forAdmins(auth.Everywhere, s.audit))
	s.get(paths.AuditExport, s.exportAudit)
}

func (r *request) auditFilter() (browse.AuditFilter, error) {
	since, err := r.midnight("from", 0)
	if err != nil {
		return browse.AuditFilter{}, err
	}
	until, err := r.midnight("to", 1)
	if err != nil {
		return browse.AuditFilter{}, err
	}
	return browse.AuditFilter{
		Actor:   asHandle(r.QueryParam("actor")),
		Action:  r.trimmedQuery("action"),
		Subject: r.trimmedQuery("subject"),
		Since:   since,
		Until:   until,
	}, nil
}

func (s *server) audit(r *request) error {
	entries, err := s.auditEntries(r)
	return r.renderOrRefuse(err, func(refusal *models.Error) templ.Component {
		return admin.AuditPage(entries, refusal)
	})
}

func (s *server) auditEntries(r *request) (models.Page[models.AuditEntry], error) {
	filter, err := r.auditFilter()
	if err != nil {
		return models.Page[models.AuditEntry]{}, err
	}
	return s.Browse.Audit(r.ctx, r.actor, filter, r.window())
}

func (s *server) exportAudit(r *request) error {
	filter, err := r.auditFilter()
	if err != nil {
		return err
	}
	header := r.Response().Header()
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, `attachment; filename="audit.csv"`)
	header.Set(echo.HeaderCacheControl, "no-store")
	err = s.Browse.ExportAudit(r.ctx, r.actor, filter, stall.ResponseWriter(r.Response()))
	if err != nil && r.Response().Committed {
		_ = s.fail(r, err)          // it is too late for an error page, so this only logs
		panic(http.ErrAbortHandler) // so that half a log does not pass for all of it
	}
	header.Del(echo.HeaderContentDisposition) // in time for an error page
	return err
}
