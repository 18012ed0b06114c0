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

// kafkaWith starts a cluster whose one partition holds some messages, and returns the node's flag for it.
// It speaks Kafka 2.7, which gives topics no ids, so to a node each such cluster has the same topic.
func kafkaWith(t *testing.T, messages ...string) string {
	t.Helper()
	cluster := assert.Must(kfake.NewCluster(
		kfake.NumBrokers(1), kfake.SeedTopics(1, nodeTopic), kfake.MaxVersions(kversion.V2_7_0()),
	))(t)
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	producer := assert.Must(kgo.NewClient(kgo.SeedBrokers(address), kgo.DefaultProduceTopic(nodeTopic)))(t)
	defer producer.Close()
	for _, message := range messages {
		assert.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(message)).FirstErr())
	}
	return "--kafka-brokers=" + address
}

// startNode runs the binary as a node, and waits until it has caught up with Kafka.
func startNode(t *testing.T, dir, kafkaFlag string) (*testkit.Process, caller) {
	t.Helper()
	process := testkit.Start(t, "node", "--listen=127.0.0.1:0", "--name=node-1", "--data="+dir, kafkaFlag)
	node := caller{t: t, root: process.URL}
	node.await("/status", `"ready":true`)
	return process, node
}
