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

func (f ProblemFilter) matchesKindAndSeverity(problem models.Problem) bool {
	return (f.Kind == "" || f.Kind == problem.Kind) && (f.Severity == "" || f.Severity == problem.Severity)
}

// Problems lists what is wrong with the published catalog, by kind and id, and then the
// rows that cannot be items at all. It skips offset problems, and returns up to limit.
func (r *Registry) Problems(
	ctx context.Context, actor state.Actor, filter ProblemFilter, offset, limit int,
) (models.Page[models.Problem], error) {
	page := models.Page[models.Problem]{Items: []models.Problem{}}
	c, err := r.read(ctx, actor)
	if err != nil {
		return page, err
	}
	team := models.NameKey(filter.Team)
	add := func(problem models.Problem) {
		page.Total++
		if page.Total > offset && len(page.Items) < limit {
			page.Items = append(page.Items, problem)
		}
	}
	for problem := range c.Catalog.AllProblems() {
		inTeam := filter.Team == "" || c.Catalog.Item(problem.Ref()).Meta.Team == team
		if inTeam && filter.matchesKindAndSeverity(problem) {
			add(problem)
		}
	}
	// A row that is no item has no team.
	if scan := r.drift.last.Load(); scan != nil && filter.Team == "" {
		for _, problem := range scan.strays {
			if filter.matchesKindAndSeverity(problem) {
				add(problem)
			}
		}
	}
	if end := offset + len(page.Items); end < page.Total {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
