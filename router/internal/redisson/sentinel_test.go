package redisson_test

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func sentinelFile(settings string, sentinels ...*testkit.RedisServer) string {
	var addresses []models.JSON
	for _, sentinel := range sentinels {
		addresses = append(addresses, models.Quote("redis://"+sentinel.Addr))
	}
	return fmt.Sprintf(`{"sentinelServersConfig": {"masterName": %q, "sentinelAddresses": %s, %s, %s}}`,
		testkit.SentinelMaster, models.Array(addresses), patient, settings)
}

func redisWithPassword(t *testing.T, password string) *testkit.RedisServer {
	server := testkit.Redis(t, "--requirepass", password, "--masterauth", password)
	server.Password = password
	return server
}

// replicated starts a master with some keys, its replica, and a sentinel that knows both.
func replicated(t *testing.T) (master, replica, sentinel *testkit.RedisServer, ids []string) {
	master = redisWithPassword(t, "pw-7")
	ids = write(master, "u_", 3)
	replica = testkit.RedisReplica(t, master)
	sentinel = testkit.Sentinel(t, master)
	sentinel.AwaitReply("master-link-status\nok", "SENTINEL", "REPLICAS", testkit.SentinelMaster)
	return master, replica, sentinel, ids
}

func TestSentinelsAreFollowedThroughAFailover(t *testing.T) {
	t.Parallel()
	master, replica, sentinel, ids := replicated(t)
	// These two watch another server, and are listed first.
	other := testkit.Redis(t)
	dead, frozen := testkit.Sentinel(t, other), testkit.Sentinel(t, other)
	dead.Kill()
	frozen.Signal(syscall.SIGSTOP)
	ofMaster := newReader(t, sentinelFile(`"password": "pw-7", "readMode": "MASTER"`, dead, frozen, sentinel), ids)
	ofReplicas := newReader(t, sentinelFile(`"password": "pw-7"`, sentinel), ids)
	ofMaster.awaitReadsFrom(servers{master}, servers{replica})
	ofReplicas.awaitReadsFrom(servers{replica}, servers{master})

	master.Kill()
	// On a busy machine the sentinel may find the replica too slow to promote. It tries again after two such timeouts.
	sentinel.Do("SENTINEL", "SET", testkit.SentinelMaster, "failover-timeout", "5000", "down-after-milliseconds", "500")
	for _, r := range []*reader{ofMaster, ofReplicas} {
		testkit.Eventually(t, func() error {
			_ = ofMaster.readAll() // it fails until there is a new master, but must not miss
			ofReplicas.mustReadAll()
			return r.Read([]string{"absent"}, 1).Failure(1)
		})
	}

	// The old master comes back empty, and so does a sentinel that has missed the failover.
	sentinel.Do("SENTINEL", "SET", testkit.SentinelMaster, "down-after-milliseconds", "600000")
	master.RestartEmpty()
	outdated := testkit.Sentinel(t, master)
	ids = append(ids, write(replica, "new_", 1)...)
	late := newReader(t, sentinelFile(`"password": "pw-7"`, outdated, sentinel), ids)
	testkit.Eventually(t, func() error {
		if value, _ := late.Read(ids, 1).Get("new_0", 1); value == "" {
			return errors.New("the outdated sentinel is believed")
		}
		return nil
	})

	sentinel.Kill()
	ofReplicas.awaitLog("keeping the last known Redis servers")
	ofReplicas.mustReadAll()
	late.mustReadAll()
}

func TestAMasterThatHasBecomeAnEmptyReplicaGivesNoMiss(t *testing.T) {
	t.Parallel()
	master := testkit.Redis(t)
	sentinel := testkit.Sentinel(t, master)
	r := newReader(t, sentinelFile(`"readMode": "MASTER"`, sentinel), write(master, "u_", 1))
	r.mustReadAll()
	sentinel.Kill()
	master.RestartEmpty("--replicaof", "127.0.0.1", testkit.FreePort(t))
	assert.ErrorContains(t, r.readAll(), "no longer a master")
}

// Sentinels list a replica for ever, and take minutes to correct one that has been given another master.
func TestTheReplicaOfAnotherMasterIsNotRead(t *testing.T) {
	t.Parallel()
	master, replica, sentinel, ids := replicated(t)
	r := newReader(t, sentinelFile(`"password": "pw-7"`, sentinel), ids)
	r.awaitReadsFrom(servers{replica}, servers{master})

	other := redisWithPassword(t, "pw-7")
	other.Do("CONFIG", "SET", "repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(other.Addr)
	replica.Do("REPLICAOF", host, port)
	replica.AwaitReply("master_link_status:up", "INFO", "replication")
	r.mustReadAll()
	r.awaitLog("is a replica of " + other.Addr)

	// A replica may know its master by a name, where the sentinels give an IP address.
	_, port, _ = net.SplitHostPort(master.Addr)
	replica.Do("REPLICAOF", "localhost", port)
	r.awaitReadsFrom(servers{replica}, servers{master})
}

func TestSentinelsHaveCredentialsOfTheirOwnOrThoseOfTheMasterOrNone(t *testing.T) {
	t.Parallel()
	master := redisWithPassword(t, "pw-7")
	master.Do("EVAL", "redis.call('SELECT', 3); redis.call('HSET', 'u_1', 'f', 'u_1')", "0")
	ids := []string{"u_1"}
	const ofMaster = `"password": "pw-7", "database": 3`
	for setting, credentials := range map[string]string{
		"":                 `"sentinelPassword": "unneeded"`,
		"requirepass pw-7": `"sentinelPassword": null`,
		"requirepass pw-8": `"sentinelPassword": "pw-8"`,
		"user default off\nuser watcher on >pw-9 +@all": `"sentinelUsername": "watcher", "sentinelPassword": "pw-9"`,
	} {
		sentinel := testkit.Sentinel(t, master, setting)
		newReader(t, sentinelFile(ofMaster+", "+credentials, sentinel), ids).mustReadAll()
	}

	err := newReader(t, sentinelFile(ofMaster, testkit.Sentinel(t, master, "requirepass pw-8")), ids).readAll()
	assert.ErrorContains(t, err, "sentinel", "WRONGPASS")
	assert.NotContains(t, err.Error(), "pw-7")
	misnamed := sentinelFile(ofMaster+`, "masterName": "typo"`, testkit.Sentinel(t, master))
	assert.ErrorContains(t, newReader(t, misnamed, ids).readAll(), `"typo"`, "No such master")
}

// Permission for a live read follows the store, by whichever file it is reached.
func TestAStoreBehindSentinelsIsLocatedAtItsMasterAndReplicas(t *testing.T) {
	t.Parallel()
	master, replica, sentinel, ids := replicated(t)
	locate := func(file string) []string {
		source := rt.Source(1, models.SourceRedis, `{"clientId":"c"}`)
		return newReader(t, file, ids).Locate(t.Context(), []*models.Item{source})[0].Servers
	}
	for _, server := range (servers{master, replica}) {
		direct := locate(singleFile(server, `"password": "pw-7"`))
		testkit.Eventually(t, func() error {
			if !slices.Contains(locate(sentinelFile(`"password": "pw-7"`, sentinel)), direct[0]) {
				return fmt.Errorf("%s is not among the store's servers", server.Addr)
			}
			return nil
		})
	}
}
