package browse

import (
	"context"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
)

// Outcome returns the catalog as a change leaves it.
func (s *Service) Outcome(ctx context.Context, actor state.Actor, id int64) (*catalog.Masked, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	change, edits, err := c.LoadChange(id)
	if err != nil {
		return nil, err
	}
	_, after, err := c.BeforeAndAfter(change, edits)
	if err != nil {
		return nil, err
	}
	return after.Masked(), nil
}
