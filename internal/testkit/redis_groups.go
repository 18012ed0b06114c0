package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// RedisCluster starts three masters that share the slots equally, and returns
// when each of them reports the cluster as working.
func RedisCluster(t testing.TB) []*RedisServer {
	t.Helper()
	masters, _ := startCluster(t, 3, 0)
	return masters
}

// RedisClusterWithReplicas starts two masters, each with a replica that is in sync. One master is no
// majority, so no replica is promoted unless the test says CLUSTER FAILOVER.
func RedisClusterWithReplicas(t testing.TB) (masters, replicas []*RedisServer) {
	t.Helper()
	return startCluster(t, 2, 2)
}

func startCluster(t testing.TB, masterCount, replicaCount int) (masters, replicas []*RedisServer) {
	t.Helper()
	const slots = 16384
	nodes := make([]*RedisServer, masterCount+replicaCount)
	for i := range nodes {
		// The default bus port, 10000 above the client port, may be taken or out of range.
		bus := FreePort(t)
		nodes[i] = Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus,
			"--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1")
		if i < masterCount {
			first, last := i*slots/masterCount, (i+1)*slots/masterCount-1
			nodes[i].Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(first), strconv.Itoa(last))
		}
		for _, earlier := range nodes[:i] {
			earlier.Do("CLUSTER", "MEET", "127.0.0.1", nodes[i].port, bus)
		}
	}
	masters, replicas = nodes[:masterCount], nodes[masterCount:]
	for i, replica := range replicas {
		master := masters[i].Do("CLUSTER", "MYID")
		replica.AwaitReply(master, "CLUSTER", "SLOTS")
		replica.Do("CLUSTER", "REPLICATE", master)
	}
	for _, replica := range replicas {
		replica.AwaitReply("master_link_status:up", "INFO", "replication")
		for _, node := range nodes {
			node.AwaitReply(replica.Do("CLUSTER", "MYID"), "CLUSTER", "SLOTS")
		}
	}
	for _, node := range nodes {
		node.AwaitReply("cluster_state:ok", "CLUSTER", "INFO")
	}
	return masters, replicas
}

// RedisReplica starts a replica of a server that is in no cluster, with the same password.
// It returns once that is in sync.
func RedisReplica(t testing.TB, master *RedisServer) *RedisServer {
	t.Helper()
	master.Do("CONFIG", "SET", "repl-diskless-sync-delay", "0")
	replica := Redis(t, "--replicaof", "127.0.0.1", master.port,
		"--masterauth", master.Password, "--requirepass", master.Password)
	replica.Password = master.Password
	replica.AwaitReply("master_link_status:up", "INFO", "replication")
	return replica
}

// SentinelMaster is the name under which a [Sentinel] knows its master.
const SentinelMaster = "features"

// Sentinel starts a sentinel of a master. It is a quorum by itself, but waits ten minutes before it takes a server for
// dead. Each setting is a line of sentinel.conf.
func Sentinel(t testing.TB, master *RedisServer, settings ...string) *RedisServer {
	t.Helper()
	s := newRedisServer(t)
	lines := []string{
		"bind 127.0.0.1", "port " + s.port, "dir " + strconv.Quote(s.dir),
		fmt.Sprintf("sentinel monitor %s 127.0.0.1 %s 1", SentinelMaster, master.port),
		fmt.Sprintf("sentinel down-after-milliseconds %s 600000", SentinelMaster),
	}
	if master.Password != "" {
		lines = append(lines, fmt.Sprintf("sentinel auth-pass %s %s", SentinelMaster, master.Password))
	}
	file := filepath.Join(s.dir, "sentinel.conf")
	assert.NoError(t, os.WriteFile(file, []byte(strings.Join(append(lines, settings...), "\n")), 0o600))
	s.args = []string{file, "--sentinel"}
	s.start(t, `\+monitor master`)
	return s
}

// Twemproxy starts a proxy that spreads keys over some servers. It asks for the password of the first, if that has one.
// Do works for the commands that it passes on.
func Twemproxy(t testing.TB, servers ...*RedisServer) *RedisServer {
	t.Helper()
	program := Program(t, filepath.Join(unpackedDir, "nutcracker/usr/sbin/nutcracker"))
	s := newRedisServer(t)
	s.Password = servers[0].Password
	pool := []string{"features:", "  listen: " + s.Addr, "  redis: true", "  hash: murmur", "  distribution: modula"}
	if s.Password != "" {
		pool = append(pool, "  redis_auth: "+s.Password)
	}
	pool = append(pool, "  servers:")
	for _, server := range servers {
		pool = append(pool, "    - "+server.Addr+":1")
	}
	file := filepath.Join(s.dir, "nutcracker.yml")
	assert.NoError(t, os.WriteFile(file, []byte(strings.Join(pool, "\n")), 0o600))
	s.Process = Background(t, exec.Command(program, "--conf-file", file, "--output", "/dev/stderr",
		"--pid-file", filepath.Join(s.dir, "pid"), "--stats-addr", "127.0.0.1", "--stats-port", FreePort(t)))
	awaitListener(t, s.Addr)
	return s
}
