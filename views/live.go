package views

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/featreg/featreg/models"
)

// LiveTab is the part of a change's page, or the page below an item's, that makes live reads.
const LiveTab ChangeTab = "/live"

// The controls of a live read. Each sample key is LiveKeyPrefix and its name in a request.
const (
	LiveButton       = "live"
	LiveKeyPrefix    = "live."
	LiveVersionField = "live-version"
)

// LivePanel takes sample keys, and shows what was read for them.
type LivePanel struct {
	models.LiveNeeds
	Typed url.Values
	// Compares is set if there is an after as well as a before.
	Compares bool
	// At most one of Result and Failure is set, once a read has been asked for.
	Result  *models.LiveResult
	Failure *models.Error
	// KeepsResult leaves the result out of a refresh, so that the one on the page stays.
	KeepsResult bool
}

// LiveItemURL is where an item's live read is posted.
func LiveItemURL(ref models.Ref) string { return ItemURL(ref) + string(LiveTab) }

// shape changes whenever the panel needs other controls.
func (p *LivePanel) shape() string { return "keys " + strings.Join(p.Names, " ") + p.Refusal.String() }

func (p *LivePanel) field(ctx context.Context, name string) Field {
	f := Field{Name: LiveKeyPrefix + name, Label: name, Mono: true}
	f.Value, f.Attrs = p.Typed.Get(f.Name), map[string]any{"autocomplete": "off"}
	switch name {
	case models.VarIDs:
		f.Label, f.Help = T(ctx, "live.ids"), T(ctx, "live.ids_help")
	case models.VarNID, models.VarBucket:
		f.Help = T(ctx, "live.several")
	}
	return f
}

func outcomeTone(outcome models.ReadOutcome) Tone {
	switch outcome {
	case models.ReadFound:
		return OK
	case models.ReadMissing:
		return Warn
	case models.ReadSkipped:
		return Neutral
	}
	return Danger
}

func milliseconds(micros int64) string { return fmt.Sprintf("%.2f ms", float64(micros)/1000) }
