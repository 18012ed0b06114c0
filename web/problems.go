package web

import (
	"cmp"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

func (s *server) problems(r *request) error {
	page, pageErr := r.pageNumber()
	teams, teamsErr := s.teamNames(r)
	if err := cmp.Or(teamsErr, pageErr); err != nil {
		return err
	}
	filter := registry.ProblemFilter{Kind: models.Kind(r.QueryParam("kind")), Team: r.QueryParam("team"), Severity: models.SeverityError}
	errs, errsErr := s.reg.Problems(r.ctx, r.actor, filter, 0, 0)
	filter.Severity = models.SeverityWarning
	warnings, warningsErr := s.reg.Problems(r.ctx, r.actor, filter, 0, 0)
	filter.Severity = models.Severity(r.QueryParam("severity"))
	rows, total, rowsErr := s.problemRows(r, filter, (page-1)*models.DefaultPageSize, models.DefaultPageSize)
	if err := cmp.Or(errsErr, warningsErr, rowsErr); err != nil {
		return err
	}
	return r.render(views.ProblemsPage(&views.ProblemList{
		Rows: rows, Total: total, Errors: errs.Total, Warnings: warnings.Total,
		Page: page, PageSize: models.DefaultPageSize, Teams: teams,
	}))
}

func (s *server) problemRows(r *request, filter registry.ProblemFilter, offset, limit int) ([]views.ProblemRow, int, error) {
	page, pageErr := s.reg.Problems(r.ctx, r.actor, filter, offset, limit)
	published, catalogErr := s.reg.Catalog(r.ctx, r.actor, registry.Latest)
	if err := cmp.Or(pageErr, catalogErr); err != nil {
		return nil, 0, err
	}
	rows := make([]views.ProblemRow, len(page.Items))
	for i, problem := range page.Items {
		if rows[i].Problem = problem; problem.Code != models.CodeUnusableID {
			rows[i].Item = published.Item(problem.Ref())
		}
	}
	return rows, page.Total, nil
}
