package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func TestTheReferenceHasAnExampleForEveryOperation(t *testing.T) {
	api := rest.New(t)
	viewer := pages.Serve(t, api.Site, web.Options{OpenAPI: api.Document}).As(api.Viewer)
	overview, types := viewer.Get(paths.APIReference), viewer.Get(paths.APITypes)
	groups := map[string]*pages.Page{}
	for _, link := range overview.Document.Find(".calls a").EachIter() {
		address, id, _ := strings.Cut(link.AttrOr("href", ""), "#")
		if groups[address] == nil {
			groups[address] = viewer.Get(address).Is(http.StatusOK)
		}
		groups[address].Shows("#curl-"+id, "curl ").Lacks("#curl-"+id, "/{")
		for _, link := range groups[address].Document.Find("#" + id + " a.mono").EachIter() {
			if _, name, _ := strings.Cut(link.AttrOr("href", ""), "#"); !types.Has("#" + name) {
				t.Errorf("%s names the type %q, which is not described", id, name)
			}
		}
	}
	for path := range api.Document.Paths {
		overview.Shows(".calls", path)
	}
}

func TestTheReferencesExamplesPublishAFeature(t *testing.T) {
	testkit.Program(t, "curl")
	api := rest.New(t)
	tab := pages.Serve(t, api.Site, web.Options{OpenAPI: api.Document}).Browse(api.Viewer)
	dir := t.TempDir()
	run := func(token, id string) string {
		t.Helper()
		tab.Open(paths.APIReference)
		tab.Follow(`.calls a[href$="#` + id + `"]`)
		shell := exec.CommandContext(t.Context(), "sh", "-c", tab.Text("#curl-"+id)+" --silent --fail-with-body")
		shell.Dir = dir
		shell.Env = []string{"PATH=" + os.Getenv("PATH"), "FEATREG_URL=" + api.URL, "FEATREG_TOKEN=" + token}
		answer, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", id, err, answer)
		}
		return string(answer)
	}
	owner := api.Token(api.Owner)
	run(owner, "propose-change")
	run(api.Token(api.Reviewer), "approve-change")
	run(owner, "publish-change")
	if got := run(owner, "get-impact"); !strings.Contains(got, "HGET u_42 clk7 on user-profile") {
		t.Errorf("the impact is %s", got)
	}
	const rename = "features:\n- {feature_id: 1, name: renamed}\n"
	assert.NoError(t, os.WriteFile(filepath.Join(dir, "features.yaml"), []byte(rename), 0o600))
	if got := run(owner, "plan-files"); !strings.Contains(got, string(models.Quote("renamed"))) {
		t.Errorf("the plan is %s", got)
	}
}
