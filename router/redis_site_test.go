package router_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestAPasswordInSourceConfigIsSaidToBeUnused(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := rt.New(t)
	server := testkit.Redis(t, "--requirepass", "pw-7")
	r.Deploy("c.json", rt.Redisson(server))
	propose := func(password string) *models.ChangeDetail {
		const source = `{"source_type": 3, "source_config": {"clientId": "c", "password": %q}, "description": %q}`
		return s.Proposed(site.Put(models.Datasource, 1, fmt.Sprintf(source, password, fmt.Sprint(len(password)))))
	}
	wantWarning := func(change *models.ChangeDetail) {
		assert.Len(t, change.Checks, 1)
		assert.Equal(t, change.Checks[0].Code, "unused_secret")
		assert.Contains(t, change.Checks[0].Message.String(), "client file c.json")
	}
	first := propose("pw-7")
	wantWarning(first)
	s.Shipped(first)
	wantWarning(propose("pw-7")) // a right guess looks like a wrong one
	wantWarning(propose("pw-8"))
	assert.Len(t, propose(models.Mask).Checks, 0)

	s.Published(site.Put(models.Feature, 1, `{"source_id": 1, "feature_config": {"field": "f"}}`))
	follow(t, r, s)
	err := r.Read(u1, 1).Failure(1)
	assert.ErrorContains(t, err, "NOAUTH", "never from source_config")
	assert.Contains(t, r.Log(), "a secret in source_config is not used", "source=1")
	assert.NotContains(t, r.Log()+err.Error(), "pw-7")
}

func TestALiveReadHonoursTheCodecBehindSentinels(t *testing.T) {
	t.Parallel()
	s := newLiveSite(t, testkit.SQLite(t))
	s.redis.Do("DEL", "u_42")
	s.redis.Do("HSET", "u_42", `"clk7"`, `["java.lang.Long",1701]`)
	sentinel := testkit.Sentinel(t, s.redis)
	awaitReading := func(codec, want string) {
		s.rig.Deploy("user-clicks.json", fmt.Sprintf(`{"codec": {"class": %q}, "sentinelServersConfig":
			{"masterName": %q, "sentinelAddresses": [%q]}}`, codec, testkit.SentinelMaster, sentinel.Addr))
		testkit.Eventually(t, func() error {
			if got := s.read(s.Owner, models.LiveTarget{Item: clicks}, user42); !strings.Contains(got, want) {
				return errors.New(got)
			}
			return nil
		})
	}
	awaitReading("org.redisson.codec.JsonJacksonCodec", `"1701"`)
	awaitReading("org.redisson.codec.Kryo5Codec", "Kryo5Codec")
}
