package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// demands are what some edits ask of routers. Whether routers can meet them changes from
// minute to minute, so only this much is kept in a verdict.
type demands struct {
	// files, extensions and sourceTypes have the first item that starts to need each.
	files, extensions, sourceTypes []demand
	// deleted has each deleted feature, and the feature of each deleted registration.
	deleted []deletion
}

type demand struct {
	ref  models.Ref
	name string
}

type deletion struct {
	ref       models.Ref
	featureID int64
}

func (d deletion) feature() models.Ref { return models.Ref{Kind: models.Feature, ID: d.featureID} }

// noteDeletion notes the feature whose readers would miss an item, if there is one.
func (d *demands) noteDeletion(published *catalog.Catalog, ref models.Ref) {
	chain, _ := published.ChainOf(ref)
	if ref.Kind != models.Datasource && chain.Feature != nil {
		d.deleted = append(d.deleted, deletion{ref: ref, featureID: chain.Feature.ID})
	}
}

func demandsOf(before, after *catalog.Catalog, edits []models.Edit) demands {
	var d demands
	seen := map[string]bool{}
	add := func(list *[]demand, ref models.Ref, name string) {
		if name != "" && !seen[name] {
			seen[name] = true
			*list = append(*list, demand{ref: ref, name: name})
		}
	}
	files := clientFiles{}
	for _, edit := range edits {
		if edit.After == nil {
			d.noteDeletion(before, edit.Ref())
			continue
		}
		if edit.Kind != models.Registration {
			oldSource, newSource := sourceOf(before, edit.Before), sourceOf(after, edit.After)
			if file := files.of(newSource); file != files.of(oldSource) {
				add(&d.files, edit.Ref(), file)
			}
			newType := newSource.SourceType()
			if newType != nil && newType.UnknownToJava && newType != oldSource.SourceType() {
				add(&d.sourceTypes, edit.Ref(), newType.Code)
			}
		}
		for _, key := range edit.After.Extensions() {
			if !slices.Contains(edit.Before.Extensions(), key) {
				add(&d.extensions, edit.Ref(), key)
			}
		}
	}
	return d
}

// clientFiles remembers which file a router needs for each source, since thousands of features may share one.
type clientFiles map[*models.Item]string

func (files clientFiles) of(source *models.Item) string {
	if _, known := files[source]; !known && source.SourceType() != nil {
		files[source] = source.SourceType().RouterFile(source.Config())
	}
	return files[source]
}

// sourceOf returns a feature's data source, or a data source itself.
func sourceOf(in *catalog.Catalog, item *models.Item) *models.Item {
	if item != nil && item.Kind != models.Datasource {
		return in.Parent(item)
	}
	return item
}

// checkDemands only warns: a file may be about to be deployed, and a caller about to be retired.
func (c *call) checkDemands(d demands) ([]models.Problem, error) {
	stillRead, err := c.checkDeletions(d.deleted)
	if err != nil {
		return nil, err
	}
	if len(d.files)+len(d.extensions)+len(d.sourceTypes) == 0 {
		return stillRead, nil
	}
	check := fleetCheck{routers: c.r.fleet.RoutersInContact(c.Now), hasSQLRouters: c.r.fleet.HasSQLRouters()}
	for _, file := range d.files {
		check.hasFile(file)
	}
	for _, key := range d.extensions {
		check.understands(key, key.ref.Kind.Spec().Config+"."+key.name,
			models.Say("it relies on %s, which routers and apps that read the tables with SQL ignore", key.name))
	}
	for _, code := range d.sourceTypes {
		check.understands(code, cmp.Or(code.ref.Kind.Spec().ParentColumn, models.ColSourceType), models.Say(
			"the source type %s is unknown to the Java router; only featreg's router can read it", code.name))
	}
	return append(stillRead, check.report.Problems...), nil
}

// fleetCheck collects a warning for each demand that some router cannot meet.
type fleetCheck struct {
	routers       []*models.RouterStatus
	hasSQLRouters bool
	report        models.Report
}

func (check *fleetCheck) hasFile(file demand) {
	lacking := nameRouters(check.routers, func(router *models.RouterStatus) bool {
		return router.ClientFiles != nil && !slices.Contains(router.ClientFiles, file.name)
	})
	if lacking.IsZero() {
		return
	}
	field := cmp.Or(file.ref.Kind.Spec().ParentColumn, models.ColSourceConfig+"."+models.KeyClientID)
	check.report.Ref = file.ref
	check.report.Warn(models.CodeNoClientFile, field, models.Say(
		"it needs the client file %s, which is missing on the router %s; deploy it before publishing",
		file.name, lacking))
}

// understands falls back on the warning about routers that read the tables, since those report nothing.
func (check *fleetCheck) understands(need demand, field string, aboutSQLRouters models.Message) {
	old := nameRouters(check.routers, func(router *models.RouterStatus) bool {
		return !slices.Contains(router.Understands, need.name)
	})
	check.report.Ref = need.ref
	switch {
	case !old.IsZero():
		why := models.Say("it relies on %s, which the router %s does not understand", need.name, old)
		check.report.Warn(models.CodeNotUnderstood, field, why)
	case check.hasSQLRouters:
		check.report.Warn(models.CodeNotUnderstood, field, aboutSQLRouters)
	}
}

// StillRead returns the warnings that deleting some items would give, because routers read them.
func (r *Registry) StillRead(ctx context.Context, actor state.Actor, items []*models.Item) ([]models.Problem, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	var d demands
	for _, item := range items {
		d.noteDeletion(c.Catalog, item.Ref())
	}
	return c.checkDeletions(d.deleted)
}

// checkDeletions warns of each deleted item that was read lately. A registration goes by its own reads,
// and by those of its feature that came through no registration, since they may have been for this one.
func (c *call) checkDeletions(deleted []deletion) ([]models.Problem, error) {
	var featureIDs []int64
	var askedFor []models.Ref
	for _, d := range deleted {
		if d.ref.Kind == models.Feature {
			featureIDs = append(featureIDs, d.featureID)
		} else {
			askedFor = append(askedFor, d.ref, d.feature())
		}
	}
	lastReads, err := c.r.health.LastReads(c.Call, featureIDs)
	if err != nil {
		return nil, fmt.Errorf("find when the deleted features were last read: %w", err)
	}
	lastAsked, err := c.r.health.LastDirectReads(c.Call, askedFor)
	if err != nil {
		return nil, err
	}
	firstDay := models.DayOf(c.Now) - models.UsageDays
	var report models.Report
	for _, d := range deleted {
		report.Ref = d.ref
		own := lastAsked[d.ref]
		if d.ref.Kind == models.Feature {
			own = lastReads[d.featureID]
		}
		if own >= firstDay {
			report.Warn(models.CodeStillRead, "",
				models.Say("it is still being read, last on %s; its callers will get errors", own))
		} else if day := lastAsked[d.feature()]; d.ref.Kind != models.Feature && day >= firstDay {
			report.Warn(models.CodeStillRead, "", models.Say(
				"its feature is still being read, last on %s; make sure that no caller uses this registration", day))
		}
	}
	return report.Problems, nil
}

// nameRouters names the routers that match, or nothing.
func nameRouters(routers []*models.RouterStatus, match func(*models.RouterStatus) bool) models.Message {
	var names []string
	for _, router := range routers {
		if match(router) {
			names = append(names, router.Name)
		}
	}
	if len(names) == 0 {
		return models.Message{}
	}
	return firstOfMany(models.Verbatim(slices.Min(names)), len(names))
}
