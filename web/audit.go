package web

import (
	"net/http"
	"strings"
	"time"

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
		Actor: asHandle(r.QueryParam("actor")), Action: strings.TrimSpace(r.QueryParam("action")),
		Subject: strings.TrimSpace(r.QueryParam("subject")), Since: since, Until: until,
	}, nil
}

// midnight returns the start of the day in a parameter, or of some days after it. It is zero if there is none.
func (r *request) midnight(name string, daysLater int) (time.Time, error) {
	text := r.QueryParam(name)
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.ParseInLocation(time.DateOnly, text, r.frame.Now.Location())
	if err != nil {
		return time.Time{}, models.RefuseField(name, "%q is not a date such as 2026-01-31", text)
	}
	return day.AddDate(0, 0, daysLater), nil
}

func (s *server) audit(r *request) error {
	var entries models.Page[models.AuditEntry]
	filter, err := r.auditFilter()
	if err == nil {
		entries, err = s.Browse.Audit(r.ctx, r.actor, filter, r.window())
	}
	return r.renderOrRefuse(err, func(refusal *models.Error) templ.Component { return admin.AuditPage(entries, refusal) })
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
		_ = s.fail(r, err)          // only logs, by now
		panic(http.ErrAbortHandler) // so that half a log does not pass for all of it
	}
	header.Del(echo.HeaderContentDisposition) // in time for an error page
	return err
}
