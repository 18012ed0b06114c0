package web

import (
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

const (
	// sourcesListed is as many data sources as a list to choose from can bear. More are searched.
	sourcesListed = 200
	offersShown   = 10
	alikesShown   = 4
)

// blank returns the form of a new item. When it is first opened, it starts from copied, which may be nil.
func (d *desk) blank(kind models.Kind, prefix string, copied *models.Item) *form.Item {
	f := form.New(d.Replica.Schema().Table(kind), prefix)
	if d.posted {
		return f
	}
	if copied != nil {
		f.Copy(copied)
	}
	teams := []string{f.Text(models.FieldTeam)}
	if parent := d.parameter("parent", kind.Spec().Parent); parent != nil {
		f.Set(kind.Spec().ParentColumn, ui.ID(parent.ID))
		teams = append(teams, parent.Meta.Team)
	}
	allowed := d.Accounts.ProposableTeams(d.r.actor)
	for _, team := range slices.Concat(teams, []string{models.DefaultTeam}, allowed) {
		if slices.Contains(allowed, team) {
			f.Set(models.FieldTeam, team)
			break
		}
	}
	f.Set(models.FieldOwner, d.r.actor.Name)
	return f
}

// editor reads what was posted into a form, and finds what its controls offer. source is
// the type of a source that the same page is adding, or nil.
func (d *desk) editor(f *form.Item, source *models.SourceType) (e editor.Editor, err error) {
	f.Read(d.r.Request().PostForm)
	e = editor.Editor{Item: f, Teams: d.Accounts.ProposableTeams(d.r.actor)}
	spec := f.Table.Kind.Spec()
	if spec.Parent != "" {
		e.Parent = d.picker(spec.Parent, f.Text(spec.ParentColumn))
	}
	switch f.Table.Kind {
	case models.Datasource:
		source = f.SourceType()
	case models.Feature:
		if source == nil {
			source = e.Parent.Chosen.SourceType()
		}
	case models.Registration:
		e.MapFuncs, err = d.Registry.MapFuncs(d.r.ctx, d.r.actor)
	}
	f.UseSource(source)
	if f.Original != nil && err == nil { // one may hand an item to a team that one is not in
		e.Teams, err = d.teamNames(d.r)
	}
	return e, err
}

func (d *desk) picker(kind models.Kind, typed string) editor.Picker {
	picker := editor.Picker{Complete: kind == models.Datasource && d.catalog.Len(kind) <= sourcesListed}
	if id, isID := models.ParseID(typed); isID {
		picker.Chosen = d.catalog.Item(models.Ref{Kind: kind, ID: id})
	}
	switch {
	case picker.Complete:
		picker.Offers = d.catalog.Find(catalog.Query{Kind: kind, Limit: sourcesListed}).Items()
	case picker.Chosen == nil:
		picker.Offers = d.catalog.Find(catalog.Query{Kind: kind, Text: models.Clip(typed, models.MaxQueryChars), Limit: offersShown}).Items()
	}
	return picker
}

// lookAlikes finds the published features that a new one may be a repeat of.
func (d *desk) lookAlikes(feature *form.Item) ([]models.LookAlike, error) {
	sourceID, _ := feature.ParentID()
	return d.Browse.LookAlikes(d.r.ctx, d.r.actor, models.Likeness{
		Name: feature.Text(models.FieldName), Description: feature.Text(models.FieldDescription),
		SourceID: sourceID, Field: feature.SettingText(models.KeyField),
	}, alikesShown)
}

// suggest words the title of a change that nobody has given one.
func suggest(words, subject string) string {
	if subject != "" {
		words += " (" + subject + ")"
	}
	return models.Clip(words, models.MaxTitleChars)
}
