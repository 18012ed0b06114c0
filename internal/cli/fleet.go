package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type fleetCommand struct {
	State  models.RouterState `enum:",refused,behind,silent,canary,current" default:"" placeholder:"STATE" help:"Only refused, behind, silent, canary or current routers."`
	Search string             `placeholder:"TEXT" help:"Only routers with this in their name, version or labels."`
	limitFlag
	remoteFlags
}

func (c *fleetCommand) Run(ctx context.Context, r *remote) error {
	filter := models.RouterFilter{State: c.State, Text: c.Search}
	var fleet models.Fleet
	routers, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Router], error) {
		var err error
		fleet, err = r.Fleet(ctx, filter, window)
		return fleet.Page, err
	})
	if err != nil {
		return err
	}
	fleet.Page = routers
	anyBehind := fleet.Counts[models.RouterRefused]+fleet.Counts[models.RouterBehind] > 0
	return r.showFound(anyBehind, fleet, func(p *printer) { p.fleet(fleet) })
}

func (p *printer) fleet(fleet models.Fleet) {
	p.listing("routers", fleet.Total, routerRows(fleet.Items))
	var counts []string
	for _, state := range models.RouterStates() {
		if count := fleet.Counts[state]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, state))
		}
	}
	if len(counts) > 0 {
		p.line("The fleet, at revision %d: %s.", fleet.Revision, commas(counts))
	}
	if fleet.Drifted > 0 {
		p.line("Routers that read the tables differ from those that follow the feed. Rows edited with SQL: %d; "+
			"`featreg drift` lists them.", fleet.Drifted)
	}
}

func routerRows(routers []models.Router) [][]string {
	rows := [][]string{{"ROUTER", "STATE", "REVISION", "LAG", "LABELS", "VERSION", "CONTACT", "REFUSAL"}}
	for _, router := range routers {
		revision := number(router.Revision)
		if router.Canary != 0 {
			revision += " + #" + number(router.Canary)
		}
		refusal := ""
		if router.Refused != nil {
			refusal = router.Refused.Reason
		}
		rows = append(rows, []string{
			router.Name, string(router.State), revision, number(router.Lag), strings.Join(router.Labels.Pairs(), ","),
			router.Version, localTime(router.LastContact), refusal,
		})
	}
	return rows
}

func (p *printer) uptake(uptake models.Uptake) {
	if !uptake.ReachesRouters() {
		p.line("No row changed, so routers have nothing to load.")
		return
	}
	if uptake.Total == 0 {
		p.line("No router that follows the feed is in contact.")
	} else {
		p.line("Applied by %d of %d routers.", uptake.Applied, uptake.Total)
	}
	if len(uptake.Missing) > 0 {
		p.table(routerRows(uptake.Missing))
	}
	if !uptake.SetsOnly {
		p.line("Routers that read the tables will have it by %s.", localTime(uptake.SQLDueAt))
	}
}
