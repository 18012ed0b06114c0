package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/views"
	"github.com/featreg/featreg/views/reference"
)

func (s *server) referenceRoutes() {
	api := reference.Of(s.opts.OpenAPI)
	get := func(path string, h handler) { s.get(path, s.requiring(auth.Read, auth.Anywhere, h)) }
	get(views.APIReferenceURL, func(r *request) error {
		return r.render(views.APIOverviewPage(api, r.Scheme()+"://"+r.Request().Host+s.opts.BasePath))
	})
	get(views.APITypesURL, func(r *request) error { return r.render(views.APITypesPage(api)) })
	get(views.APIReferenceURL+"/:group", func(r *request) error {
		group := api.Group(r.Param("group"))
		if group == nil {
			return errNoPage()
		}
		return r.render(views.APIGroupPage(api, group))
	})
}
