package browse_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestADownloadOfTheAuditLogHoldsNoMemoryThatOtherWorkWaitsFor(t *testing.T) {
	t.Parallel()
	const smallShare = 16 << 20
	s := site.New(t)
	memory := budget.New(1 << 30)
	download := memory.Request(s.Admin.Name)
	defer download.Release()
	assert.NoError(t, s.ExportAudit(budget.With(t.Context(), &download), s.Admin, browse.AuditFilter{}, io.Discard))

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	other := memory.Request(s.Admin.Name)
	assert.NoError(t, other.Reserve(ctx, smallShare))
}
