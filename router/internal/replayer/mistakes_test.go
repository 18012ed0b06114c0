package replayer_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// How a refusal words each kind of difference.
const (
	loses        = " loses "
	alters       = "gets another value"
	cannotRead   = "the store fails"
	cannotTurn   = "cannot convert"
	findsNothing = "finds no value"
)

type mistake struct {
	name, words string
	ops         []models.Op
}

func mistakes() []mistake {
	var list []mistake
	add := func(name, words string, ops ...models.Op) {
		list = append(list, mistake{name: name, words: words, ops: ops})
	}
	add("a typo in a field", loses, setField("clk_7"))
	add("a field in the wrong case", loses, setField("CLK7"))
	add("a typo in a sparse feature's field", loses, readField(coupon, "cuopon"))
	add("a typo in a moving counter's field", loses, readField(views, "view"))
	add("a typo in a feature that is read by assembled ids", loses, readField(legacy, "lvl"))
	add("two fields swapped", alters, setField("clk30"), readField(clicks30, "clk7"))
	add("a field in another unit", alters, readField(orders, "ord30_cents"))
	add("a field that holds text", cannotTurn, setField("city"))
	add("one typo among sound edits", loses, readField(clicks30, "clicks_30d"), readField(orders, "ord_30"))

	add("a prefix that nobody writes", loses, editRegistration(`{"key_prefix": "usr_"}`))
	add("a blank after a prefix", loses, editRegistration(`{"key_prefix": "u_ "}`))
	add("a prefix whose backfill has not finished", loses, editRegistration(`{"key_prefix": "user:"}`))
	add("a prefix that an old job left behind", alters, editRegistration(`{"key_prefix": "old_"}`))
	add("the prefix typed as the suffix", loses, editRegistration(`{"key_prefix": "", "key_suffix": "u_"}`))
	add("a new prefix without its new field", loses, register(itemRate, `{"key_prefix": "item:"}`))
	add("a wrong prefix on assembled ids", loses, register(legacy, `{"key_prefix": "wallet_"}`))
	add("the device id in place of the user's", alters, editRegistration(`{"key_type": 2}`))
	add("dyprefix dropped", loses, register(priceBand, `{"register_config": {}}`))
	add("a template in the wrong order", loses,
		register(cityScore, `{"register_config": {"keyTemplate": "{uid}_{city}"}}`))
	add("a template that needs what callers do not send", "do not send",
		register(cityScore, `{"register_config": {"keyTemplate": "{cityId}_{uid}"}}`))

	add("fractions read as whole numbers", cannotTurn, editRegistration(`{"map_func": "long"}`))
	add("a conversion that loses precision", alters, editRegistration(`{"map_func": "float"}`))
	add("numbers handed over as text", alters, register(orders, `{"map_func": "string"}`))
	add("a typo in map_func", cannotTurn, editRegistration(`{"map_func": "dobule"}`))
	add("a list sorted the wrong way", alters,
		register(favourites, `{"register_config": {"operators": "sort value asc | limit 3"}}`))
	add("operators wiped with the config", alters, register(favourites, `{"register_config": {}}`))

	add("a half-copied cluster", loses, setClient("half"))
	add("a cluster from an old backup", alters, setClient("stale"))
	add("the wrong database of a cluster", loses, setClient("empty"))
	add("a cluster whose hashes were copied as strings", cannotRead, setClient("strings"))
	add("a client file that was never deployed", "lacks the source's client file", setClient("undeployed"))
	add("a client file without the password", cannotRead, setClient("locked"))
	add("a cluster that is shut down", cannotRead, setClient("down"))
	add("a feature moved to the wrong source", loses,
		newSource(14, "empty"), site.Put(models.Feature, feature, `{"source_id": 14}`))
	add("a registration pointed at the next feature", alters, register(clicks30, `{"feature_id": 3}`))

	add("a registration deleted while it is read", "still read",
		site.Delete(models.FeatureSet, 1), site.Delete(models.Registration, registration))
	add("a feature deleted while a Java app reads it", "still read",
		site.Delete(models.Registration, legacy), site.Delete(models.Feature, legacy))
	add("a registration switched to LOCAL_FILL", "still read", editRegistration(`{"register_type": 1}`))

	add("a new feature with a typo", findsNothing, newFeature(20, source, "dwel"), newRegistration(20, 20, "u_"))
	add("a new feature with a doubled prefix", findsNothing,
		newFeature(21, source, "dwell"), newRegistration(21, 21, "u_u_"))
	add("a new feature whose text is read as a number", cannotTurn,
		newFeature(22, source, "city"), newRegistration(22, 22, "u_"))
	add("a new source whose client file is missing", "lacks the source's client file",
		newSource(15, "undeployed"), newFeature(23, 15, "dwell"), newRegistration(23, 23, "u_"))
	return list
}

