package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/form"
)

// Editor is an item's form, with what its controls offer and what is wrong with them.
type Editor struct {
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
func (e *Editor) field(ctx context.Context, name string) Field {
	f := Field{Name: e.Name(name), Label: FieldLabel(ctx, e.kind(), name), Value: e.Text(name), Attrs: templ.Attributes{"autocomplete": "off"}}
	if column := e.Table.Column(name); column != nil {
		f.Code, f.Mono = name, !e.kind().Spec().IsExtra(name)
		if !f.Mono {
			f.Label, f.Code, f.Help, f.Required = name, column.SQLType, column.Comment, e.Original == nil && column.Required()
		}
	}
	for _, problem := range e.Problems {
		if problem.Field == name || e.Raw() && strings.HasPrefix(problem.Field, name+".") {
			f.Problems = append(f.Problems, problem)
		}
	}
	return f
}

func (f Field) helped(help string) Field {
	f.Help = help
	return f
}

func (f Field) offering(options []Option) Field {
	f.Options = options
	return f
}

// choosing makes the field a choice. A value that is none of the options stays on offer, so that it is not lost.
func (f Field) choosing(options []Option) Field {
	if !slices.ContainsFunc(options, func(o Option) bool { return o.Value == f.Value }) {
		options = append(options, Option{f.Value, f.Value})
	}
	f.Options, f.Mono = options, false
	return f
}

func (e *Editor) idField(ctx context.Context) Field {
	f := e.field(ctx, e.kind().Spec().Key)
	f.Placeholder, f.Attrs["inputmode"] = T(ctx, "form.next_id"), "numeric"
	return f
}

func (e *Editor) settingField(ctx context.Context, setting models.Setting) Field {
	f := e.field(ctx, e.SettingField(setting.Key))
	f.Label, f.Help = cmp.Or(M(ctx, setting.Label), f.Label), M(ctx, setting.Help)
	f.Code, f.Value, f.Mono = setting.Key, e.SettingText(setting.Key), true
	f.Required = setting.Required && e.Original == nil // an old fault does not block an edit
	unset := []Option{{"", T(ctx, "value.unset")}}
	switch {
	case setting.Key == models.KeyDyprefix:
		return f.helped(T(ctx, "form.dyprefix_help")).choosing(append(unset, Option{models.EntityTypePrefix, models.EntityTypePrefix}))
	case setting.Choices != nil:
		return f.choosing(append(unset, choiceOptions(ctx, setting.Choices(FrameOf(ctx).Site))...))
	case setting.Type == models.SettingCode:
		f.Rows = 10
	case setting.Type == models.SettingBool:
		return f.choosing(append(unset, Option{"true", "true"}, Option{"false", "false"}))
	}
	return f
}

func (e *Editor) choiceField(ctx context.Context, column string) Field {
	return e.field(ctx, column).choosing(choiceOptions(ctx, FrameOf(ctx).Site.Choices(column)))
}

func choiceOptions(ctx context.Context, choices []models.Choice) []Option {
	options := make([]Option, len(choices))
	for i, choice := range choices {
		options[i] = Option{ID(choice.Number), ID(choice.Number) + " · " + M(ctx, choice.Label)}
	}
	return options
}

func plainOptions(values []string) []Option {
	options := make([]Option, len(values))
	for i, value := range values {
		options[i] = Option{value, value}
	}
	return options
}

func (e *Editor) mapFuncField(ctx context.Context) Field {
	f := e.field(ctx, models.ColMapFunc).helped(T(ctx, "form.map_func_help"))
	for _, mapFunc := range e.MapFuncs {
		if !mapFunc.Retired {
			f.Options = append(f.Options, Option{mapFunc.Name, cmp.Or(mapFunc.Description, N(ctx, "form.uses", mapFunc.Uses))})
		}
	}
	return f
}

func (p Picker) options() []Option {
	options := make([]Option, len(p.Offers))
	for i, item := range p.Offers {
		options[i] = Option{ID(item.ID), ID(item.ID) + " · " + ItemLabel(item)}
		if sourceType := item.SourceType(); sourceType != nil {
			options[i].Label += " · " + sourceType.Name
		}
	}
	return options
}

// isExtension reports whether only featreg's own router understands a setting.
func isExtension(setting models.Setting) bool {
	return slices.Contains(models.Extensions(), setting.Key)
}

func (e *Editor) usesExtensions() bool {
	return slices.ContainsFunc(e.Settings(), func(s models.Setting) bool { return isExtension(s) && e.SettingText(s.Key) != "" })
}

// awaitsSource reports whether a feature's settings cannot be shown yet.
func (e *Editor) awaitsSource() bool {
	return e.kind() == models.Feature && e.Original == nil && e.Settings() == nil && e.Parent.Chosen == nil
}

// configShape changes whenever the JSON column needs other controls.
func (e *Editor) configShape() string {
	shape := []string{fmt.Sprint(e.Raw(), e.awaitsSource())}
	for _, setting := range e.Settings() {
		if !e.Raw() {
			shape = append(shape, setting.Label.String())
		}
	}
	return strings.Join(shape, " ")
}

// extras lists the site's own columns that a change can set.
func (e *Editor) extras() []models.Column {
	return slices.DeleteFunc(e.Table.Extras(), func(c models.Column) bool { return c.Upkeep != "" })
}

func sourceTypeChoices(ctx context.Context, chosen string) []choice {
	var choices []choice
	for _, sourceType := range models.SourceTypes() {
		choices = append(choices, choice{ID(sourceType.Number), sourceType.Name, M(ctx, sourceType.Summary)})
	}
	if !slices.ContainsFunc(choices, func(c choice) bool { return c.value == chosen }) {
		choices = append(choices, choice{chosen, T(ctx, "form.unknown_type", chosen), T(ctx, "form.unknown_type_help")})
	}
	return choices
}

// choice is a radio button with room to explain itself.
type choice struct{ value, label, help string }
