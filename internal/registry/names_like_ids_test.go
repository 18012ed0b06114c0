package registry_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestNoItemTakesANameThatCouldBeReadAsAnID(t *testing.T) {
	s := site.New(t)
	s.Published(append(site.Clicks(), site.Set(1, "ctr", "ads", 500231))...)
	ids := map[models.Kind]int64{
		models.Datasource: 12, models.Feature: 100231, models.Registration: 500231, models.FeatureSet: 1,
	}
	for kind, id := range ids {
		t.Run(string(kind), func(t *testing.T) {
			rename := func(name string) models.Op { return site.Put(kind, id, fmt.Sprintf(`{"name": %q}`, name)) }
			for _, name := range []string{"42", "3.0", "1_2", "1e5"} {
				assertOpsRefused(t, s, "taken for an id", rename(name))
			}
			if kind != models.FeatureSet { // whose name cannot have these characters at all
				for _, name := range []string{"３．０", "500,231", "1.00231E+05", "1Ｅ+0", "＄x"} {
					assertOpsRefused(t, s, "be taken for", rename(name))
				}
			}
			for _, name := range []string{"7d", "v3.0", "点击", "e5"} {
				s.Published(rename(name))
			}
		})
	}
}
