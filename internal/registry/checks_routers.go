package registry

import (
	"cmp"
	"context"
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

func appendDeletion(deleted []deletion, published *catalog.Catalog, ref models.Ref) []deletion {
	if chain, _ := published.ChainOf(ref); ref.Kind != models.Datasource && chain.Feature != nil {
		return append(deleted, deletion{ref, chain.Feature.ID})
	}
	return deleted
}

func demandsOf(before, after *catalog.Catalog, edits []models.Edit) (d demands) {
	seen := map[string]bool{}
	add := func(list *[]demand, ref models.Ref, name string) {
		if name != "" && !seen[name] {
			seen[name], *list = true, append(*list, demand{ref, name})
		}
	}
	files := map[*models.Item]string{} // by source, which thousands of features may share
	fileOf := func(in *catalog.Catalog, item *models.Item) string {
		item = sourceOf(in, item)
		if _, known := files[item]; !known && item.SourceType() != nil {
			files[item] = item.SourceType().RouterFile(item.Config())
		}
		return files[item]
	}
	for _, edit := range edits {
		if edit.After == nil {
			d.deleted = appendDeletion(d.deleted, before, edit.Ref())
			continue
		}
		if edit.Kind != models.Registration {
			if file := fileOf(after, edit.After); file != fileOf(before, edit.Before) {
				add(&d.files, edit.Ref(), file)
			}
			if is := sourceOf(after, edit.After).SourceType(); is != nil && is.UnknownToJava && is != sourceOf(before, edit.Before).SourceType() {
				add(&d.sourceTypes, edit.Ref(), is.Code)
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

// sourceOf returns a feature's data source, or a data source itself.
func sourceOf(in *catalog.Catalog, item *models.Item) *models.Item {
	if item != nil && item.Kind != models.Datasource {
		return in.Parent(item)
	}
	return item
}

// checkDemands only warns: a file may be about to be deployed, and a caller about to be retired.
func (c *call) checkDemands(d demands) ([]models.Problem, error) {
	var report models.Report
	err := c.checkDeletions(&report, d.deleted)
	if len(d.files)+len(d.extensions)+len(d.sourceTypes) == 0 {
		return report.Problems, err
	}
	routers := c.r.fleet.RoutersInContact(c.Now)
	for _, file := range d.files {
		report.Ref = file.ref
		lacking := those(routers, func(r *models.RouterStatus) bool {
			return r.ClientFiles != nil && !slices.Contains(r.ClientFiles, file.name)
		})
		if !lacking.IsZero() {
			report.Warn(models.CodeNoClientFile, cmp.Or(file.ref.Kind.Spec().ParentColumn, models.ColSourceConfig+"."+models.KeyClientID),
				models.Say("it needs the client file %s, which is missing on the router %s; deploy it before publishing", file.name, lacking))
		}
	}
	checkUnderstood := func(need demand, field string, bySQLRouters models.Message) {
		report.Ref = need.ref
		if old := those(routers, func(r *models.RouterStatus) bool { return !slices.Contains(r.Understands, need.name) }); !old.IsZero() {
			report.Warn(models.CodeNotUnderstood, field, models.Say("it relies on %s, which the router %s does not understand", need.name, old))
		} else if c.r.fleet.HasSQLRouters() {
			report.Warn(models.CodeNotUnderstood, field, bySQLRouters)
		}
	}
	for _, key := range d.extensions {
		checkUnderstood(key, key.ref.Kind.Spec().Config+"."+key.name,
			models.Say("it relies on %s, which routers and apps that read the tables with SQL ignore", key.name))
	}
	for _, code := range d.sourceTypes {
		checkUnderstood(code, cmp.Or(code.ref.Kind.Spec().ParentColumn, models.ColSourceType),
			models.Say("the source type %s is unknown to the Java router; only featreg's router can read it", code.name))
	}
	return report.Problems, err
}

// StillRead returns the warnings that deleting some items would give, because routers read them.
func (r *Registry) StillRead(ctx context.Context, actor state.Actor, items []*models.Item) ([]models.Problem, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	var d demands
	for _, item := range items {
		d.deleted = appendDeletion(d.deleted, c.Catalog, item.Ref())
	}
	return c.checkDemands(d)
}

func (c *call) checkDeletions(report *models.Report, deleted []deletion) error {
	ids := make([]int64, len(deleted))
	for i := range deleted {
		ids[i] = deleted[i].featureID
	}
	last, err := c.r.health.LastReads(c.Call, ids)
	for _, d := range deleted {
		day := last[d.featureID]
		switch report.Ref = d.ref; {
		case day < models.DayOf(c.Now)-models.UsageDays:
		case d.ref.Kind == models.Feature:
			report.Warn(models.CodeStillRead, "", models.Say("it is still being read, last on %s; its callers will get errors", day))
		default:
			report.Warn(models.CodeStillRead, "", models.Say("its feature is still being read, last on %s; make sure that no caller uses this registration", day))
		}
	}
	return err
}

// those names the routers that match, or nothing.
func those(routers []*models.RouterStatus, match func(*models.RouterStatus) bool) models.Message {
	var names []string
	for _, router := range routers {
		if match(router) {
			names = append(names, router.Name)
		}
	}
	switch len(names) {
	case 0:
		return models.Message{}
	case 1:
		return models.Verbatim(names[0])
	}
	return models.Say("%s (and %s more)", slices.Min(names), len(names)-1)
}
