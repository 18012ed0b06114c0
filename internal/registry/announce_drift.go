package registry

import (
	"context"
	"slices"
	"strconv"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxNamedItems is how many of its items a notification lists.
const maxNamedItems = 10

// watch compares the tables with the catalog, and announces the drift that no replica
// has announced yet. A row that is edited again, or drifts anew after it was settled, counts as new.
func (w *driftWatcher) watch(ctx context.Context) error {
	if !slices.ContainsFunc(w.r.replica.View().Endpoints, func(e models.Endpoint) bool { return e.Hears(models.TopicDrift) }) {
		_, err := w.scan(ctx)
		return err
	}
	announced, err := registrystore.ReadAnnouncedDrift(w.r.replica.DB().WithContext(ctx))
	if err != nil {
		return err
	}
	scan, err := w.scan(ctx)
	if err != nil {
		return err
	}
	var fresh []models.Edit
	digests := make([]models.Digest, len(scan.edits))
	for i, edit := range scan.edits {
		digests[i] = models.DigestOf(edit.Kind, strconv.AppendInt(nil, edit.ID, 10)) + edit.After.Digest()
		if !announced.Digests[digests[i]] {
			fresh = append(fresh, edit)
		}
	}
	if len(fresh) == 0 && len(digests) == len(announced.Digests) {
		return nil
	}
	return w.r.write(ctx, state.System(), func(tx *txn) error {
		// If another replica has saved since this scan began, its scan may be the newer one.
		if current, err := registrystore.ReadAnnouncedDrift(tx.DB); err != nil || current.Stamp != announced.Stamp {
			return err
		}
		if err := registrystore.SaveAnnouncedDrift(tx.DB, digests); err != nil || len(fresh) == 0 {
			return err
		}
		n := models.Notification{Topic: models.TopicDrift, Tally: models.TallyOf(fresh), Path: paths.Drift}
		n.Teams, _ = teamsOf(fresh)
		n.Detail = models.Say("Rows were edited with SQL, outside featreg.").Phrase()
		for _, edit := range fresh[:min(len(fresh), maxNamedItems)] {
			n.Items = append(n.Items, edit.Ref())
		}
		return notify.Enqueue(tx.Call, n)
	})
}
