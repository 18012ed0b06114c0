package replayer_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// Each of these is the id of one of the shop's features, and of its registration.
const (
	clicks30   = iota + 2
	orders     // whole numbers
	coupon     // one user in ten has one
	favourites // a list, cut short by an operator
	deviceRisk
	itemRate
	priceBand // by entity type
	cityScore // by a key template
	views     // a counter that keeps moving
	session   // its keys keep expiring
	legacy    // read by assembled ids
	unread
)

const (
	itemSource = 13
	// population is how many users, devices and items there are. It is more than a router samples.
	population = 500
)

// shop is a world with a dozen features of different habits, and routers that have served seeded traffic.
type shop struct {
	*world
	dice    *rand.Rand
	rows    hashes
	routers []*liveRouter
}

// hashes are values by key and field.
type hashes map[string]map[string]string

func newShop(t *testing.T, routers int) *shop {
	s := &shop{world: newWorld(t), dice: rand.New(rand.NewPCG(14, 14))}
	s.rows = s.inventRows()
	s.rows.load(t, s.redis.RedisServer, 0)
	s.Published(shopCatalog()...)
	for i := range routers {
		s.routers = append(s.routers, s.router(fmt.Sprint("router-", i)))
	}
	s.deploy("items", rt.Redisson(s.redis.RedisServer))
	for _, r := range s.routers {
		s.serveTraffic(r)
	}
	s.keepWriting()
	return s
}

func shopCatalog() []models.Op {
	ops := []models.Op{newSource(itemSource, "items")}
	add := func(id, sourceID int64, field string, keyType int, prefix, mapFunc, config string) {
		const value = `{"feature_id": %d, "key_type": %d, "key_prefix": %q, "map_func": %q, "register_config": %s}`
		registered := site.Put(models.Registration, id, fmt.Sprintf(value, id, keyType, prefix, mapFunc, config))
		ops = append(ops, newFeature(id, sourceID, field), registered)
	}
	add(clicks30, source, "clk30", 1, "u_", "double", `{}`)
	add(orders, source, "ord30", 1, "u_", "long", `{}`)
	add(coupon, source, "coupon", 1, "u_", "double", `{}`)
	add(favourites, source, "fav", 1, "u_", "string_list", `{"operators": "sort value desc | limit 3"}`)
	add(deviceRisk, source, "risk", 2, "d_", "double", `{}`)
	add(itemRate, itemSource, "ctr", 9, "i_", "double", `{}`)
	add(priceBand, itemSource, "band", 9, "p_", "long", `{"dyprefix": "entitytype1_"}`)
	add(cityScore, source, "score", 1, "c_", "double", `{"keyTemplate": "{city}_{uid}"}`)
	add(views, source, "views", 1, "u_", "long", `{}`)
	add(session, source, "page", 1, "s_", "string", `{}`)
	add(legacy, source, "level", 1, "w_", "long", `{}`)
	add(unread, source, "forgotten", 1, "u_", "double", `{}`)
	return append(ops, site.Set(2, "rank", "default",
		clicks30, orders, coupon, favourites, deviceRisk, itemRate, priceBand, cityScore, views, session))
}

