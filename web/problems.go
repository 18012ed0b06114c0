package web

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/problems"
)

func (s *server) problems(r *request) error { return s.showProblems(r, nil) }

func (s *server) showProblems(r *request, refused error) error {
	page, err := r.pageNumber()
	if err != nil {
		return err
	}
	teams, err := s.teamNames(r)
	if err != nil {
		return err
	}
	filter := registry.ProblemFilter{Kind: models.Kind(r.QueryParam("kind")), Team: r.QueryParam("team")}
	filter.Severity = models.SeverityError
	errs, err := s.Registry.Problems(r.ctx, r.actor, filter, 0, 0)
	if err != nil {
		return err
	}
	filter.Severity = models.SeverityWarning
	warnings, err := s.Registry.Problems(r.ctx, r.actor, filter, 0, 0)
	if err != nil {
		return err
	}
	filter.Severity = models.Severity(r.QueryParam("severity"))
	rows, total, err := s.problemRows(r, filter, (page-1)*models.DefaultPageSize, models.DefaultPageSize)
	if err != nil {
		return err
	}
	mends, err := s.Organiser.Mends(r.ctx, r.actor, r.mendFilter())
	if err != nil {
		return err
	}
	addMends(rows, mends.Items)
	list := &problems.List{
		Mends:    mends,
		Rows:     rows,
		Total:    total,
		Errors:   errs.Total,
		Warnings: warnings.Total,
		Page:     page,
		PageSize: models.DefaultPageSize,
		Teams:    teams,
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		list.Refusal = refusal
		return problems.Page(list)
	})
}

// addMends gives each row the mend that answers its problem, if one does. The mends are by kind and id.
func addMends(rows []problems.Row, mends []models.Mend) {
	compare := func(mend models.Mend, ref models.Ref) int { return mend.Compare(ref) }
	for i := range rows {
		at, found := slices.BinarySearchFunc(mends, rows[i].Ref(), compare)
		if found && slices.ContainsFunc(mends[at].Problems, rows[i].Same) {
			rows[i].Mend = &mends[at]
		}
	}
}

// problemRows returns some of the problems that match, each with its item, and how many match in all.
func (s *server) problemRows(
	r *request, filter registry.ProblemFilter, offset, limit int,
) ([]problems.Row, int, error) {
	page, err := s.Registry.Problems(r.ctx, r.actor, filter, offset, limit)
	if err != nil {
		return nil, 0, err
	}
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return nil, 0, err
	}
	rows := make([]problems.Row, len(page.Items))
	for i, problem := range page.Items {
		rows[i].Problem = problem
		if problem.Code != models.CodeUnusableID {
			rows[i].Item = published.Item(problem.Ref())
		}
	}
	return rows, page.Total, nil
}
