package router_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestALiveReadThatLosesAValueIsNotProof(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	s.redis.Do("HSET", "u_1", "clk7", "60.5", "copy", "60.5")
	s.redis.Do("HSET", "u_2", "clk7", "60.5")
	s.Published(site.Put(models.Registration, 500231, `{"key_type": 9}`))
	change := s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "copy"}}`))
	provenAfter := func(nids ...string) int {
		keys := models.SampleKeys{KeyRequest: models.KeyRequest{NIDs: nids}}
		s.read(s.Owner, models.LiveTarget{Change: change.ID}, keys)
		return assert.Must(s.Evidence(t.Context(), s.Owner, change.ID))(t).Proven
	}
	assert.Equal(t, provenAfter("1", "2"), 0)
	assert.Equal(t, provenAfter("1"), 1)
	assert.Equal(t, provenAfter("2"), 0)
}
