package browse

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// timelineEvents is how many events a change's page shows at a time.
const timelineEvents = 100

// Conversation returns a page of what has happened to a change, oldest first.
func (s *Service) Conversation(
	ctx context.Context, actor state.Actor, id int64, w state.Window,
) (models.Page[models.ChangeEvent], error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Page[models.ChangeEvent]{}, err
	}
	if _, err := c.FindChange(id); err != nil {
		return models.Page[models.ChangeEvent]{}, err
	}
	return store.Events(c.DB, id, w)
}

// Timeline returns the end of a change's conversation or, unless before is 0, the part that leads up to that event.
func (s *Service) Timeline(ctx context.Context, actor state.Actor, id, before int64) (models.Timeline, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.Timeline{}, err
	}
	change, err := c.FindChange(id)
	if err != nil {
		return models.Timeline{}, err
	}
	events, earlier, err := store.EventsBefore(c.DB, id, before, timelineEvents)
	if err != nil {
		return models.Timeline{}, fmt.Errorf("read the conversation of change %d: %w", id, err)
	}
	remarks, err := store.CountRemarks(c.DB, id)
	if err != nil {
		return models.Timeline{}, fmt.Errorf("count the comments on change %d: %w", id, err)
	}
	seen, err := store.LastVersionSeen(c.DB, change, actor.Name)
	if err != nil {
		return models.Timeline{}, fmt.Errorf("find the last review of change %d: %w", id, err)
	}
	timeline := models.Timeline{Events: events, Earlier: int(earlier), Remarks: int(remarks)}
	if seen < change.Version {
		timeline.UnseenSince = seen
	}
	return timeline, nil
}
