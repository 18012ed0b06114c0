package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const basePath = "/behind-proxy"

func hasBasePathOnce(address string) bool {
	return strings.HasPrefix(address, basePath+"/") && strings.Count(address, basePath) == 1
}

// checkAddresses looks at every link, form action, asset and redirect of an answer.
func checkAddresses(t *testing.T, requested string, page *pages.Page) {
	t.Helper()
	if location := page.Header.Get("Location"); location != "" && !hasBasePathOnce(location) {
		t.Errorf("%s redirects to %q", requested, location)
	}
	for _, attribute := range []string{"href", "src", "action", "formaction", "data-url"} {
		for _, element := range page.Document.Find("[" + attribute + "]").EachIter() {
			address := element.AttrOr(attribute, "")
			if !strings.HasPrefix(address, "#") && !hasBasePathOnce(address) {
				t.Errorf("%s has %s=%q", requested, attribute, address)
			}
		}
	}
}

func TestEveryPageHasTheBasePathOnceInEachAddress(t *testing.T) {
	s := withEveryPageUnder(t, basePath)
	change := plant(t, s)
	for _, visitor := range []*pages.Visitor{s.Anonymous(), s.As(s.Admin)} {
		visitor.Client.CheckRedirect = outbound.NoRedirects
		var queue, forms []string
		for _, route := range pageRoutes(s) {
			if route.Method == http.MethodGet {
				queue = append(queue, addressOf(route, change.ID))
			} else if route.Path != paths.SignOut {
				forms = append(forms, addressOf(route, change.ID))
			}
		}
		seen := map[string]bool{}
		for ; len(queue) > 0; queue = queue[1:] {
			address, err := url.Parse(queue[0])
			assert.NoError(t, err)
			if seen[address.Path] {
				continue
			}
			seen[address.Path] = true
			page := visitor.Get(address.RequestURI())
			checkAddresses(t, queue[0], page)
			for _, link := range page.Document.Find(`main a[href^="/"]`).EachIter() {
				queue = append(queue, strings.TrimPrefix(link.AttrOr("href", ""), basePath))
			}
		}
		for _, form := range append(forms, paths.SignOut) {
			checkAddresses(t, form, visitor.Post(form))
		}
	}
}

func TestCurlExamplesLeaveTheBasePathToTheServersURL(t *testing.T) {
	s := withEveryPageUnder(t, basePath)
	viewer := s.As(s.Viewer)
	viewer.Get(paths.APIReference).Shows("#setup", "FEATREG_URL='"+s.URL+"'").Shows("#start", basePath+"/api/v1")
	viewer.Get(paths.APIReference+"/changes").Shows("main", `"$FEATREG_URL/api/v1/changes`).Lacks("main", basePath)
}

func TestUsersTextThatLooksLikeALinkGetsNoBasePath(t *testing.T) {
	const text = `/features and <a href="/features">, src="/x" action="/y"`
	s := withEveryPageUnder(t, basePath)
	s.Published(site.Put(models.Feature, 100231, `{"description": `+string(models.Quote(text))+`}`))
	owner := s.As(s.Owner)
	owner.Get("/features/100231").Shows(".page-head", text)
	owner.Get("/features/100231/edit").Shows("textarea[name=description]", text)
}
