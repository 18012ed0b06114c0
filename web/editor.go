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
	// sourcesListed is the most data sources that a form lists. With more, the person searches for one.
	sourcesListed = 200
	offersShown   = 10
	alikesShown   = 4
)

// blank returns the form of a new item. When it is first opened, it starts from copied, which may be nil.
func (p *proposalForm) blank(kind models.Kind, prefix string, copied *models.Item) *form.Item {
	f := form.New(p.Replica.Schema().Table(kind), prefix)
	if p.r.isPost() {
		return f
	}
	if copied != nil {
		f.Copy(copied)
	}
	teams := []string{f.Text(models.FieldTeam)}
	if parent := p.parameter("parent", kind.Spec().Parent); parent != nil {
		f.Set(kind.Spec().ParentColumn, ui.ID(parent.ID))
		teams = append(teams, parent.Meta.Team)
	}
	allowed := p.Accounts.ProposableTeams(p.r.actor)
	for _, team := range slices.Concat(teams, []string{models.DefaultTeam}, allowed) {
		if slices.Contains(allowed, team) {
			f.Set(models.FieldTeam, team)
			break
		}
	}
	f.Set(models.FieldOwner, p.r.actor.Name)
	return f
}

// editor reads what was posted into a form, and finds what its controls offer.
// newSource is the type of a source that the same page is adding, or nil.
func (p *proposalForm) editor(f *form.Item, newSource *models.SourceType) (editor.Editor, error) {
	f.Read(p.r.Request().PostForm)
	teams, err := p.teamsOffered(f)
	if err != nil {
		return editor.Editor{}, err
	}
	edited := editor.Editor{Item: f, Teams: teams}
	edited.IDRanges, err = p.idRanges(p.r)
	if err != nil {
		return editor.Editor{}, err
	}
	if spec := f.Table.Kind.Spec(); spec.Parent != "" {
		edited.Parent = p.picker(spec.Parent, f.Text(spec.ParentColumn))
	}
	source := newSource
	switch f.Table.Kind {
	case models.Datasource:
		source = f.SourceType()
	case models.Feature:
		if source == nil {
			source = edited.Parent.Chosen.SourceType()
		}
	case models.Registration:
		edited.MapFuncs, err = p.Registry.MapFuncs(p.r.ctx, p.r.actor)
		if err != nil {
			return editor.Editor{}, err
		}
	}
	f.UseSource(source)
	return edited, nil
}

// teamsOffered lists the person's own teams for a new item. An old one may be handed to any team.
func (p *proposalForm) teamsOffered(f *form.Item) ([]string, error) {
	if f.Original == nil {
		return p.Accounts.ProposableTeams(p.r.actor), nil
	}
	return p.teamNames(p.r)
}

// picker makes the control that chooses an item's parent. It lists all sources if they are few,
// and otherwise offers what matches the typed text.
func (p *proposalForm) picker(kind models.Kind, typed string) editor.Picker {
	picker := editor.Picker{Complete: kind == models.Datasource && p.catalog.Len(kind) <= sourcesListed}
	picker.Chosen = itemCalled(p.catalog, kind, typed)
	switch {
	case picker.Complete:
		picker.Offers = p.catalog.Find(catalog.Query{Kind: kind, Limit: sourcesListed}).Items()
	case picker.Chosen == nil || picker.Chosen.Meta.Name == typed: // a name may be the start of a longer one
		query := catalog.Query{Kind: kind, Text: models.Clip(typed, models.MaxQueryChars), Limit: offersShown}
		picker.Offers = p.catalog.Find(query).Items()
	}
	return picker
}

// lookAlikes finds the published features that a new one may be a repeat of.
func (p *proposalForm) lookAlikes(feature *form.Item) ([]models.LookAlike, error) {
	source, _ := p.catalog.Resolve(models.Datasource, feature.Text(models.ColSourceID)) // 0 until one is chosen
	likeness := models.Likeness{
		Name:        feature.Text(models.FieldName),
		Description: feature.Text(models.FieldDescription),
		SourceID:    source.ID,
		Field:       feature.SettingText(models.KeyField),
	}
	return p.Browse.LookAlikes(p.r.ctx, p.r.actor, likeness, alikesShown)
}

// suggest makes the title for a change whose author types none.
func suggest(words, subject string) string {
	if subject != "" {
		words += " (" + subject + ")"
	}
	return models.Clip(words, models.MaxTitleChars)
}
