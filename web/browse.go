package web

import (
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

// shelf is the catalog that a page browses.
type shelf struct {
	*catalog.Masked
	// past is the revision that the address asks for, or 0 for now.
	past, latest int64
}

// openShelf returns the catalog as of the parameter "revision" or "date", or else as it is now.
func (s *server) openShelf(r *request) (shelf, error) {
	now, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return shelf{}, err
	}
	current := shelf{Masked: now, latest: now.Revision}
	revision, err := r.number("revision")
	if date := r.FormValue("date"); err == nil && revision == 0 && date != "" {
		revision, err = s.revisionAtEndOf(r, date)
	}
	if err != nil || revision == 0 || revision == state.Latest {
		return current, err
	}
	then, err := s.Browse.Catalog(r.ctx, r.actor, revision)
	if err != nil {
		return current, err
	}
	return shelf{Masked: then, past: revision, latest: now.Revision}, nil
}

func (s *server) revisionAtEndOf(r *request, date string) (int64, error) {
	day, err := time.ParseInLocation(time.DateOnly, date, r.frame.Now.Location())
	if err != nil {
		return 0, models.RefuseField("date", "%s must be written like %s", "date", time.DateOnly)
	}
	revision, err := s.Browse.RevisionAt(r.ctx, r.actor, day.AddDate(0, 0, 1).Add(-time.Millisecond))
	if err == nil && revision == 0 {
		err = models.Refuse(models.NotFound, "nothing had been published by the end of %s", date)
	}
	return revision, err
}

func (sh shelf) row(item *models.Item) items.Row {
	return items.Row{
		Item:       item,
		Parent:     sh.Parent(item),
		Problems:   sh.Problems(item.Ref()),
		Dependents: sh.CountDependents(item.Ref()),
	}
}

func (sh shelf) rows(kind models.Kind, page []*models.Item, total int) items.Rows {
	rows := items.Rows{Kind: kind, Total: total, Revision: sh.past}
	for _, item := range page {
		rows.Rows = append(rows.Rows, sh.row(item))
	}
	return rows
}

func (sh shelf) keyMatches(found models.KeyMatches) items.KeyMatches {
	matches := items.KeyMatches{Total: found.Total}
	for _, match := range found.Items {
		matches.Matches = append(matches.Matches, items.KeyMatch{
			Row:   sh.row(match.Registration),
			Input: match.Input,
			Read:  match.Read,
		})
	}
	return matches
}

// pageNumber reads the parameter of [ui.NumberedPager].
func (r *request) pageNumber() (int, error) {
	const beyondAnyList = 1 << 24
	page, err := r.number("page")
	return int(min(max(page, 1), beyondAnyList)), err
}

// lastPage is the number of the last page of a list.
func lastPage(total int) int { return max(1, (total+models.DefaultPageSize-1)/models.DefaultPageSize) }

// ref reads the item in the path.
func (r *request) ref(kind models.Kind) (models.Ref, error) {
	id, err := r.id("id")
	return models.Ref{Kind: kind, ID: id}, err
}
