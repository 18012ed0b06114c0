package editor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
)

// Editor is an item's form, with what its controls offer and what is wrong with them.
type Editor struct {
	// IDRanges says, by team, where a new item gets its id.
	IDRanges map[string]models.IDRange
	*form.Item
	Problems []models.Problem
	Parent   Picker
	Teams    []string
	MapFuncs []models.MapFunc
}

// Picker offers the items that a field may refer to.
type Picker struct {
	Chosen *models.Item // nil unless the field names an item that exists
	Offers []*models.Item
	// Complete is set if Offers is all of them, and not just those that match what was typed.
	Complete bool
}

func (e *Editor) kind() models.Kind { return e.Table.Kind }

// field describes the control of a column, a metadata field or a setting.
func (e *Editor) field(ctx context.Context, name string) ui.Field {
	f := ui.Field{
		Name:     e.Name(name),
		Label:    ui.FieldLabel(ctx, e.kind(), name),
		Value:    e.Text(name),
		Problems: e.problemsOf(name),
		Attrs:    templ.Attributes{"autocomplete": "off"},
	}
	column := e.Table.Column(name)
	if column == nil {
		return f
	}
	if !e.kind().Spec().IsExtra(name) {
		f.Code = name
		f.Mono = true
		return f
	}
	// Of a site's own column, featreg knows only what the table says.
	f.Label = name
	f.Code = column.SQLType
	f.Help = column.Comment
	f.Secret = secrets.SoundsSecret(name)
	if secrets.IsAddressName(name) {
		f.Attrs["data-keep-as"] = e.MaskedText(name) // only the server knows all the ways to put a password in one
	}
	f.Required = e.Original == nil && column.Required()
	return f
}

// problemsOf returns a field's problems. A JSON column that is edited as text also gets those of its keys.
func (e *Editor) problemsOf(field string) []models.Problem {
	var problems []models.Problem
	for _, problem := range e.Problems {
		ofKey := strings.HasPrefix(problem.Field, field+".")
		if problem.Field == field || (ofKey && e.Raw()) {
			problems = append(problems, problem)
		}
	}
	return problems
}

func (e *Editor) idField(ctx context.Context) ui.Field {
	f := e.field(ctx, e.kind().Spec().Key)
	f.Placeholder = i18n.T(ctx, "Next free id")
	f.Attrs["inputmode"] = "numeric"
	team := e.Text(models.FieldTeam)
	if ids := e.IDRanges[team]; !ids.IsZero() {
		f.Help = i18n.T(ctx, "The team %s numbers its items in %s.", team, ids)
	}
	return f
}

// settingField describes the control of one key of the JSON column.
func (e *Editor) settingField(ctx context.Context, setting models.Setting) ui.Field {
	f := e.field(ctx, e.SettingField(setting.Key))
	if !setting.Label.IsZero() {
		f.Label = i18n.Translate(ctx, setting.Label)
	}
	f.Help = i18n.Translate(ctx, setting.Help)
	f.Code = setting.Key
	f.Value = e.SettingText(setting.Key)
	f.Secret = secrets.IsSecretName(setting.Key)
	f.Mono = true
	f.Required = setting.Required && e.Original == nil // an item that already lacks it can still be edited

	unset := i18n.T(ctx, "not set")
	switch {
	case setting.Key == models.KeyDyprefix:
		f.Help = i18n.T(ctx, "With a nid, puts the entity type in front.")
		return f.WithChoices(ui.BlankFirst(unset, ui.PlainOptions([]string{models.EntityTypePrefix})))
	case setting.Choices != nil:
		return f.WithChoices(ui.BlankFirst(unset, choiceOptions(ctx, setting.Choices(ui.FrameOf(ctx).Site))))
	case setting.Type == models.SettingBool:
		return f.WithChoices(ui.BlankFirst(unset, ui.PlainOptions([]string{"true", "false"})))
	case setting.Type == models.SettingCode:
		f.Rows = 10
	}
	return f
}

