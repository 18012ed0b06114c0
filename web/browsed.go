package web

import (
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
)

// browsed is the catalog that a page shows, which may be a past one.
type browsed struct {
	*catalog.Masked
	// past is the revision that the address asks for, or 0 for now.
	past   int64
	latest int64
}

// browse returns the catalog as of the parameter "revision" or "date", or else as it is now.
func (s *server) browse(r *request) (browsed, error) {
	now, err := s.browseNow(r)
	if err != nil {
		return browsed{}, err
	}
	return s.browseAsAsked(r, now)
}

func (s *server) browseNow(r *request) (browsed, error) {
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return browsed{}, err
	}
	return browsed{Masked: published, latest: published.Revision}, nil
}

// browseAsAsked goes back from now to the revision that the address asks for, if it asks for one.
func (s *server) browseAsAsked(r *request, now browsed) (browsed, error) {
	revision, err := s.askedRevision(r)
	if err != nil {
		return browsed{}, err
	}
	if revision == 0 || revision == state.Latest {
		return now, nil
	}
	then, err := s.Browse.Catalog(r.ctx, r.actor, revision)
	if err != nil {
		return browsed{}, err
	}
	return browsed{Masked: then, past: revision, latest: now.latest}, nil
}

// askedRevision reads the parameter "revision", or else "date". It is 0 if there is neither.
func (s *server) askedRevision(r *request) (int64, error) {
	revision, err := r.number("revision")
	if err != nil {
		return 0, err
	}
	date := r.FormValue("date")
	if revision != 0 || date == "" {
		return revision, nil
	}
	return s.revisionAtEndOf(r, date)
}

func (s *server) revisionAtEndOf(r *request, date string) (int64, error) {
	end, err := r.midnight("date", 1)
	if err != nil {
		return 0, err
	}
	revision, err := s.Browse.RevisionAt(r.ctx, r.actor, end.Add(-time.Millisecond))
	if err != nil {
		return 0, err
	}
	if revision == 0 {
		return 0, models.Refuse(models.NotFound, "nothing had been published by the end of %s", date)
	}
	return revision, nil
}

func (b browsed) row(item *models.Item) items.Row {
	return items.Row{
		Item:        item,
		Parent:      b.Parent(item),
		Problems:    b.Problems(item.Ref()),
		Dependents:  b.CountDependents(item.Ref()),
		MemberCount: item.MemberCount(),
	}
}

func (b browsed) rows(kind models.Kind, page []*models.Item, total int) items.Rows {
	rows := items.Rows{Kind: kind, Total: total, Revision: b.past}
	for _, item := range page {
		rows.Rows = append(rows.Rows, b.row(item))
	}
	return rows
}

func (b browsed) keyMatches(found models.KeyMatches) items.KeyMatches {
	matches := items.KeyMatches{Total: found.Total}
	for _, match := range found.Items {
		shown := items.KeyMatch{Row: b.row(match.Registration), Input: match.Input, Read: match.Read}
		matches.Matches = append(matches.Matches, shown)
	}
	return matches
}
