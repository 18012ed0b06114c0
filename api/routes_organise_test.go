package api_test

import (
	"fmt"

	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func organiseCases() []routeCase {
	withStrayBlank := func(path, body string) func(*world) asked {
		return func(w *world) asked {
			w.Published(site.Put(models.Registration, 500231, fmt.Sprintf(`{"map_func": "f%d "}`, w.next())))
			return just(path, body)(w)
		}
	}
	toNewTeam := func(w *world) asked {
		return asked{path: "/organise", body: fmt.Sprintf(`{"teams_by": "source", "teams": {"12": "t%d"}}`, w.next())}
	}
	return []routeCase{
		{"POST /organise/plan", readers, just("/organise/plan?limit=1", `{"teams_by": "source"}`)},
		{"POST /organise", owners, toNewTeam},
		{"GET /mends", readers, withStrayBlank("/mends?kind=registration&item=500231", "")},
		{"POST /mends", owners, withStrayBlank("/mends", `{}`)},
	}
}
