package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

// itemRoutes adds the pages that each of the three kinds has.
func (s *server) itemRoutes() {
	for _, kind := range models.Kinds() {
		of := func(h func(*request, models.Kind) error) handler {
			return func(r *request) error { return h(r, kind) }
		}
		item := views.ListURL(kind) + "/:id"
		s.get(views.ListURL(kind), of(s.list))
		s.get(item, of(s.item))
		s.post(item+"/revert", auth.Propose, of(s.revertItem))
		s.form(views.NewItemURL(kind), of(s.newItem))
		s.form(item+"/edit", of(s.editItem))
		s.form(item+"/delete", of(s.deleteItem))
		s.form(views.BulkURL(kind), of(s.bulk))
	}
	s.form(views.RegisterURL, s.register)
	s.get(views.SearchURL, s.search)
	s.get(views.ProblemsURL, s.problems)
}
