package registry

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// GatherEvidence reads the sample keys that an author tried while writing a change, now through the change itself,
// so that reviewers see the outcome. It does nothing if there are no keys, if live reads are off, or if the change
// alters no read. Any other reason why there is no evidence is an error, which leaves the change as it is.
func (r *Registry) GatherEvidence(ctx context.Context, actor state.Actor, id int64, keys models.SampleKeys) error {
	if !hasSampleKey(keys) {
		return nil
	}
	_, err := r.LiveRead(ctx, actor, models.LiveRead{LiveTarget: models.LiveTarget{Change: id}, Keys: keys})
	if models.CodeOf(err) == models.Conflicting { // live reads are off, or there is nothing to read
		return nil
	}
	return err
}

func hasSampleKey(keys models.SampleKeys) bool {
	hasList := len(keys.IDs) > 0 || len(keys.NIDs) > 0 || len(keys.Buckets) > 0
	return hasList || keys.UID != "" || keys.DID != "" || keys.UniqueID != ""
}
