package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// BenchmarkItemPages answers whole requests, session included, with 100,000 features and as many
// registrations, 5,000 of which have a problem.
func BenchmarkItemPages(b *testing.B) {
	s := pages.New(b)
	s.Published(site.Many(100_000)...)
	suspect := make([]models.Op, 5000)
	for i := range suspect {
		suspect[i] = site.Put(models.Registration, site.FirstRegistration+int64(20*i), `{"key_prefix": "u0_ "}`)
	}
	s.Published(suspect...)
	largest := make([]int64, models.MaxSetMembers)
	for i := range largest {
		largest[i] = site.FirstRegistration + int64(7*i)
	}
	sets := []models.Op{site.Set(1, "largest", "default", largest...)}
	for i := range int64(500) {
		sets = append(sets, site.Set(2+i, fmt.Sprint("model_", i), "default", largest[i:i+80]...))
	}
	s.Published(sets...)
	session, err := s.StartSession(b.Context(), s.Owner)
	assert.NoError(b, err)
	const typed = "origin=source&feature.source_id=1001&feature.name=click_7d" +
		"&feature.description=用户近7天点击次数&feature.team=default" +
		"&feature.feature_config.field=f20&registration.key_prefix=u_&registration.map_func=double"
	for _, page := range []struct{ name, path, form string }{
		{"home", "/", ""},
		{"list", "/features", ""},
		{"list/last page", "/registrations?page=2000", ""},
		{"list/sources", "/datasources", ""},
		{"list/by name", "/features?sort=name", ""},
		{"list/by revision", "/features?sort=updated&order=desc", ""},
		{"list/by name, page 1000", "/features?sort=name&page=1000", ""},
		{"list/team and tag", "/features?team=team-5&tag=click", ""},
		{"list/store", "/registrations?type=3", ""},
		{"list/unused", "/features?only=unused", ""},
		{"list/words", "/features?q=click+7d", ""},
		{"search/id", "/search?q=1050000", ""},
		{"search/common word", "/search?q=click", ""},
		{"search/Chinese", "/search?q=%E7%82%B9%E5%87%BB", ""},
		{"search/everything", "/search?q=1", ""},
		{"search/key", "/search?q=u7_8812", ""},
		{"item/source", "/datasources/1001", ""},
		{"item/feature", "/features/1050000", ""},
		{"item/registration", "/registrations/5050000", ""},
		{"set/list", "/featuresets", ""},
		{"set/usual", "/featuresets/2", ""},
		{"set/largest", "/featuresets/1", ""},
		{"set/edit largest", "/featuresets/1/edit", ""},
		{"set/search", "/featuresets/2/edit", "members.q=click"},
		{"set/paste", "/featuresets/2/edit", "members.do=paste&members.pasted=click_1d_0,order_2d_1"},
		{"set/add to", "/features/bulk?do=add_to_set&id=1000002", ""},
		{"problems", "/problems", ""},
		{"form/new", "/registrations/new", ""},
		{"form/edit", "/features/1050000/edit", ""},
		{"form/delete source", "/datasources/1001/delete", ""},
		{"form/bulk", "/features/bulk?do=team&all=true&tag=click", ""},
		{"register", "/register", ""},
		{"register/typing", "/register", typed},
	} {
		method := http.MethodGet
		if page.form != "" {
			method = http.MethodPost
		}
		answer := func(b *testing.B) {
			request := httptest.NewRequestWithContext(b.Context(), method, page.path, strings.NewReader(page.form))
			request.Header = http.Header{
				"Cookie":         {web.SessionCookie + "=" + session.Secret},
				"Sec-Fetch-Site": {"same-origin"},
				"Content-Type":   {"application/x-www-form-urlencoded"},
			}
			response := httptest.NewRecorder()
			s.Echo.ServeHTTP(response, request)
			if response.Code != http.StatusOK {
				b.Fatalf("%s answered %d", page.path, response.Code)
			}
		}
		b.Run(page.name, func(b *testing.B) {
			answer(b) // builds the indexes, which then last until a publish touches their part
			for b.Loop() {
				answer(b)
			}
		})
	}
}
