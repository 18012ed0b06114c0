package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// itemRoutes adds the pages that each kind has.
func (s *server) itemRoutes() {
	for _, kind := range models.AllKinds() {
		of := func(h func(*request, models.Kind) error) handler {
			return func(r *request) error { return h(r, kind) }
		}
		item := paths.List(kind) + "/:id"
		s.get(paths.List(kind), of(s.list))
		s.get(item, of(s.item))
		s.post(item+"/revert", auth.Propose, of(s.revertItem))
		s.form(paths.NewItem(kind), of(s.newItem))
		s.form(item+"/edit", of(s.editItem))
		s.form(item+"/delete", of(s.deleteItem))
		s.form(paths.Bulk(kind), of(s.bulk))
	}
	s.form(paths.Register, s.register)
	s.get(paths.Search, s.search)
	s.get(paths.Problems, s.problems)
}
