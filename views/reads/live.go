package reads

import (
	"context"
	"fmt"
	"net/url"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// The controls of a live read. A sample key's control is named LiveKeyPrefix plus the key's name, as in "live.uid".
const (
	LiveButton       = "live"
	LiveKeyPrefix    = "live."
	LiveVersionField = "live-version"
)

// LivePanel takes sample keys, and shows what was read for them.
type LivePanel struct {
	models.LiveNeeds
	Typed url.Values
	// Compares is set if each key is read both before and after a change.
	Compares bool
	// At most one of Result and Failure is set, once a read has been asked for.
	Result  *models.LiveResult
	Failure *models.Error
	// KeepsResult leaves the result out of a refresh, so that the one on the page stays.
	KeepsResult bool
}

// fingerprint changes whenever the panel needs other controls.
func (p *LivePanel) fingerprint() string {
	return fmt.Sprint("keys ", p.Names, p.Parameters, p.Refusal.String())
}

func (p *LivePanel) field(ctx context.Context, name string) ui.Field {
	f := ui.Field{
		Name:   LiveKeyPrefix + name,
		Label:  name,
		Value:  p.Typed.Get(LiveKeyPrefix + name),
		Mono:   true,
		Secret: true,
		Attrs:  templ.Attributes{"autocomplete": "off"},
	}
	switch name {
	case models.VarIDs:
		f.Label = i18n.T(ctx, "Whole ids")
		f.Help = i18n.T(ctx, "With prefix and suffix, as the store has them. Separate several with commas.")
	case models.VarNID, models.VarBucket:
		f.Help = i18n.T(ctx, "Separate several with commas.")
	}
	return f
}

func (p *LivePanel) parameterField(ctx context.Context, parameter models.Parameter) ui.Field {
	f := p.field(ctx, parameter.Name)
	f.Placeholder = parameter.Default
	f.Help = i18n.T(ctx, "Optional: %s.", i18n.Translate(ctx, parameter.Allowed()))
	return f
}

func outcomeTone(outcome models.ReadOutcome) ui.Tone {
	switch outcome {
	case models.ReadFound:
		return ui.OK
	case models.ReadMissing:
		return ui.Warn
	case models.ReadSkipped:
		return ui.Neutral
	}
	return ui.Danger
}
