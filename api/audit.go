package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const mimeCSV = "text/csv"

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
	const tag = "Audit"
	get(s, route{
		Pattern: "GET /audit",
		ID:      "list-audit",
		Tag:     tag,
		Summary: "List what people did, newest first",
	}, func(ctx context.Context, actor state.Actor, p *auditParams) (models.Page[models.AuditEntry], error) {
		return s.Browse.Audit(ctx, actor, browse.AuditFilter(p.AuditFilter), p.window())
	})
	export := register(s, route{
		Pattern: "GET /audit.csv",
		ID:      "export-audit",
		Tag:     tag,
		Summary: "Download the audit log",
		Status:  http.StatusOK,
	}, s.exportAudit)
	describeAnswer[string](s, export, http.StatusOK, mimeCSV)
}

// exportAudit writes straight to the connection, because the log can be larger than any spool.
func (s *server) exportAudit(x *exchange, filter *AuditFilter) (*none, error) {
	x.SetHeader(echo.HeaderContentType, mimeCSV+"; charset=utf-8")
	x.SetHeader(echo.HeaderContentDisposition, `attachment; filename="audit.csv"`)
	response := x.echo.Response()
	err := s.Browse.ExportAudit(x.Context(), x.actor, browse.AuditFilter(*filter), stall.ResponseWriter(response))
	if err != nil && response.Committed {
		s.refuse(x.echo, err)       // only logs, by now
		panic(http.ErrAbortHandler) // so that half a log does not pass for all of it
	}
	return nil, err
}
