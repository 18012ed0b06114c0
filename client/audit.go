package client

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/featreg/featreg/models"
)

// AuditFilter picks entries of the audit log. Zero fields do not filter.
type AuditFilter struct {
	Actor string
	// Action is one action, such as "change.approved", or a group, such as "change".
	Action       string
	Subject      string
	Since, Until time.Time // Until is excluded
}

func (f AuditFilter) params() params {
	return params{"actor": f.Actor, "action": f.Action, "subject": f.Subject, "since": f.Since, "until": f.Until}
}

// Audit yields what people did, newest first.
func (c *Client) Audit(ctx context.Context, filter AuditFilter) iter.Seq2[models.AuditEntry, error] {
	return all[models.AuditEntry](ctx, c, "/audit", filter.params())
}

// AuditPage returns one page of [Client.Audit].
func (c *Client) AuditPage(ctx context.Context, filter AuditFilter, w Window) (models.Page[models.AuditEntry], error) {
	return page[models.AuditEntry](ctx, c, "/audit", filter.params(), w)
}

// ExportAudit writes the entries that match as CSV.
func (c *Client) ExportAudit(ctx context.Context, filter AuditFilter, out io.Writer) error {
	response, err := c.open(ctx, request{path: "/audit.csv", query: filter.params().values()})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(out, response.Body)
	return err
}
