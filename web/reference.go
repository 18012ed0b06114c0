package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/views/reference"
)

func (s *server) referenceRoutes() {
	api := reference.Of(s.opts.OpenAPI, s.opts.BasePath)
	get := func(path string, h handler) { s.get(path, s.requiring(auth.Read, auth.Anywhere, h)) }
	get(paths.APIReference, func(r *request) error {
		return r.render(reference.OverviewPage(api, r.Scheme()+"://"+r.Request().Host+s.opts.BasePath))
	})
	get(paths.APITypes, func(r *request) error { return r.render(reference.TypesPage(api)) })
	get(paths.APIReference+"/:group", func(r *request) error {
		group := api.Group(r.Param("group"))
		if group == nil {
			return errNoPage()
		}
		return r.render(reference.GroupPage(api, group))
	})
}
