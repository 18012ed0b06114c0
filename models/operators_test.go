package models_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestWhatIsNotAnOperatorIsRefused(t *testing.T) {
	for _, text := range []string{
		"shuffle x", "limit 0", "limit ten", "sort a up", "distinct", "filter a ~ 1", "filter a = b c",
		`filter a = "b`, "filter a = {b", "| limit 1", strings.Repeat("limit 1|", models.MaxOperators+1),
	} {
		_, why := models.ParseOperators(text)
		assert.True(t, !why.IsZero(), "%q was accepted", text)
	}
}
