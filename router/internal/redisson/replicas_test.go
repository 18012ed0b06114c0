package redisson_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/redis"
)

// The slots of keys with these prefixes are on the first and the second master.
const onFirst, onSecond = "{b}", "{a}"

// cluster is two masters with a replica each, and keys that have reached all of them.
type cluster struct {
	t                 *testing.T
	masters, replicas servers
	ids               []string
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t}
	c.masters, c.replicas = testkit.RedisClusterWithReplicas(t)
	c.ids = append(write(c.masters[0], onFirst, 3), write(c.masters[1], onSecond, 3)...)
	for _, replica := range c.replicas {
		replica.AwaitReply("keys=3", "INFO", "keyspace")
	}
	return c
}

func (c *cluster) reader(readMode string) *reader {
	return newReader(c.t, clusterFile(c.masters[1], `"readMode": `+readMode), c.ids)
}

func TestAReplicaInTroubleCostsNoRead(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	master, replica := c.masters[0], c.replicas[0]
	ofReplicas, ofAll := c.reader(`"SLAVE"`), c.reader(`"MASTER_SLAVE"`)
	withCache := router.Stores(redis.Cache{TTL: time.Hour})
	cached := newReader(t, clusterFile(master, `"readMode": null`), c.ids, withCache...)
	readers := []*reader{ofReplicas, ofAll}
	noPassword := []string{"--masterauth", "wrong"}
	restart := func(options ...string) {
		replica.RestartEmpty(options...)
		replica.AwaitReply("cluster_state:ok", "CLUSTER", "INFO")
	}
	for _, trouble := range []struct {
		name       string
		begin, end func()
	}{
		{name: "dead", begin: func() { replica.Kill() }, end: func() { restart() }},
		{
			name:  "empty",
			begin: func() { restart(noPassword...) },
			end:   func() { replica.Do("CONFIG", "SET", "masterauth", "") },
		},
		{
			name:  "frozen",
			begin: func() { replica.Signal(syscall.SIGSTOP) },
			end:   func() { replica.Signal(syscall.SIGCONT) },
		},
		{name: "cut off", begin: func() {
			replica.Do("CONFIG", "SET", "masterauth", "wrong")
			replica.Do("CLIENT", "KILL", "TYPE", "master")
			ids := write(master, onFirst+"new", 1)
			for _, r := range readers {
				r.ids = slices.Concat(ids, c.ids)
			}
		}, end: func() { replica.Do("CONFIG", "SET", "masterauth", "") }},
		{name: "loading", begin: func() {
			for i := range 5 { // Redis answers between keys, once it has loaded some bytes
				master.Do("SET", fmt.Sprint(onFirst, "filler", i), strings.Repeat(rand.Text(), 100))
			}
			replica.RestartEmpty("--key-load-delay", "50000", "--loading-process-events-interval-bytes", "1024",
				"--rdbcompression", "no")
			replica.Await("Loading DB in memory")
		}, end: func() {}},
	} {
		t.Log("the replica is", trouble.name)
		ofReplicas.awaitReadsFrom(c.replicas, c.masters)
		cached.ids = write(master, onFirst+"uncached"+trouble.name, 1)
		replica.AwaitReply(cached.ids[0], "KEYS", "*")
		trouble.begin()
		cached.mustReadAll()
		for range 10 {
			for _, r := range readers {
				r.mustReadAll()
			}
		}
		trouble.end()
	}
}

func TestReadModeChoosesBetweenMastersAndReplicas(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.reader("null").awaitReadsFrom(c.replicas, c.masters)
	c.reader(`"MASTER"`).awaitReadsFrom(c.masters, c.replicas)
	c.reader(`"SLAVE"`).awaitReadsFrom(c.replicas, c.masters)
	ofAll := c.reader(`"MASTER_SLAVE"`)
	ofAll.awaitReadsFrom(c.masters[:1], c.replicas[:1])
	ofAll.awaitReadsFrom(c.replicas[:1], c.masters[:1])

	// An account that cannot ask a replica whether it is in sync reads the masters.
	for _, replica := range c.replicas {
		replica.Do("ACL", "SETUSER", "default", "-role")
	}
	denied := c.reader(`"SLAVE"`)
	denied.awaitReadsFrom(c.masters, c.replicas)
	denied.awaitLog("does not say whether it is in sync")
}

func TestTheReplicaOfADeadMasterGivesValuesButNeverAMiss(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	master, replica := c.masters[0], c.replicas[0]
	for _, node := range []*testkit.RedisServer{replica, c.masters[1], c.replicas[1]} {
		node.Do("CONFIG", "SET", "cluster-node-timeout", "600000") // or a slow test would find the cluster down
	}
	r := c.reader(`"MASTER_SLAVE"`)
	r.mustReadAll()
	master.Signal(syscall.SIGSTOP)
	for range 10 {
		r.mustReadAll()
	}

	master.Kill()
	replica.AwaitReply("master_link_status:down", "INFO", "replication")
	r.mustReadAll()
	absent := []string{onFirst + "absent"}
	assert.ErrorContains(t, r.Read(absent, 1).Failure(1), master.Addr)

	replica.Do("CLUSTER", "FAILOVER", "TAKEOVER")
	testkit.Eventually(t, func() error {
		r.mustReadAll()
		return r.Read(absent, 1).Failure(1)
	})
}

func TestKeysAreFollowedWhileTheirSlotMoves(t *testing.T) {
	t.Parallel()
	nodes := testkit.RedisCluster(t)
	from, to := nodes[0], nodes[1]
	r := newReader(t, clusterFile(from, `"scanInterval": 600000, "retryAttempts": 0`), write(from, onFirst, 2))
	r.mustReadAll()

	slot := from.Do("CLUSTER", "KEYSLOT", onFirst)
	host, port, _ := strings.Cut(to.Addr, ":")
	to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", from.Do("CLUSTER", "MYID"))
	from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", to.Do("CLUSTER", "MYID"))
	for _, id := range r.ids {
		from.Do("MIGRATE", host, port, id, "0", "40000")
		r.mustReadAll()
	}
	for _, node := range []*testkit.RedisServer{to, from, nodes[2]} {
		node.Do("CLUSTER", "SETSLOT", slot, "NODE", to.Do("CLUSTER", "MYID"))
		r.mustReadAll()
	}
	r.awaitReadsFrom(servers{to}, servers{from})
}

func TestATableIsReadFromTheOwnerOfItsPrefixedKeys(t *testing.T) {
	t.Parallel()
	nodes := testkit.RedisCluster(t)
	ids := strings.Fields("a b c d e f g h")
	r := newReader(t, clusterFile(nodes[0], `"readMode": null`), ids)
	r.Deploy("wtable_9.properties", "featreg.redis=c.json")
	r.Deploy("wlist_9.properties", "featreg.redis=c.json")
	r.Put(rt.Source(2, models.SourceWTable, `{"clientId":"9","tableId":4}`), rt.Feature(2, 2, `{"field":"1"}`),
		rt.Source(3, models.SourceWList, `{"clientId":"9","tableId":1}`), rt.Feature(3, 3, `{"field":"city"}`))
	assert.Len(t, r.Read(ids, 2, 3).Errors, 0)
	for _, node := range nodes {
		assert.NotContains(t, node.Do("INFO", "errorstats"), "MOVED")
	}
}

func TestAClusterFileMayNameOneServerThatIsNoCluster(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	newReader(t, clusterFile(server, `"readMode": null`), write(server, "u_", 2)).mustReadAll()
}
