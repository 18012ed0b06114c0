package registry

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// This file says what a [models.Seen] stands for in each use case that leads to the tables.

// requireSeenChange refuses an actor who was shown another version of a change, or another canary or schedule.
func (c *call) requireSeenChange(change *store.Change) error {
	if c.Actor.Seen() == "" {
		return nil
	}
	return c.Actor.RequireSeen(models.Say("change %s", change.ID), c.seenOfChange(change))
}

func (c *call) seenOfChange(change *store.Change) models.Seen {
	var rollout *models.Rollout
	if ro := c.RolloutOf(change.ID); ro != nil {
		rollout = new(c.DescribeRollout(ro))
	}
	return models.SeenOfChange(change.Version, rollout)
}

// requireSeenConflicts refuses an actor who was shown other conflicts than a change has now.
func (c *call) requireSeenConflicts(change *store.Change, edits []models.Edit) error {
	if c.Actor.Seen() == "" {
		return nil
	}
	verdict, err := c.judge(change, edits)
	if err != nil {
		return err
	}
	return c.Actor.RequireSeen(models.Say("the list of conflicts"), models.SeenOfConflicts(verdict.conflicts))
}

// requireSeenPlan refuses an actor who was shown that operations would do something else than edits.
func (rs *resolver) requireSeenPlan(ops []models.Op, edits []models.Edit) error {
	if rs.Actor.Seen() == "" {
		return nil
	}
	return rs.Actor.RequireSeen(models.Say("the plan"), rs.seenOfPlan(ops, models.MaskEdits(edits)))
}

// seenOfPlan names the operations that change something, and the version of the item that each meets. It leaves
// out the ids that new items are given, since any other change may take the next free one.
func (rs *resolver) seenOfPlan(ops []models.Op, masked []models.Edit) models.Seen {
	hash := sha256.New()
	var line []byte
	for _, edit := range masked {
		op := ops[rs.positions[edit.Ref()]]
		line = fmt.Appendln(line[:0], op.Action, op.Kind, op.ID, rs.publishedUsedBy(edit.After))
		if edit.Before != nil {
			line = fmt.Appendln(line, edit.ID, edit.Before.Revision)
		}
		hasSecrets := edit.After.HasMask()
		for _, field := range op.Value {
			value := field.Value
			if hasSecrets && strings.Contains(string(edit.After.Field(field.Key)), models.Mask) {
				value = edit.After.Field(field.Key)
			}
			line = append(append(line, field.Key...), value...)
		}
		hash.Write(line)
	}
	return models.SeenOf(hash.Sum(nil))
}

// publishedUsedBy lists the published items that an item, which may be nil, reads through. An operation
// may give them by name, and a name can pass to another item.
func (rs *resolver) publishedUsedBy(item *models.Item) []int64 {
	if item == nil {
		return nil
	}
	if item.Kind == models.FeatureSet {
		return slices.DeleteFunc(slices.Clone(item.Members()), func(id int64) bool {
			return rs.Catalog.Item(models.Ref{Kind: models.Registration, ID: id}) == nil
		})
	}
	if parent, hasParent := item.Parent(rs.r.replica.Assumptions()); hasParent && rs.Catalog.Item(parent) != nil {
		return []int64{parent.ID}
	}
	return nil
}

// requireUnchanged refuses to revert an item that was published again after the actor looked.
// For a revert, what the actor has seen is simply the revision that was then the latest.
func (c *call) requireUnchanged(ref models.Ref) error {
	if c.Actor.Seen() == "" {
		return nil
	}
	revision, err := strconv.ParseInt(string(c.Actor.Seen()), 10, 64)
	if err != nil {
		return models.RefuseField("seen", "%s must be a whole number, not %q", "seen", c.Actor.Seen())
	}
	current := c.Catalog.Unmasked(ref)
	if current != nil && current.Revision <= revision {
		return nil
	}
	then, err := store.ItemAt(c.DB, ref, revision)
	if err != nil {
		return fmt.Errorf("read %s at revision %d: %w", ref.Message(), revision, err)
	}
	if c.r.replica.Schema().Table(ref.Kind).SameItem(then, current) {
		return nil
	}
	refusal := models.RefuseMoved(ref.Message())
	edit := models.Edit{Kind: ref.Kind, ID: ref.ID, Before: then}
	refusal.Conflicts = []models.Conflict{models.ConflictOf(edit, current, false)}
	return refusal
}
