package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/releases"
)

func (s *server) compare(r *request) error {
	latest, err := s.latestRevision(r)
	if err != nil {
		return err
	}
	var comparison releases.Comparison
	if err := s.fillComparison(r, &comparison, latest); err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			comparison.Refusal = refusal
			return releases.ComparePage(&comparison)
		})
	}
	return r.render(releases.ComparePage(&comparison))
}

// fillComparison ends at the latest revision, and starts just before its end, unless the address says otherwise.
func (s *server) fillComparison(r *request, c *releases.Comparison, latest int64) error {
	var err error
	c.To, err = r.revisionOr("to", latest)
	if err != nil {
		return err
	}
	c.From, err = r.revisionOr("from", max(0, c.To-1))
	if err != nil {
		return err
	}
	differences, err := s.Browse.Compare(r.ctx, r.actor, c.From, c.To)
	if err != nil {
		return err
	}
	c.Tally = models.TallyOf(differences)
	c.Edits = r.editList(differences)
	c.Edits.Revision = c.To
	return nil
}

// revisionOr reads a revision in the address, or gives the usual one if there is none.
func (r *request) revisionOr(name string, usual int64) (int64, error) {
	if r.QueryParam(name) == "" {
		return usual, nil
	}
	revision, err := r.number(name)
	if err != nil {
		return 0, err
	}
	if revision < 0 {
		return 0, models.RefuseField(name, "revisions count from 0, which is the empty catalog")
	}
	return revision, nil
}
