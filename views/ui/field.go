package ui

import (
	"cmp"
	"context"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
)

// Field is one control of a form, with its label, help and problems.
type Field struct {
	Name  string
	ID    string // Name, unless given
	Label string
	Code  string // the column or key behind it, shown beside the label
	Help  string
	Value string

	Type        string // of an input: text, unless given
	Placeholder string
	Required    bool
	Mono        bool // for ids, keys and JSON: fixed width, and no spelling help
	Secret      bool // for secrets and personal data, which the browser must not keep
	Rows        int  // of a text area
	// Options are a select's choices, or an input's suggestions.
	Options  []Option
	Problems []models.Problem
	Attrs    templ.Attributes
}

// Option is one choice of a [Field].
type Option struct {
	Value, Label string
}

// ProblemsAt returns the problems that a refusal, which may be nil, has with one field.
func ProblemsAt(refusal *models.Error, field string) []models.Problem {
	if refusal == nil {
		return nil
	}
	var problems []models.Problem
	for _, problem := range refusal.Problems {
		if problem.Field == field {
			problems = append(problems, problem)
		}
	}
	return problems
}

// ControlID is the id of the field's control in the page.
func (f Field) ControlID() string { return "f-" + cmp.Or(f.ID, f.Name) }

// attributes are those that every sort of control has.
func (f Field) attributes() templ.OrderedAttributes {
	attributes := templ.OrderedAttributes{
		{Key: "id", Value: f.ControlID()},
		{Key: "name", Value: f.Name},
		{Key: "aria-describedby", Value: f.ControlID() + "-notes"},
		{Key: "required", Value: f.Required},
		{Key: "data-secret", Value: f.Secret},
	}
	add := func(key, value string) {
		attributes = append(attributes, templ.KeyValue[string, any]{Key: key, Value: value})
	}
	if f.Placeholder != "" {
		add("placeholder", f.Placeholder)
	}
	if f.Mono {
		add("class", "mono")
		add("spellcheck", "false")
		add("autocapitalize", "off")
	}
	if models.HasError(f.Problems) {
		add("aria-invalid", "true")
	}
	return append(attributes, f.Attrs.Items()...)
}

// WithHelp returns the field with a line of help under its control.
func (f Field) WithHelp(help string) Field {
	f.Help = help
	return f
}

// AsRequired returns the field as one that must be filled in.
func (f Field) AsRequired() Field {
	f.Required = true
	return f
}

// WithSuggestions returns the field with values to suggest as one types.
func (f Field) WithSuggestions(options []Option) Field {
	f.Options = options
	return f
}

// WithChoices returns the field as a choice among options. If its value is none of them it is added, so that
// saving the form does not lose it.
func (f Field) WithChoices(options []Option) Field {
	if !slices.ContainsFunc(options, func(o Option) bool { return o.Value == f.Value }) {
		options = append(options, Option{Value: f.Value, Label: f.Value})
	}
	f.Options = options
	f.Mono = false
	return f
}

// PlainOptions makes options that are labelled with their own values.
func PlainOptions(values []string) []Option {
	options := make([]Option, len(values))
	for i, value := range values {
		options[i] = Option{Value: value, Label: value}
	}
	return options
}

// BlankFirst puts an option with the empty value, such as "Any" or "Choose…", before the others.
func BlankFirst(label string, options []Option) []Option {
	return append([]Option{{Label: label}}, options...)
}

// KindOptions offers each kind of item.
func KindOptions(ctx context.Context) []Option {
	var options []Option
	for _, kind := range models.AllKinds() {
		options = append(options, Option{Value: string(kind), Label: KindPlural(ctx, kind)})
	}
	return options
}

// TeamOptions offers some teams, after an option for all of them.
func TeamOptions(ctx context.Context, teams []string) []Option {
	return BlankFirst(i18n.T(ctx, "All teams"), PlainOptions(teams))
}