// inventRows also has what jobs have backfilled under other names, and what older jobs have left behind.
func (s *shop) inventRows() hashes {
	rows := hashes{}
	whole := func() string { return fmt.Sprint(s.dice.IntN(1000)) }
	fraction := func() string { return whole() + ".1" }
	for n := range population {
		user := map[string]string{
			"clk7": fraction(), "clk30": fraction(), "ord30": whole(), "views": "0", "views_v2": "0",
			"fav": whole() + "|" + whole() + "|" + whole() + "|" + whole(), "city": "beijing", "dwell": fraction(),
		}
		user["clicks_30d"] = user["clk30"]
		user["clk7_padded"] = user["clk7"] + "0"
		user["ord30_cents"] = user["ord30"] + "00"
		user["coupon_all"] = fraction()
		if n%10 == 0 {
			user["coupon"] = user["coupon_all"]
			user["coupon_v2"] = user["coupon_all"]
		}
		put := func(prefix string, fields map[string]string) { rows[fmt.Sprint(prefix, n)] = fields }
		put("u_", user)
		put("old_", map[string]string{"clk7": fraction()})
		if n%5 != 0 {
			put("user:", map[string]string{"clk7": user["clk7"]}) // a backfill that has not finished
		}
		risk, rate, level := fraction(), fraction(), whole()
		put("d_", map[string]string{"risk": risk})
		put("device:", map[string]string{"risk": risk})
		put("i_", map[string]string{"ctr": rate})
		put("item:", map[string]string{"ctr_1d": rate})
		put("w_", map[string]string{"level": level})
		put("wallet:", map[string]string{"level": level})
		put("car_p_", map[string]string{"band": whole()})
		put("c_bj_", map[string]string{"score": fraction()})
		put("s_", map[string]string{"page": "home"})
	}
	return rows
}

// load writes the hashes into one of a server's databases.
func (h hashes) load(t *testing.T, server *testkit.RedisServer, database int) {
	options := rueidis.ClientOption{InitAddress: []string{server.Addr}, DisableCache: true, SelectDB: database}
	connection := assert.Must(rueidis.NewClient(options))(t)
	defer connection.Close()
	var commands rueidis.Commands
	for key, fields := range h {
		hash := connection.B().Hset().Key(key).FieldValue()
		commands = append(commands, hash.FieldValueIter(maps.All(fields)).Build())
	}
	for _, reply := range connection.DoMulti(t.Context(), commands...) {
		assert.NoError(t, reply.Error())
	}
}

func (s *shop) deploy(clientID, content string) {
	for _, r := range s.routers {
		r.Deploy(clientID+".json", content)
	}
}

// serveTraffic asks for some users far more often than for others.
func (s *shop) serveTraffic(r *liveRouter) {
	hot := rand.NewZipf(s.dice, 1.2, 1, population-1)
	anyone := func() string { return fmt.Sprint(s.dice.IntN(population)) }
	for call := range 500 {
		user := anyone()
		if call%4 == 0 {
			user = fmt.Sprint(hot.Uint64())
		}
		request := caller.SetRequest{Request: caller.Request{
			UID: user, DID: anyone(), NIDs: []string{anyone(), anyone()},
			EntityType: "car", Context: map[string]string{"city": "bj"},
		}}
		for _, set := range []string{"rank", "ctr_v3"} {
			assert.Must(r.app.GetSet(s.t.Context(), set, request))(s.t)
		}
		r.Read([]string{"w_" + user}, legacy)
	}
}

// keepWriting moves the counters of 100 users, and lets the sessions of as many expire and come back.
func (s *shop) keepWriting() {
	const script = `for n = 0, 99 do
		redis.call('HINCRBY', 'u_' .. n, 'views', 1)
		redis.call('HINCRBY', 'u_' .. n, 'views_v2', 1)
		if redis.call('PTTL', 's_' .. n) < 0 then
			redis.call('HSET', 's_' .. n, 'page', 'home')
			redis.call('PEXPIRE', 's_' .. n, 20 + 5 * n)
		end
	end`
	ctx, stop := context.WithCancel(s.t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for ticks := time.Tick(40 * time.Millisecond); ctx.Err() == nil; <-ticks {
			s.redis.client.Do(ctx, s.redis.client.B().Eval().Script(script).Numkeys(0).Build())
		}
	})
	s.t.Cleanup(func() {
		stop()
		writer.Wait()
	})
}

func newSource(id int64, clientID string) models.Op {
	return site.Put(models.Datasource, id, `{"source_type": 3, "source_config": {"clientId": "`+clientID+`"}}`)
}

func readField(id int64, field string) models.Op {
	return site.Put(models.Feature, id, `{"feature_config": {"field": "`+field+`"}}`)
}

func register(id int64, value string) models.Op { return site.Put(models.Registration, id, value) }
