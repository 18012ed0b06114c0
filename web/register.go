package web

import (
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

// register is the guided page that adds a feature, its registration and perhaps its source.
func (s *server) register(r *request) error {
	p, err := s.openProposalForm(r)
	if err != nil {
		return err
	}
	page := &editor.RegisterForm{
		Submission: p.submission,
		Origin:     p.origin(),
		Copied:     p.parameter("copy", models.Feature),
	}
	if err := p.readRegister(page); err != nil {
		return err
	}
	editors := p.link(page)
	ops := make([]models.Op, len(editors))
	for i, edited := range editors {
		ops[i] = edited.Op()
	}
	source := page.Feature.Parent.Chosen
	if page.Origin == editor.OriginNewSource {
		source = page.Source.Outline()
	}
	page.Preview = *r.preview(page.Registration.Sketch(), page.Feature.Outline(), source)
	page.Suggested = suggest(i18n.T(r.ctx, "Register a feature"), page.Feature.Sketch().Meta.Name)
	page.LookAlikes, err = p.lookAlikes(page.Feature.Item)
	if err != nil {
		return err
	}
	chain := models.Chain{Source: source, Feature: page.Feature.Outline(), Registration: page.Registration.Sketch()}
	page.Live, err = p.guidedLivePanel(chain, ops)
	if err != nil {
		return err
	}
	page.Set, err = p.setChoice()
	if err != nil {
		return err
	}
	page.Set.New.Set(models.FieldTeam, page.Feature.Text(models.FieldTeam))
	page.Set.New.Set(models.FieldOwner, page.Feature.Text(models.FieldOwner))
	filled := filledForm{
		submission: &page.Submission,
		ops:        ops,
		editors:    editors,
		page:       editor.RegisterPage(page),
		fields:     editor.RegisterFields(page),
	}
	if err := p.join(&filled, &page.Set, browse.Joining{New: page.Registration.ID()}); err != nil {
		return err
	}
	return p.finish(filled)
}

// origin is where the feature's value comes from.
func (p *proposalForm) origin() string {
	switch chosen := p.r.FormValue(editor.OriginField); chosen {
	case editor.OriginSource, editor.OriginNewSource, editor.OriginLocal:
		return chosen
	}
	if p.catalog.Len(models.Datasource) == 0 {
		return editor.OriginNewSource
	}
	return editor.OriginSource
}

// readRegister reads the page's three forms. The copy of a feature starts from its first registration too.
func (p *proposalForm) readRegister(page *editor.RegisterForm) error {
	var registration *models.Item
	if page.Copied != nil {
		if first := p.catalog.FirstDependents(page.Copied.Ref(), 1); len(first) > 0 {
			registration = first[0]
		}
	}
	blank := func(kind models.Kind, copied *models.Item) *form.Item { return p.blank(kind, string(kind)+".", copied) }
	var err error
	page.Source, err = p.editor(blank(models.Datasource, nil), nil)
	if err != nil {
		return err
	}
	var newSource *models.SourceType
	if page.Origin == editor.OriginNewSource {
		newSource = page.Source.SourceType()
	}
	page.Feature, err = p.editor(blank(models.Feature, page.Copied), newSource)
	if err != nil {
		return err
	}
	page.Registration, err = p.editor(blank(models.Registration, registration), nil)
	return err
}

// link ties the page's forms together, and returns those that its origin uses.
func (p *proposalForm) link(page *editor.RegisterForm) []*editor.Editor {
	source, feature, registration := &page.Source, &page.Feature, &page.Registration
	share := func(to *editor.Editor, fields ...string) {
		for _, field := range fields {
			to.Set(field, feature.Text(field))
		}
	}
	share(registration, models.FieldName, models.FieldTeam, models.FieldOwner, models.FieldTags)
	if page.Origin == editor.OriginLocal { // there is no feature row, so the registration says what it is
		share(registration, models.FieldDescription)
		registration.Set(models.ColRegisterType, ui.ID(p.r.frame.Site.LocalFill))
		if !registration.Table.Column(models.ColFeatureID).Nullable {
			registration.Set(models.ColFeatureID, "0")
		}
		return []*editor.Editor{registration}
	}
	registration.Set(models.ColFeatureID, feature.ID().Text())
	if page.Origin == editor.OriginSource {
		return []*editor.Editor{feature, registration}
	}
	share(source, models.FieldTeam, models.FieldOwner)
	feature.Set(models.ColSourceID, source.ID().Text())
	return []*editor.Editor{source, feature, registration}
}
