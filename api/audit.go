package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

// AuditFilter picks entries of the audit log.
type AuditFilter struct {
	Actor   string    `query:"actor"`
	Action  string    `query:"action" doc:"One action, such as change.approved, or a group, such as change."`
	Subject string    `query:"subject" doc:"Such as change/12 or user/owner."`
	Since   time.Time `query:"since"`
	Until   time.Time `query:"until" doc:"Entries at this time are left out."`
}

type auditParams struct {
	AuditFilter
	Paging
}

func (s *server) auditRoutes() {
	const tag, mimeCSV = "Audit", "text/csv"
	get(s, route{Pattern: "GET /audit", ID: "list-audit", Tag: tag, Summary: "List what people did, newest first"},
		func(ctx context.Context, actor registry.Actor, p *auditParams) (models.Page[models.AuditEntry], error) {
			return s.reg.Audit(ctx, actor, registry.AuditFilter(p.AuditFilter), p.window())
		})
	export := raw(s, route{Pattern: "GET /audit.csv", ID: "export-audit", Tag: tag, Summary: "Download the audit log"},
		func(c echo.Context, actor registry.Actor, filter *AuditFilter) error {
			response := c.Response()
			response.Header().Set(echo.HeaderContentType, mimeCSV+"; charset=utf-8")
			response.Header().Set(echo.HeaderContentDisposition, `attachment; filename="audit.csv"`)
			err := s.reg.ExportAudit(c.Request().Context(), actor, registry.AuditFilter(*filter), response)
			if err != nil && response.Committed {
				s.refuse(c, err)
				panic(http.ErrAbortHandler) // so that half a log does not pass for all of it
			}
			return err
		})
	describeAnswer[string](s, export, http.StatusOK, mimeCSV)
}
