package views

import (
	"cmp"

	"github.com/a-h/templ"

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

func (f Field) id() string { return "f-" + cmp.Or(f.ID, f.Name) }

// attributes are those that every sort of control has.
func (f Field) attributes() templ.OrderedAttributes {
	attributes := templ.OrderedAttributes{
		{Key: "id", Value: f.id()},
		{Key: "name", Value: f.Name},
		{Key: "aria-describedby", Value: f.id() + "-notes"},
		{Key: "required", Value: f.Required},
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
