package registry

import (
	"context"
	"fmt"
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

// watch compares the tables with the catalog, and announces the drift that no replica has announced yet.
func (w *driftWatcher) watch(ctx context.Context) error {
	hearsOfDrift := func(endpoint models.Endpoint) bool { return endpoint.Hears(models.TopicDrift) }
	if !slices.ContainsFunc(w.r.replica.View().Endpoints, hearsOfDrift) {
		_, err := w.scanAndNote(ctx)
		return err
	}
	announced, err := registrystore.ReadAnnouncedDrift(w.r.replica.DB().WithContext(ctx))
	if err != nil {
		return fmt.Errorf("read the announced drift: %w", err)
	}
	scan, err := w.scanAndNote(ctx)
	if err != nil {
		return err
	}
	var fresh []models.Edit
	digests := make([]models.Digest, len(scan.edits))
	for i, edit := range scan.edits {
		digests[i] = driftDigest(edit)
		if !announced.Digests[digests[i]] {
			fresh = append(fresh, edit)
		}
	}
	if len(fresh) == 0 && len(digests) == len(announced.Digests) {
		return nil
	}
	return w.r.write(ctx, state.System(), func(tx *txn) error {
		current, err := registrystore.ReadAnnouncedDrift(tx.DB)
		if err != nil {
			return fmt.Errorf("read the announced drift: %w", err)
		}
		if current.Stamp != announced.Stamp {
			return nil // another replica has saved since this scan began, and its scan may be the newer one
		}
		if err := registrystore.SaveAnnouncedDrift(tx.DB, digests); err != nil {
			return err
		}
		if len(fresh) == 0 {
			return nil
		}
		return notify.Enqueue(tx.Call, driftNotification(fresh))
	})
}

// scanAndNote also tells health, whose charts and alerts show when drift was found.
func (w *driftWatcher) scanAndNote(ctx context.Context) (*driftScan, error) {
	scan, err := w.scan(ctx)
	if err != nil {
		return nil, err
	}
	return scan, w.r.health.NoteDrift(ctx, scan.edits)
}

// driftDigest stands for an item together with the row that was found, so a row that is edited again is news again.
func driftDigest(drift models.Edit) models.Digest {
	return models.DigestOf(drift.Kind, strconv.AppendInt(nil, drift.ID, 10)) + drift.After.Digest()
}

func driftNotification(drifts []models.Edit) models.Notification {
	teams, _ := teamsOf(drifts)
	notification := models.Notification{
		Topic:  models.TopicDrift,
		Teams:  teams,
		Tally:  models.TallyOf(drifts),
		Detail: models.Say("Rows were edited with SQL, outside featreg.").Phrase(),
		Path:   paths.Drift,
	}
	for _, drift := range drifts[:min(len(drifts), maxNamedItems)] {
		notification.Items = append(notification.Items, drift.Ref())
	}
	return notification
}
