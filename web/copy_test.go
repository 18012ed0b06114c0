package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

func TestACopyDoesNotTakeItsOriginalsName(t *testing.T) {
	s := pages.Serve(t, site.New(t), web.Options{})
	s.Published(site.Clicks()...)

	assert.Equal(t, s.As(s.Owner).Get("/features/new?copy=clicks_7d").Value("name"), "")
	form := s.As(s.Owner).Get("/register?copy=100231")
	assert.Equal(t, form.Value("feature.name"), "")
	assert.Equal(t, form.Value("feature.feature_config.field"), "clk7")
	change := form.Submit(forReview, "feature.feature_config.field", "clk14")
	assert.Equal(t, change.Is(http.StatusOK).Path, "/changes/2")
}
