package browse

import (
	"cmp"
	"context"
	"strconv"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Impact lists the features and registrations that a change affects, each with the read
// of a sample key before and after. Empty parts of the sample are made up. The window's
// cursor is the number of items to skip.
func (s *Service) Impact(
	ctx context.Context, actor state.Actor, id int64, sample models.KeyInput, w state.Window,
) (models.Impact, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Impact{}, err
	}
	if err := models.CheckField("key", sample.Key, models.MaxQueryChars); err != nil {
		return models.Impact{}, err
	}
	if err := models.CheckField("entity_type", sample.EntityType, models.MaxQueryChars); err != nil {
		return models.Impact{}, err
	}
	if err := models.CheckField("bucket", sample.Bucket, models.MaxQueryChars); err != nil {
		return models.Impact{}, err
	}
	offset, err := strconv.ParseUint(cmp.Or(w.Cursor, "0"), 10, 31)
	if err != nil {
		return models.Impact{}, store.ErrBadCursor()
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return models.Impact{}, err
	}
	before, after, err := c.BeforeAndAfter(change, edits)
	if err != nil {
		return models.Impact{}, err
	}
	room := c.RoomFor(len(edits))
	key := state.PartKey{Of: change.Fingerprint, Part: c.OutcomeKey(change)}
	reach, err := state.CachedWithRoom(s.reaches, key, room, func() (*catalog.Reach, error) {
		return catalog.ReachOf(before, after, edits), nil
	})
	if err != nil {
		return models.Impact{}, err
	}
	usual := models.SampleKey()
	sample = models.KeyInput{
		Key:        cmp.Or(sample.Key, usual.Key),
		EntityType: cmp.Or(sample.EntityType, usual.EntityType),
		Bucket:     cmp.Or(sample.Bucket, usual.Bucket),
	}
	impact := reach.Impact(before, after, sample, int(offset), w.Size())
	if end := int(offset) + len(impact.Items); end < impact.Total {
		impact.Next = strconv.Itoa(end)
	}
	return impact, nil
}

func weighReach(reach *catalog.Reach) cache.Weight { return cache.Weight{Own: reach.Bytes()} }
