package cli

import (
	"context"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type problemsCommand struct {
	Kind     models.Kind     `enum:",datasource,feature,registration,featureset" default:"" placeholder:"KIND" help:"Only those of datasource, feature, registration or featureset items."`
	Team     string          `help:"Only those of this team's items."`
	Severity models.Severity `enum:",error,warning" default:"" placeholder:"SEVERITY" help:"Only error or warning."`
	remoteFlags
}

func (c *problemsCommand) Run(ctx context.Context, r *remote) error {
	filter := client.ProblemFilter{Kind: c.Kind, Severity: c.Severity, Team: c.Team}
	problems, err := client.Collect(r.Problems(ctx, filter))
	if err != nil {
		return err
	}
	page := models.Page[models.Problem]{Items: problems, Total: len(problems)}
	return r.showFound(models.HasError(problems), page, func(p *printer) {
		p.problems(problems)
		if len(problems) == 0 {
			p.line("No problems.")
		}
	})
}
