package upgrade_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// siteMySQL starts a server whose time zone is not UTC, as at the sites that use featreg.
func siteMySQL(t *testing.T) *testkit.MySQLServer {
	t.Helper()
	server := testkit.OwnMySQL(t)
	server.Exec(t, "SET GLOBAL time_zone = '+08:00'")
	return server
}

const nodeTopic = "user-feature-updates"

// kafka is a cluster whose topic has one partition. It speaks Kafka 2.7, which gives
// topics no ids, so to a node each such cluster has the same topic.
type kafka struct {
	*kfake.Cluster
	t        *testing.T
	producer *kgo.Client
}

func newKafka(t *testing.T, topicSettings map[string]string) kafka {
	t.Helper()
	cluster := assert.Must(kfake.NewCluster(kfake.NumBrokers(1), kfake.MaxVersions(kversion.V2_7_0())))(t)
	t.Cleanup(cluster.Close)
	assert.NoError(t, cluster.CreateTopic(nodeTopic, 1, topicSettings))
	brokers := kgo.SeedBrokers(cluster.ListenAddrs()...)
	producer := assert.Must(kgo.NewClient(brokers, kgo.DefaultProduceTopic(nodeTopic)))(t)
	t.Cleanup(producer.Close)
	return kafka{Cluster: cluster, t: t, producer: producer}
}

func (k kafka) send(message *kgo.Record) {
	k.t.Helper()
	assert.NoError(k.t, k.producer.ProduceSync(k.t.Context(), message).FirstErr())
}

func (k kafka) flag() string { return "--kafka-brokers=" + k.ListenAddrs()[0] }

// kafkaWith starts a cluster that holds some messages, and returns the node's flag for it.
func kafkaWith(t *testing.T, messages ...string) string {
	t.Helper()
	k := newKafka(t, nil)
	for _, message := range messages {
		k.send(kgo.StringRecord(message))
	}
	return k.flag()
}

// startNode runs the binary as a node, and waits until it has caught up with Kafka.
func startNode(t *testing.T, dir, kafkaFlag string) (*testkit.Process, caller) {
	t.Helper()
	process := testkit.Start(t, "node", "--listen=127.0.0.1:0", "--name=node-1", "--data="+dir, kafkaFlag)
	node := caller{t: t, root: process.URL}
	node.await("/status", `"ready":true`)
	return process, node
}
