package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func drifted(t *testing.T) *pages.Server {
	legacy, _ := site.Legacy(t)
	legacy.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"<b>clk_31d"}' WHERE feature_id = 100002;
		DELETE FROM t_feature_config WHERE feature_id = 300003;
		INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES (100009, 1, '{"field":"by_hand"}')`)
	return pages.Serve(t, legacy, web.Options{})
}

func TestDriftInABrowserIsSeenEverywhereAndSettled(t *testing.T) {
	s := drifted(t)
	tab := s.Browse(s.Owner)
	ship := func(id int64) { s.Shipped(&models.ChangeDetail{Change: models.Change{ID: id, Version: 1}}) }

	tab.Open("/drift")
	tab.Await("#feature-100002 ins", "<b>clk_31d")
	tab.Open("/")
	tab.Await("#drift", "3 rows differ")
	tab.Follow(`#drift a[href="/features/100002"]`)
	tab.Await("#drift del", "clk_30d")
	tab.Follow("#drift button")
	tab.Await("h1", "Adopt edits made with SQL")
	ship(1)

	tab.Open("/")
	tab.Follow(`#drift a[href="/drift"]`)
	tab.Await("#settle-all", "Put back all 2")
	tab.Follow("#settle-all [formaction]")
	tab.Await("h1", "Put back rows edited with SQL")
	ship(2)

	tab.Open("/drift")
	tab.Await(".empty", "No drift")
}

func TestDriftPageOffersViewersNothingAndExplainsARefusal(t *testing.T) {
	s := drifted(t)
	if s.As(s.Viewer).Get("/drift").Shows("#feature-100009", "by_hand").Has("main form") {
		t.Error("a viewer is offered a form")
	}
	page := s.As(s.Owner).Get("/features/100009") // it has no page of its own yet
	s.DB.Exec(t, "DELETE FROM t_feature_config WHERE feature_id = 100009")

	page.Submit("#feature-100009 button").Is(http.StatusConflict).Shows("#refusal", "100009 has not drifted").
		Lacks(".card", "by_hand")
}
