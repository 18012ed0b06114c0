package registry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/registry/registrystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxMapFuncChars is what MySQL 5.7 can index.
const maxMapFuncChars = 180

// MapFuncs lists, by name, the map_func names that are in use or that an admin has listed.
func (r *Registry) MapFuncs(ctx context.Context, actor state.Actor) ([]models.MapFunc, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	listed, err := registrystore.MapFuncs(c.DB)
	if err != nil {
		return nil, err
	}
	uses := c.Catalog.Facets(models.Registration).MapFuncs
	names := slices.AppendSeq(slices.Collect(maps.Keys(uses)), maps.Keys(listed))
	slices.Sort(names)
	all := []models.MapFunc{}
	for _, name := range slices.Compact(names) {
		entry, isListed := listed[name]
		all = append(all, models.MapFunc{
			Name: name, Description: entry.Description, Listed: isListed, Retired: entry.Retired, Uses: uses[name],
		})
	}
	return all, nil
}

// SaveMapFunc lists a map_func name, or sets its Description and Retired.
func (r *Registry) SaveMapFunc(ctx context.Context, actor state.Actor, entry models.MapFunc) error {
	return r.write(ctx, actor, func(tx *txn) error {
		name := strings.TrimSpace(entry.Name)
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return err
		}
		if err := models.CheckField("name", name, maxMapFuncChars); err != nil {
			return err
		}
		if err := models.CheckField("description", entry.Description, models.MaxDescriptionChars); err != nil {
			return err
		}
		if name == "" {
			return models.RefuseField("name", "%s is required", "name")
		}
		if err := tx.requireSeenMapFunc(name); err != nil {
			return err
		}
		listed, err := registrystore.MapFuncs(tx.DB)
		if err != nil {
			return err
		}
		before := models.MapFunc{Description: listed[name].Description, Retired: listed[name].Retired}
		after := models.MapFunc{Description: entry.Description, Retired: entry.Retired}
		record := registrystore.MapFunc{Name: name, Description: entry.Description, Retired: entry.Retired}
		if err := registrystore.SaveMapFunc(tx.DB, record); err != nil {
			return err
		}
		return tx.Audit("map_func.saved", "map_func/"+name, auditlog.Changes(before, after))
	})
}

func (tx *txn) requireSeenMapFunc(name string) error {
	listed, err := registrystore.MapFuncs(tx.DB)
	if err != nil {
		return err
	}
	entry, isListed := listed[name]
	if isListed && tx.Actor.Seen() == models.SeenNothing {
		return models.Refuse(models.Conflicting, "there is a map_func %q already", name)
	}
	current := models.MapFunc{Name: name, Description: entry.Description, Retired: entry.Retired, Listed: isListed}
	return tx.Actor.RequireSeen(models.Say("the map_func %q", name), models.SeenOfMapFunc(current))
}

// checkMapFuncs warns of registrations that take up a name that is new, and so perhaps a typo, or retired.
func (c *call) checkMapFuncs(edits []models.Edit) ([]models.Problem, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	listed, err := registrystore.MapFuncs(c.DB)
	if err != nil {
		return nil, err
	}
	var report models.Report
	seen := map[string]bool{} // one warning for a name is enough, even in an import of thousands
	for _, edit := range edits {
		name := edit.After.Text(models.ColMapFunc)
		if seen[name] {
			continue
		}
		seen[name] = true
		report.Ref = edit.Ref()
		entry, isListed := listed[name]
		switch {
		case entry.Retired:
			report.Warn(models.CodeUnlistedMapFunc, models.ColMapFunc, models.Say("the map_func %q is retired", name))
		case !isListed && !c.Catalog.UsesMapFunc(name):
			report.Warn(models.CodeUnlistedMapFunc, models.ColMapFunc,
				models.Say("no registration uses the map_func %q yet; make sure that the calling app knows it", name))
		}
	}
	return report.Problems, nil
}

// takesUpMapFunc reports whether an edit gives a registration a map_func that it did not have.
func takesUpMapFunc(edit models.Edit) bool {
	if edit.Kind != models.Registration || edit.After == nil {
		return false
	}
	name := edit.After.Text(models.ColMapFunc)
	return name != "" && (edit.Before == nil || edit.Before.Text(models.ColMapFunc) != name)
}
