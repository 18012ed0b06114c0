package redisson_test

import (
	"errors"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/router"
)

// awaitNoConnection waits until no router is connected to a server.
func awaitNoConnection(t *testing.T, server *testkit.RedisServer) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if clients := server.Do("CLIENT", "LIST"); strings.Contains(clients, "name=featreg") {
			return errors.New(clients)
		}
		return nil
	})
}

func TestIdleConnectionsThatAServerHasClosedCostNoRead(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	r := newReader(t, singleFile(server, `"retryAttempts": 0`), write(server, "u_", 1))
	for range 20 { // each read takes one of up to four connections
		r.mustReadAll()
	}
	server.Do("CLIENT", "KILL", "TYPE", "normal")
	r.mustReadAll()
}

func TestAReadThatIsConnectingToAFormerMasterTurnsToTheNewOne(t *testing.T) {
	t.Parallel()
	former, next := testkit.Redis(t), testkit.Redis(t)
	ids := write(next, "u_", 1)
	write(former, "u_", 1)
	sentinel := testkit.Sentinel(t, former)
	r := newReader(t, sentinelFile(`"connectTimeout": 40000`, sentinel), ids)
	r.mustReadAll()

	former.Do("CLIENT", "KILL", "TYPE", "normal")
	former.Signal(syscall.SIGSTOP)
	read := make(chan *router.Result, 1)
	go func() { read <- r.Read(ids, 1) }()
	host, port, _ := net.SplitHostPort(next.Addr)
	sentinel.Do("SENTINEL", "REMOVE", testkit.SentinelMaster)
	sentinel.Do("SENTINEL", "MONITOR", testkit.SentinelMaster, host, port, "1")
	assert.NoError(t, (<-read).Failure(1))

	former.Signal(syscall.SIGCONT)
	awaitNoConnection(t, former)
}

func TestAChangedFileLeavesNoConnectionOfTheOldOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r := c.reader(`"MASTER_SLAVE"`)
	r.awaitReadsFrom(c.masters, c.replicas)
	r.awaitReadsFrom(c.replicas, c.masters)
	r.redeploy(clusterFile(c.masters[0], `"clientName": "second"`), "second", c.masters[0])
	for _, server := range append(c.masters, c.replicas...) {
		awaitNoConnection(t, server)
	}
}