// deployBadClusters gives the routers a client file for each way in which a move goes wrong.
func (s *shop) deployBadClusters(t *testing.T) {
	next := testkit.Redis(t)
	for database, name := range []string{"strings", "half", "stale", "empty"} {
		const file = `{"singleServerConfig": {"address": "redis://%s", "database": %d, "timeout": 40000}}`
		s.deploy(name, fmt.Sprintf(file, next.Addr, database))
	}
	next.Do("EVAL", `for n = 0, ARGV[1] do redis.call('SET', 'u_' .. n, '{}') end`, "0", fmt.Sprint(population))
	half := hashes{}
	for _, key := range slices.Sorted(maps.Keys(s.rows)) {
		if s.dice.IntN(2) == 0 {
			half[key] = s.rows[key]
		}
	}
	half.load(t, next, 1)
	s.inventRows().load(t, next, 2)

	s.deploy("locked", rt.Redisson(testkit.Redis(t, "--requirepass", "not in the file")))
	down := testkit.Redis(t)
	s.deploy("down", rt.Redisson(down))
	down.Stop()
}

func TestEveryMistakeIsStoppedThoughTheReviewerDoesNotLook(t *testing.T) {
	t.Parallel()
	s := newShop(t, 4)
	s.deployBadClusters(t)
	revision := s.View().Catalog.Revision
	var changes []*models.ChangeDetail
	for _, m := range mistakes() {
		changes = append(changes, s.Approved(s.Proposed(m.ops...)))
	}
	for i, m := range mistakes() {
		t.Run(m.name, func(t *testing.T) {
			assert.Refused(t, s.publish(changes[i]), models.Conflicting, "the replay differs")
			assert.Contains(t, fmt.Sprint(s.verdict(changes[i]).Items), m.words)
		})
	}
	assert.Equal(t, s.View().Catalog.Revision, revision)
}

type harmlessChange struct {
	name    string
	verdict models.ReplayVerdict
	ops     []models.Op
}

// harmlessChanges are published one after another.
func harmlessChanges() []harmlessChange {
	var list []harmlessChange
	same := func(name string, ops ...models.Op) {
		list = append(list, harmlessChange{name: name, verdict: models.ReplaySame, ops: ops})
	}
	untested := func(name string, ops ...models.Op) {
		list = append(list, harmlessChange{name: name, verdict: models.ReplayUntested, ops: ops})
	}
	untested("a new description", site.Put(models.Feature, feature, `{"description": "clicks"}`))
	untested("deleting what nobody reads",
		site.Delete(models.Registration, unread), site.Delete(models.Feature, unread))

	same("another client file for the same cluster", setClient("items"))
	same("a cluster that is fully copied, and follows the writes", setClient("replica"))
	same("a feature moved to a source with the same data", site.Put(models.Feature, orders, `{"source_id": 13}`))
	same("keys that keep expiring moved to another source", site.Put(models.Feature, session, `{"source_id": 13}`))

	same("a field renamed after its backfill", readField(clicks30, "clicks_30d"))
	same("a sparse feature's field renamed", readField(coupon, "coupon_v2"))
	same("a field that has values for more users", readField(coupon, "coupon_all"))
	same("a moving counter that is written to both fields", readField(views, "views_v2"))
	same("the same numbers spelt another way", setField("clk7_padded"))

	same("a prefix moved after its backfill", register(deviceRisk, `{"key_prefix": "device:"}`))
	same("a prefix of assembled ids moved", register(legacy, `{"key_prefix": "wallet:"}`))
	same("a prefix and a field moved together",
		register(itemRate, `{"key_prefix": "item:"}`), readField(itemRate, "ctr_1d"))
	same("a prefix folded into the template",
		register(cityScore, `{"key_prefix": "", "register_config": {"keyTemplate": "c_{city}_{uid}"}}`))

	same("an equal conversion", register(orders, `{"map_func": "int"}`))
	same("an operator that changes nothing",
		register(favourites, `{"register_config": {"operators": "sort value desc | limit 10 | limit 3"}}`))

	same("a new feature", newFeature(21, source, "dwell"), newRegistration(21, 21, "u_"))
	same("a new sparse feature", newFeature(22, source, "coupon"), newRegistration(22, 22, "u_"))
	same("a second registration of a feature", newRegistration(23, orders, "u_"))
	same("a new source", newSource(14, "user-clicks"), newFeature(24, 14, "dwell"), newRegistration(24, 24, "u_"))
	untested("a feature that is not registered yet", newFeature(20, source, "tomorrow"))
	return list
}

func TestNoHarmlessChangeIsStopped(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	// After a diskless copy, the link is up for as much as a second before Redis sends it any write.
	s.redis.Do("CONFIG", "SET", "repl-diskless-sync", "no")
	host, port, _ := strings.Cut(s.redis.Addr, ":")
	replica := testkit.Redis(t, "--replicaof", host, port)
	testkit.Eventually(t, func() error {
		if !strings.Contains(replica.Do("INFO", "replication"), "master_link_status:up") {
			return errors.New("the copy has not finished")
		}
		return nil
	})
	s.deploy("replica", rt.Redisson(replica))
	for _, harmless := range harmlessChanges() {
		change := s.Approved(s.Proposed(harmless.ops...))
		t.Run(harmless.name, func(t *testing.T) {
			is(t, s.verdict(change), harmless.verdict)
			assert.NoError(t, s.publish(change))
		})
		s.routers[0].awaitRelease(models.Release{Revision: s.View().CursorFor(true).Revision})
	}
}
