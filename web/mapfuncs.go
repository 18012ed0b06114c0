package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

// mapFuncs lists the map functions. Its form edits the one that the parameter "name" names, or adds one.
func (s *server) mapFuncs(r *request) error {
	all, err := s.Registry.MapFuncs(r.ctx, r.actor)
	if err != nil {
		return err
	}
	var edited models.MapFunc
	for _, entry := range all {
		if entry.Name == r.QueryParam("name") {
			edited = entry
		}
	}
	found := searched(r, all, func(f models.MapFunc) string { return f.Name + "\n" + f.Description })
	return r.render(admin.MapFuncsPage(numberedPage(r, found), edited, nil))
}

func (s *server) saveMapFunc(r *request) error {
	entry := models.MapFunc{
		Name:        r.FormValue("name"),
		Description: r.prose("description"),
		Retired:     r.ticked("retired"),
	}
	refused := s.Registry.SaveMapFunc(r.ctx, r.actor, entry)
	if refused == nil {
		return r.done(paths.MapFuncs, i18n.T(r.ctx, "Saved."))
	}
	all, err := s.Registry.MapFuncs(r.ctx, r.actor)
	if err != nil {
		return err
	}
	return r.refuse(refused, func(refusal *models.Error) templ.Component {
		return admin.MapFuncsPage(numberedPage(r, all), entry, refusal)
	})
}
