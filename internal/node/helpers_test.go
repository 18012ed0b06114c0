package node_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

const topic = "user-feature-updates"

// caller is an app that uses a node.
type caller struct {
	t          testing.TB
	url, token string
}

// call returns the status and the body, as in `200 {"a":1}`. headers are names and values in turn.
func (c caller) call(method, path, body string, headers ...string) string {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	assert.NoError(c.t, err)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	assert.NoError(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(c.t, err)
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", string(answer)))
}

func (c caller) get(key string) string {
	c.t.Helper()
	return c.call(http.MethodGet, "/features/"+url.PathEscape(key), "")
}

func (c caller) getBatch(body string) string {
	c.t.Helper()
	return c.call(http.MethodPost, "/features/batch", body)
}

// values returns those of some keys, as in `{"n":1},null`.
func (c caller) values(keys ...string) string {
	c.t.Helper()
	answer := c.getBatch(`{"keys":["` + strings.Join(keys, `","`) + `"]}`)
	return strings.TrimSuffix(strings.TrimPrefix(answer, `200 {"results":[`), "]}")
}

func (c caller) put(key, value string) {
	c.t.Helper()
	assert.HasPrefix(c.t, c.call(http.MethodPost, "/features", update(key, value)), "204")
}

func (c caller) status() (status models.NodeStatus) {
	c.t.Helper()
	body := strings.TrimPrefix(c.call(http.MethodGet, "/status", ""), "200 ")
	assert.NoError(c.t, json.Unmarshal([]byte(body), &status))
	return status
}

// await returns the first status that is as wanted.
func (c caller) await(wanted func(models.NodeStatus) bool) (status models.NodeStatus) {
	c.t.Helper()
	testkit.Eventually(c.t, func() error {
		status = c.status()
		if !wanted(status) {
			return fmt.Errorf("the status is %+v", status)
		}
		return nil
	})
	return status
}

func (c caller) awaitAnswer(key, answer string) {
	c.t.Helper()
	testkit.Eventually(c.t, func() error {
		if got := c.get(key); !strings.HasPrefix(got, answer) {
			return fmt.Errorf("%s gives %s", key, got)
		}
		return nil
	})
}

func ready(status models.NodeStatus) bool  { return status.Ready }
func faulty(status models.NodeStatus) bool { return status.Fault != "" }

// one is a value for the tests in which any will do.
const one = `{"n":1}`

func update(key, value string) string {
	return fmt.Sprintf(`{"key":%s,"value":%s}`, models.Quote(key), value)
}

// running is a node in the test's process.
type running struct {
	*node.Node
	caller
	// stop returns what Run did. The end of the test calls it too.
	stop func() error
	ran  chan struct{}
}

func start(t testing.TB, config node.Config) *running {
	t.Helper()
	config.Dir = cmp.Or(config.Dir, t.TempDir())
	config.Name = "node-1"
	config.Log = slog.New(slog.DiscardHandler)
	n, err := node.Open(config)
	assert.NoError(t, err)
	server := httptest.NewServer(n.Routes())
	r := &running{Node: n, caller: caller{t: t, url: server.URL, token: config.Token}, ran: make(chan struct{})}
	ctx, cancel := context.WithCancel(context.Background())
	var runErr error
	go func() {
		defer close(r.ran)
		runErr = n.Run(ctx)
	}()
	r.stop = sync.OnceValue(func() error {
		server.Close()
		cancel()
		<-r.ran
		return errors.Join(runErr, n.Close())
	})
	t.Cleanup(func() { _ = r.stop() })
	return r
}

func sources(t testing.TB, texts ...string) []node.WarmSource {
	return assert.Must(node.ParseWarmSources(strings.Join(texts, ",")))(t)
}

// kafka is a cluster in the test's process, whose topic has three partitions.
type kafka struct {
	*kfake.Cluster
	t        testing.TB
	producer *kgo.Client
}

const partitions = 3

func newKafka(t testing.TB) *kafka { return newKafkaWith(t, nil) }

func newKafkaWith(t testing.TB, settings map[string]string) *kafka {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2))
	assert.NoError(t, err)
	t.Cleanup(cluster.Close)
	assert.NoError(t, cluster.CreateTopic(topic, partitions, settings))
	k := &kafka{Cluster: cluster, t: t}
	k.producer = k.connect()
	return k
}

func (k *kafka) connect(options ...kgo.Opt) *kgo.Client {
	options = append(options,
		kgo.SeedBrokers(k.ListenAddrs()...),
		kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	client, err := kgo.NewClient(options...)
	assert.NoError(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k *kafka) config() node.Kafka {
	return node.Kafka{Brokers: k.ListenAddrs(), Topics: []string{topic}}
}

func (k *kafka) produce(records ...*kgo.Record) {
	k.t.Helper()
	assert.NoError(k.t, k.producer.ProduceSync(k.t.Context(), records...).FirstErr())
}

func (k *kafka) send(partition int32, messages ...string) {
	k.t.Helper()
	records := make([]*kgo.Record, len(messages))
	for i, message := range messages {
		records[i] = &kgo.Record{Partition: partition, Value: []byte(message)}
	}
	k.produce(records...)
}

// set sends an update with its key as Kafka's key, which compaction needs.
func (k *kafka) set(partition int32, key, value string) {
	k.t.Helper()
	k.produce(&kgo.Record{Partition: partition, Key: []byte(key), Value: []byte(update(key, value))})
}

func (k *kafka) tombstone(partition int32, key string) {
	k.t.Helper()
	k.produce(&kgo.Record{Partition: partition, Key: []byte(key)})
}

// holdFetches keeps every fetch waiting until release is called.
func (k *kafka) holdFetches() (release func()) {
	released := make(chan struct{})
	k.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		k.SleepControl(func() { <-released })
		return nil, nil, false
	})
	release = sync.OnceFunc(func() { close(released) })
	k.t.Cleanup(release)
	return release
}

// catchUp runs a node until it is ready, and returns its configuration for the next start.
func (k *kafka) catchUp() node.Config {
	k.t.Helper()
	config := node.Config{Dir: k.t.TempDir(), Kafka: k.config()}
	n := start(k.t, config)
	n.await(ready)
	assert.NoError(k.t, n.stop())
	return config
}

// awaitSwept waits until sweeps have deleted so many values.
func (r *running) awaitSwept(count float64) {
	r.t.Helper()
	metrics := prometheus.NewRegistry()
	r.Register(metrics)
	testkit.Eventually(r.t, func() error {
		for _, family := range assert.Must(metrics.Gather())(r.t) {
			if family.GetName() == "featreg_node_expired_total" &&
				family.GetMetric()[0].GetCounter().GetValue() == count {
				return nil
			}
		}
		return fmt.Errorf("sweeps have not deleted %v values", count)
	})
}
