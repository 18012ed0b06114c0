package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type impactCommand struct {
	changeArg
	Key string `help:"The sample uid, did, uniqueID or nid. The default is 42."`
	limitFlag
	remoteFlags
}

func (c *impactCommand) Run(ctx context.Context, r *remote) error {
	var impact models.Impact
	effects, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Effect], error) {
		var err error
		impact, err = r.Impact(ctx, c.Change, models.KeyInput{Key: c.Key}, window)
		return impact.Page, err
	})
	if err != nil {
		return err
	}
	impact.Page = effects
	rows := [][]string{{"ITEM", "TEAM", "READ BEFORE", "READ AFTER"}}
	for _, effect := range effects.Items {
		item := effect.Item
		rows = append(rows, []string{heading(item), item.Meta.Team, readWords(effect.Before), readWords(effect.After)})
	}
	return r.show(impact, func(p *printer) {
		p.listing("affected features or registrations", effects.Total, rows)
		for _, set := range impact.Sets {
			p.line("The feature set %s of %s: %d members read differently, %d added, %d removed.",
				set.Name, set.Team, set.Changed, set.Added, set.Removed)
		}
	})
}

// readWords takes nil too.
func readWords(read *models.Read) string {
	if read == nil {
		return "-"
	}
	if read.Description.IsZero() {
		return read.ID
	}
	return read.Description.String()
}

type readCommand struct {
	What string            `arg:"" enum:"datasource,feature,registration,change" help:"datasource, feature, registration or change."`
	ID   string            `arg:"" help:"Its id, name or number."`
	Keys map[string]string `arg:"" name:"key" mapsep:"none" help:"Sample keys, as in uid=42, nid=7,8 or ids=u_42."`
	remoteFlags
}

func (c *readCommand) Run(ctx context.Context, r *remote) error {
	if !c.hasKey() {
		return errors.New("give a sample key named one of uid, did, uniqueID, nid, bucket and ids, as in uid=42")
	}
	var request models.LiveRead
	for name, typed := range c.Keys {
		request.Keys.Set(name, typed)
	}
	var err error
	if c.What == "change" {
		request.Change, err = parseNumber(c.What, c.ID)
	} else {
		request.Item = new(models.Ref)
		*request.Item, err = r.Resolve(ctx, models.Kind(c.What), c.ID, 0)
	}
	if err != nil {
		return err
	}
	result, err := r.LiveRead(ctx, request)
	if err != nil {
		return err
	}
	return r.show(result, func(p *printer) { p.liveResult(result) })
}

// hasKey is false if all that was given is context values, which take any name.
func (c *readCommand) hasKey() bool {
	names := []string{
		models.VarUID, models.VarDID, models.VarUniqueID, models.VarNID, models.VarBucket, models.VarIDs,
	}
	return slices.ContainsFunc(names, func(name string) bool { return c.Keys[name] != "" })
}

// parseNumber reads the number of a change or a release, where an item could have stood by its name.
func parseNumber(what, text string) (int64, error) {
	number, isNumber := models.ParseID(text)
	if !isNumber {
		return 0, fmt.Errorf("a %s goes by its number, not by %q", what, text)
	}
	return number, nil
}

func (p *printer) liveResult(result *models.LiveResult) {
	for _, subject := range result.Subjects {
		p.line("%s  %s", subject.Message(), subject.Title)
		if !subject.Refusal.IsZero() {
			p.line("  %s", subject.Refusal)
		}
		p.readings("published", subject.Before)
		p.readings("changed", subject.After)
	}
	if result.More {
		p.line("Only the first %d were read.", len(result.Subjects))
	}
}

func (p *printer) readings(side string, readings []models.Reading) {
	for _, reading := range readings {
		p.line("  %-9s  %s  %s  %s", side, reading.ID, reading.Outcome, reading.Raw)
		for _, note := range reading.Notes {
			p.line("    %s", note)
		}
	}
}
