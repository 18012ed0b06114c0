package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
)

func (s *server) adminRoutes() {
	s.get(paths.Admin, s.forAdmins(auth.Anywhere, adminHome))
	s.get(paths.MapFuncs, s.forAdmins(auth.Everywhere, s.mapFuncs))
	s.post(paths.MapFuncs, auth.Manage, s.forAdmins(auth.Everywhere, s.saveMapFunc))
	const people, serviceAccounts = false, true
	s.userRoutes(people)
	s.userRoutes(serviceAccounts)
	s.teamRoutes()
	s.endpointRoutes()
	s.tokenRoutes()
	s.auditRoutes()
}

func adminHome(r *request) error {
	if r.frame.CanAdminAll {
		return r.redirect(paths.People)
	}
	return r.redirect(paths.Teams)
}
