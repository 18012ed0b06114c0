package web

import (
	"slices"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

// register is the guided page that adds a feature, its registration and perhaps its source.
func (s *server) register(r *request) error {
	d, err := s.openDesk(r)
	if err != nil {
		return err
	}
	page := &editor.RegisterForm{
		Submission: d.submission,
		Origin:     d.origin(),
		Copied:     d.parameter("copy", models.Feature),
	}
	if err := d.readRegister(page); err != nil {
		return err
	}
	editors := d.link(page)
	ops := make([]models.Op, len(editors))
	for i, editor := range editors {
		ops[i] = editor.Op()
	}
	source := page.Feature.Parent.Chosen
	if page.Origin == editor.OriginNewSource {
		source = page.Source.Outline()
	}
	page.Preview = *r.preview(page.Registration.Sketch(), page.Feature.Outline(), source)
	page.Suggested = suggest(i18n.T(r.ctx, "Register a feature"), page.Feature.Sketch().Meta.Name)
	if page.LookAlikes, err = d.lookAlikes(page.Feature.Item); err != nil {
		return err
	}
	if page.Live, err = d.guidedLivePanel(page.Registration.Sketch(), ops); err != nil {
		return err
	}
	return d.finish(&page.Submission, ops, editors, editor.RegisterPage(page), editor.RegisterFields(page))
}

// origin is where the feature's value comes from.
func (d *desk) origin() string {
	switch chosen := d.r.FormValue(editor.OriginField); {
	case slices.Contains([]string{editor.OriginSource, editor.OriginNewSource, editor.OriginLocal}, chosen):
		return chosen
	case d.catalog.Len(models.Datasource) == 0:
		return editor.OriginNewSource
	}
	return editor.OriginSource
}

func (d *desk) readRegister(page *editor.RegisterForm) error {
	var registration *models.Item
	if page.Copied != nil {
		if first := d.catalog.FirstDependents(page.Copied.Ref(), 1); len(first) > 0 {
			registration = first[0]
		}
	}
	blank := func(kind models.Kind, copied *models.Item) *form.Item { return d.blank(kind, string(kind)+".", copied) }
	var err error
	page.Source, err = d.editor(blank(models.Datasource, nil), nil)
	if err != nil {
		return err
	}
	var newSource *models.SourceType
	if page.Origin == editor.OriginNewSource {
		newSource = page.Source.SourceType()
	}
	page.Feature, err = d.editor(blank(models.Feature, page.Copied), newSource)
	if err != nil {
		return err
	}
	page.Registration, err = d.editor(blank(models.Registration, registration), nil)
	return err
}

// link ties the page's forms together, and returns those that its origin uses.
func (d *desk) link(page *editor.RegisterForm) []*editor.Editor {
	source, feature, registration := &page.Source, &page.Feature, &page.Registration
	share := func(to *editor.Editor, fields ...string) {
		for _, field := range fields {
			to.Set(field, feature.Text(field))
		}
	}
	share(registration, models.FieldName, models.FieldTeam, models.FieldOwner, models.FieldTags)
	if page.Origin == editor.OriginLocal { // there is no feature row, so the registration says what it is
		share(registration, models.FieldDescription)
		registration.Set(models.ColRegisterType, ui.ID(d.r.frame.Site.LocalFill))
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
