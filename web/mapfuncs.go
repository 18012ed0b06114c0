package web

import (
	"strings"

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
	saved := mapFuncNamed(all, r.QueryParam("name"))
	found := searched(r, all, func(f models.MapFunc) string { return f.Name + "\n" + f.Description })
	return r.render(admin.MapFuncsPage(numberedPage(r, found), saved, saved, nil))
}

// mapFuncNamed returns the zero MapFunc if there is none of that name.
func mapFuncNamed(all []models.MapFunc, name string) models.MapFunc {
	for _, entry := range all {
		if entry.Name == name {
			return entry
		}
	}
	return models.MapFunc{}
}

func (s *server) saveMapFunc(r *request) error {
	typed := models.MapFunc{
		Name:        strings.TrimSpace(r.Request().PostForm.Get("name")),
		Description: r.prose("description"),
		Retired:     r.ticked("retired"),
	}
	refused := s.Registry.SaveMapFunc(r.ctx, r.actor, typed)
	if refused == nil {
		return r.done(paths.MapFuncs, i18n.T(r.ctx, "Saved."))
	}
	all, err := s.Registry.MapFuncs(r.ctx, r.actor)
	if err != nil {
		return err
	}
	saved := mapFuncNamed(all, typed.Name)
	return r.refuse(refused, func(refusal *models.Error) templ.Component {
		return admin.MapFuncsPage(numberedPage(r, all), saved, typedOnTop(r, typed, saved.Settings()), refusal)
	})
}