func (e *Editor) choiceField(ctx context.Context, column string) ui.Field {
	return e.field(ctx, column).WithChoices(choiceOptions(ctx, ui.FrameOf(ctx).Site.Choices(column)))
}

func choiceOptions(ctx context.Context, choices []models.Choice) []ui.Option {
	options := make([]ui.Option, len(choices))
	for i, choice := range choices {
		options[i] = ui.Option{
			Value: ui.ID(choice.Number),
			Label: ui.ID(choice.Number) + " · " + i18n.Translate(ctx, choice.Label),
		}
	}
	return options
}

func (e *Editor) mapFuncField(ctx context.Context) ui.Field {
	f := e.field(ctx, models.ColMapFunc)
	f.Help = i18n.T(ctx, "Turns the string into a typed value. For LOCAL_FILL, the loader class.")
	for _, mapFunc := range e.MapFuncs {
		if mapFunc.Retired {
			continue
		}
		label := mapFunc.Description
		if label == "" {
			label = i18n.N(ctx, mapFunc.Uses, "%s use", "%s uses")
		}
		f.Options = append(f.Options, ui.Option{Value: mapFunc.Name, Label: label})
	}
	return f
}

func (p Picker) options() []ui.Option {
	options := make([]ui.Option, len(p.Offers))
	for i, item := range p.Offers {
		options[i] = ui.Option{Value: ui.ID(item.ID), Label: ui.ID(item.ID) + " · " + ui.ItemLabel(item)}
		if sourceType := item.SourceType(); sourceType != nil {
			options[i].Label += " · " + sourceType.Name
		}
	}
	return options
}

// isExtension reports whether a setting stands apart, because only featreg's own router understands it.
// Parameters stay by their query, which no other router can read either.
func isExtension(setting models.Setting) bool {
	return setting.Key != models.KeyQueryParameters && slices.Contains(models.Extensions(), setting.Key)
}

func (e *Editor) usesExtensions() bool {
	for _, setting := range e.Settings() {
		if isExtension(setting) && e.SettingText(setting.Key) != "" {
			return true
		}
	}
	return false
}

// awaitsSource reports whether this is a new feature whose settings are unknown until its source is chosen.
func (e *Editor) awaitsSource() bool {
	return e.kind() == models.Feature && e.Original == nil && e.Settings() == nil && e.Parent.Chosen == nil
}

// configFingerprint changes whenever the JSON column needs other controls.
func (e *Editor) configFingerprint() string {
	parts := []string{fmt.Sprint(e.Raw(), e.awaitsSource())}
	if !e.Raw() {
		for _, setting := range e.Settings() {
			parts = append(parts, setting.Label.String())
		}
	}
	return strings.Join(parts, " ")
}

// extras lists the site's own columns that a change can set.
func (e *Editor) extras() []models.Column {
	return slices.DeleteFunc(e.Table.Extras(), func(c models.Column) bool { return c.Upkeep != "" })
}

// sourceTypeChoices lists the source types. A chosen one that featreg does not know stays on offer.
func sourceTypeChoices(ctx context.Context, chosen string) []radioButton {
	var buttons []radioButton
	for _, sourceType := range models.SourceTypes() {
		buttons = append(buttons, radioButton{
			value: ui.ID(sourceType.Number),
			label: sourceType.Name,
			help:  i18n.Translate(ctx, sourceType.Summary),
		})
	}
	if !slices.ContainsFunc(buttons, func(button radioButton) bool { return button.value == chosen }) {
		buttons = append(buttons, radioButton{
			value: chosen,
			label: i18n.T(ctx, "Type %s", chosen),
			help:  i18n.T(ctx, "Unknown to featreg. Its config is edited as JSON."),
		})
	}
	return buttons
}

// radioButton is one choice of a radioGroup, with a line of help under its label.
type radioButton struct{ value, label, help string }
