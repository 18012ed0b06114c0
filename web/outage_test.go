package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

func TestAFormKeepsWhatWasTypedWhileTheDatabaseIsFull(t *testing.T) {
	t.Parallel()
	s := pages.Serve(t, site.On(t, testkit.MySQL(t), services.Config{}), web.Options{})
	page := s.As(s.Reviewer).Get(paths.Change(s.Proposed(site.Clicks()...).ID))
	s.DB.Exec(t, `CREATE TRIGGER no_room BEFORE INSERT ON featreg_audit
		FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114`)

	const typed = "It took a while to write this."
	refused := page.Submit("#approve", "comment", typed).Is(http.StatusServiceUnavailable).
		Shows("#refusal", "may be full")
	if got := refused.Value("comment"); got != typed {
		t.Errorf("the comment is %q", got)
	}
}
