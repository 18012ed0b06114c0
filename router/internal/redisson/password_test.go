package redisson_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// redeploy returns once the router has connected with the new file, whose clientName is name. It reads meanwhile.
func (r *reader) redeploy(file, name string, server *testkit.RedisServer) {
	r.t.Helper()
	r.Deploy("c.json", file)
	testkit.Eventually(r.t, func() error {
		r.mustReadAll()
		if !strings.Contains(server.Do("CLIENT", "LIST"), "name="+name) {
			return errors.New("the file is not yet in use")
		}
		return nil
	})
}

func TestAPasswordIsRotatedNodeByNodeWithNoFailedRead(t *testing.T) {
	t.Parallel()
	nodes := testkit.RedisCluster(t)
	ids := write(nodes[0], "u_", 8)
	require := func(node *testkit.RedisServer, password string) {
		node.Do("CONFIG", "SET", "requirepass", password)
		node.Password = password
		node.Do("CLIENT", "KILL", "TYPE", "normal")
	}
	for _, node := range nodes {
		require(node, "pw-old")
	}
	r := newReader(t, clusterFile(nodes[0], `"password": "pw-old"`), ids)
	r.mustReadAll()

	r.redeploy(clusterFile(nodes[0], `"password": "pw-typo", "clientName": "second"`), "second", nodes[0])
	r.redeploy(clusterFile(nodes[0], `"password": "pw-new", "clientName": "third"`), "third", nodes[0])
	assert.Contains(t, r.Log(), "Redis refuses the password of a client file", "c.json")
	assert.NotContains(t, r.Log(), "pw-")
	for _, node := range nodes {
		require(node, "pw-new")
		r.mustReadAll()
	}
}

func TestAnEarlierPasswordIsNotSentToAnotherServer(t *testing.T) {
	t.Parallel()
	first, second := redisWithPassword(t, "pw-old"), redisWithPassword(t, "pw-old")
	write(second, "u_", 1)
	r := newReader(t, singleFile(first, `"password": "pw-old"`), write(first, "u_", 1))
	r.mustReadAll()
	r.Deploy("c.json", singleFile(second, `"password": "pw-new"`))
	testkit.Eventually(t, func() error {
		if r.readAll() == nil {
			return errors.New("it still reads")
		}
		return nil
	})
	assert.ErrorContains(t, r.readAll(), "WRONGPASS")
}

func TestARefusalNeverQuotesThePassword(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t, "--rename-command", "AUTH", "")
	r := newReader(t, singleFile(server, `"password": "pw-`+strings.Repeat("7", 200)+`"`), []string{"u_1"})
	err := r.readAll()
	assert.ErrorContains(t, err, "unknown command")
	assert.NotContains(t, err.Error()+r.Log(), "pw-7")
}

func TestAFileMayHaveAPasswordBeforeItsServerAsksForOne(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	ids := write(server, "u_", 1)
	r := newReader(t, singleFile(server, `"password": "pw-7"`), ids)
	r.mustReadAll()
	newReader(t, singleFile(testkit.Twemproxy(t, server), `"password": "pw-7"`), ids).mustReadAll()

	server.Do("CONFIG", "SET", "requirepass", "pw-7")
	server.Password = "pw-7"
	server.Do("CLIENT", "KILL", "TYPE", "normal")
	r.mustReadAll()
}
