package replay

import (
	"context"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/replay/replaystore"
)

// awaitedItems settles the open subjects that a router could replay now, if only their store's team had approved.
// So a team is asked, and a change is held for it, only where there is traffic to replay.
func (p *progress) awaitedItems(m *matcher) replaystore.Items {
	awaited := replaystore.Items{}
	for _, s := range p.plan.subjects {
		if p.isOpen(s) && p.awaitedBy(s) != nil && m.taskFor(s) != nil {
			item, _ := p.itemOf(s)
			awaited[s.ref] = p.giveUp(s, item, gapAwaited)
		}
	}
	return awaited
}

// saveAwaited does nothing if the run has moved on.
func (s *Service) saveAwaited(ctx context.Context, run *replaystore.Run, awaited replaystore.Items) error {
	unchanged := replaystore.IfStamp(run.Stamp)
	return s.writeAside(ctx, func(tx *gorm.DB) error {
		updated, err := replaystore.UpdateRunIf(tx, unchanged, run)
		if err != nil || !updated {
			return err
		}
		return replaystore.SaveFindings(tx, run.ChangeID, awaited)
	})
}
