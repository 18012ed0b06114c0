package registry

import (
	"context"
	"strconv"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ProblemFilter picks problems. Zero fields do not filter.
type ProblemFilter struct {
	Kind     models.Kind
	Severity models.Severity
	Team     string
}

// Problems lists what is wrong with the published catalog, by kind and id, and then the
// rows that cannot be items at all. It skips offset problems, and returns up to limit.
func (r *Registry) Problems(ctx context.Context, actor state.Actor, filter ProblemFilter, offset, limit int) (models.Page[models.Problem], error) {
	page := models.Page[models.Problem]{Items: []models.Problem{}}
	c, err := r.read(ctx, actor)
	if err != nil {
		return page, err
	}
	add := func(problem models.Problem, team string) {
		if filter.Kind != "" && problem.Kind != filter.Kind || filter.Severity != "" && problem.Severity != filter.Severity || team != filter.Team {
			return
		}
		if page.Total++; page.Total > offset && len(page.Items) < limit {
			page.Items = append(page.Items, problem)
		}
	}
	for problem := range c.Catalog.AllProblems() {
		team := ""
		if filter.Team != "" {
			team = c.Catalog.Item(problem.Ref()).Meta.Team
		}
		add(problem, team)
	}
	if scan := r.drift.last.Load(); scan != nil {
		for _, problem := range scan.strays {
			add(problem, "")
		}
	}
	if end := offset + len(page.Items); end < page.Total {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
