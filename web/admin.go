package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

func (s *server) adminRoutes() {
	s.get(paths.Admin, s.forAdmins(auth.Anywhere, adminHome))
	s.get(paths.MapFuncs, s.forAdmins(auth.Everywhere, s.mapFuncs))
	s.post(paths.MapFuncs, auth.Manage, s.forAdmins(auth.Everywhere, s.saveMapFunc))
	s.userRoutes(false)
	s.userRoutes(true)
	s.teamRoutes()
	s.endpointRoutes()
	s.tokenRoutes()
	s.auditRoutes()
}

// forAdmins keeps a page from people who could use none of its forms. Each use case still authorises for itself.
func (s *server) forAdmins(scope auth.Scope, h handler) handler {
	return s.requiring(auth.Manage, scope, h)
}

func (s *server) requiring(action auth.Action, scope auth.Scope, h handler) handler {
	return func(r *request) error {
		if err := s.Replica.Authorize(r.actor, action, scope); err != nil {
			return err
		}
		return h(r)
	}
}

func adminHome(r *request) error {
	if r.frame.CanAdminAll {
		return r.redirect(paths.People)
	}
	return r.redirect(paths.Teams)
}

// nameInPath reads the name of a user or a team. echo leaves it escaped if the browser escaped it in an unusual way.
func (r *request) nameInPath() string {
	name, _ := url.PathUnescape(r.Param("name")) // a broken one names nobody
	return asHandle(name)
}

// searched returns the entries of a short list in whose words the parameter "q" is found.
func searched[T any](r *request, all []T, words func(T) string) []T {
	wanted := strings.ToLower(strings.TrimSpace(r.QueryParam("q")))
	return slices.DeleteFunc(slices.Clone(all), func(entry T) bool { return !strings.Contains(strings.ToLower(words(entry)), wanted) })
}

func (s *server) mapFuncs(r *request) error {
	all, err := s.Registry.MapFuncs(r.ctx, r.actor)
	if err != nil {
		return err
	}
	var entry models.MapFunc
	if at := slices.IndexFunc(all, func(f models.MapFunc) bool { return f.Name == r.QueryParam("name") }); at >= 0 {
		entry = all[at]
	}
	found := searched(r, all, func(f models.MapFunc) string { return f.Name + "\n" + f.Description })
	return r.render(admin.MapFuncsPage(numberedPage(r, found), entry, nil))
}

func (s *server) saveMapFunc(r *request) error {
	entry := models.MapFunc{Name: r.FormValue("name"), Description: r.prose("description"), Retired: r.FormValue("retired") == "true"}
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
