package bench

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// etcd is one member on its default settings: durable writes, linearizable reads and no login.
type etcd struct {
	*testkit.Process
	*clientv3.Client
	address string
}

const (
	etcdPrefix = "/featreg/"
	// etcdMaxOps is etcd's default limit on a transaction.
	etcdMaxOps = 128
)

func etcdKey(ref models.Ref) string { return fmt.Sprint(etcdPrefix, ref.Kind, "/", ref.ID) }

func startEtcd(b *testing.B) *etcd {
	binary, err := exec.Command("go", "tool", "-n", "go.etcd.io/etcd/server/v3").Output()
	assert.NoError(b, err)
	address := "http://127.0.0.1:" + testkit.FreePort(b)
	peer := "http://127.0.0.1:" + testkit.FreePort(b)
	command := exec.Command(strings.TrimSpace(string(binary)),
		"--data-dir", b.TempDir(), "--listen-client-urls", address, "--advertise-client-urls", address,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	e := &etcd{address: address, Process: testkit.Background(b, command)}
	e.Await("serving client traffic")
	e.Client, err = e.connect(b.Context())
	assert.NoError(b, err)
	return e
}

// connect makes a client with a connection of its own, until ctx ends.
func (e *etcd) connect(ctx context.Context) (*clientv3.Client, error) {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{e.address}, Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = client.Close() })
	return client, nil
}

// store puts each item under its key, as the bytes that featreg's feed has for it.
func (e *etcd) store(b *testing.B, items []*models.Item) {
	for batch := range slices.Chunk(items, etcdMaxOps) {
		puts := make([]clientv3.Op, len(batch))
		for i, item := range batch {
			puts[i] = clientv3.OpPut(etcdKey(item.Ref()), string(item.AppendColumns(nil)))
		}
		_, err := e.Txn(b.Context()).Then(puts...).Commit()
		assert.NoError(b, err)
	}
}
