package browse

import (
	"context"
	"io"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// auditPageBytes is about how much memory an export takes, since it reads one page of entries at a time.
const auditPageBytes = 1 << 20

// AuditFilter picks entries of the audit log.
type AuditFilter = store.AuditFilter

// Audit lists what people did, newest first. It holds their addresses, so only admins read it.
func (s *Service) Audit(
	ctx context.Context, actor state.Actor, filter AuditFilter, w state.Window,
) (models.Page[models.AuditEntry], error) {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return models.Page[models.AuditEntry]{}, err
	}
	return store.Audit(c.DB, filter, w)
}

// ExportAudit writes all the entries that match as CSV, newest first. If it refuses, it writes nothing.
func (s *Service) ExportAudit(ctx context.Context, actor state.Actor, filter AuditFilter, out io.Writer) error {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return err
	}
	if err := budget.ReserveBuffer(ctx, auditPageBytes); err != nil {
		return err
	}
	return files.WriteAudit(out, store.AllAudit(c.DB, filter))
}
