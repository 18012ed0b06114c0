package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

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
func (e *etcd) connect(ctx context.Context, options ...grpc.DialOption) (*clientv3.Client, error) {
	config := clientv3.Config{Endpoints: []string{e.address}, Logger: zap.NewNop(), DialOptions: options}
	client, err := clientv3.New(config)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = client.Close() })
	return client, nil
}

// store puts each item under its key, as the bytes that featreg's feed has for it.
func (e *etcd) store(b *testing.B, items []*models.Item) {
	e.storeAs(b, items, (*models.Item).AppendColumns)
}

func (e *etcd) storeAs(b *testing.B, items []*models.Item, encode func(*models.Item, []byte) []byte) {
	for batch := range slices.Chunk(items, etcdMaxOps) {
		puts := make([]clientv3.Op, len(batch))
		for i, item := range batch {
			puts[i] = clientv3.OpPut(etcdKey(item.Ref()), string(encode(item, nil)))
		}
		_, err := e.Txn(b.Context()).Then(puts...).Commit()
		assert.NoError(b, err)
	}
}

func parseItem(data []byte) (*models.Item, error) {
	var item models.Item
	if err := item.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	return &item, nil
}

// etcdItem does what [client.Client.Item] does.
func etcdItem(ctx context.Context, through *clientv3.Client, ref models.Ref) (*models.Item, error) {
	response, err := through.Get(ctx, etcdKey(ref))
	if err != nil {
		return nil, err
	}
	if response.Count != 1 {
		return nil, fmt.Errorf("etcd lacks %s", etcdKey(ref))
	}
	return parseItem(response.Kvs[0].Value)
}

// etcdCatalog is what a router would keep of etcd's keys.
type etcdCatalog struct {
	revision int64
	items    map[models.Ref]*models.Item
}

// etcdSnapshot does what [client.Client.Snapshot] does, on every core too, but checks no digest.
func etcdSnapshot(ctx context.Context, through *clientv3.Client) (etcdCatalog, error) {
	response, err := through.Get(ctx, etcdPrefix, clientv3.WithPrefix())
	if err != nil {
		return etcdCatalog{}, err
	}
	decoded := make([]*models.Item, len(response.Kvs))
	share := len(decoded)/runtime.GOMAXPROCS(0) + 1
	var decoding errgroup.Group
	for start := 0; start < len(decoded); start += share {
		decoding.Go(func() (err error) {
			for i := start; i < min(start+share, len(decoded)) && err == nil; i++ {
				decoded[i], err = parseItem(response.Kvs[i].Value)
			}
			return err
		})
	}
	if err := decoding.Wait(); err != nil {
		return etcdCatalog{}, err
	}
	items := make(map[models.Ref]*models.Item, len(decoded))
	for _, item := range decoded {
		items[item.Ref()] = item
	}
	return etcdCatalog{revision: response.Header.Revision, items: items}, nil
}

func (e *etcd) broadcaster(b *testing.B, items []*models.Item) broadcaster {
	e.store(b, items)
	return broadcaster{
		process: e.Process,
		follow:  e.follow,
		prepare: func(field string) func() {
			return func() {
				_, err := e.Put(b.Context(), etcdKey(watchedFeature()), featureJSON(field))
				assert.NoError(b, err)
			}
		},
		settle: func() {},
	}
}

// follow does what a [client.Follower] does, but checks no digest and sends no report.
// etcd's client reconnects by itself.
func (e *etcd) follow(ctx context.Context, w watcher) error {
	dial := func(ctx context.Context, address string) (net.Conn, error) { return w.dial(ctx, "tcp", address) }
	through, err := e.connect(ctx, grpc.WithContextDialer(dial))
	if err != nil {
		return err
	}
	catalog, err := etcdSnapshot(ctx, through)
	if err != nil {
		return err
	}
	w.apply(catalog.items[watchedFeature()])
	for response := range through.Watch(ctx, etcdPrefix, clientv3.WithPrefix(), clientv3.WithRev(catalog.revision+1)) {
		if err := response.Err(); err != nil {
			return err
		}
		for _, event := range response.Events {
			item, err := parseItem(event.Kv.Value)
			if err != nil {
				return err
			}
			catalog.items[item.Ref()] = item
			w.apply(item)
		}
	}
	return errors.New("the watch ended")
}
