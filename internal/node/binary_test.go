package node_test

import (
	"crypto/tls"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func startBinary(t testing.TB, dir string, flags ...string) (*testkit.Process, caller) {
	process := testkit.Start(t, append([]string{"node", "--listen", "127.0.0.1:0", "--data", dir}, flags...)...)
	return process, caller{t: t, url: process.URL}
}

func (k *kafka) flag() string { return "--kafka-brokers=" + strings.Join(k.ListenAddrs(), ",") }

func TestAnAcknowledgedWriteSurvivesSIGKILL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	process, n := startBinary(t, dir)
	n.put("deleted", "{}")
	assert.HasPrefix(t, n.call("DELETE", "/features/deleted", ""), "204")
	n.put("kept", `{"n":1}`)
	process.Kill()

	process, n = startBinary(t, dir, "--name", "node-1", "--metrics-listen", "127.0.0.1:0")
	assert.HasPrefix(t, n.get("kept"), `200 {"n":1}`)
	assert.HasPrefix(t, n.get("deleted"), "404")
	process.Await(`"app":"featreg-node","host":"node-1","op":"get_feature","status":"not_found","duration_ms":\d`)
	metricsServer := caller{t: t, url: process.Await(`"metrics_url":"([^"]+)"`)[1]}
	metrics := metricsServer.call("GET", "", "")
	assert.HasPrefix(t, metrics, "200")
	assert.Contains(t, metrics, "featreg_node_disk_bytes")
	refused := testkit.Run(t, testkit.Command(t, "node", "--listen", "127.0.0.1:0", "--data", dir))
	assert.Contains(t, refused.Stderr, "only one node")
	assert.Equal(t, process.Stop(), 0)
}

// Each message has a key of its own, to show a loss, and a second overwrites one key, to show the order.
func TestACrashWhileConsumingLosesAndReordersNothing(t *testing.T) {
	t.Parallel()
	const rounds = 3
	const each = models.MaxNodeBatchKeys
	k := newKafka(t)
	dir := t.TempDir()
	send := func(round int) {
		var messages []string
		for i := round * each; i < (round+1)*each; i++ {
			messages = append(messages, update(fmt.Sprint("k", i), one), update("last", fmt.Sprintf(`{"n":%d}`, i)))
		}
		k.send(0, messages...)
	}
	for round := range rounds {
		send(2 * round)
		process, n := startBinary(t, dir, k.flag())
		n.await(ready)
		send(2*round + 1)
		process.Kill()
	}
	_, n := startBinary(t, dir, k.flag())
	n.await(ready)
	assert.HasPrefix(t, n.get("last"), fmt.Sprintf(`200 {"n":%d}`, 2*rounds*each-1))
	for round := range 2 * rounds {
		var keys []models.JSON
		for i := range each {
			keys = append(keys, models.Quote(fmt.Sprint("k", round*each+i)))
		}
		answer := n.getBatch(`{"keys":` + string(models.Array(keys)) + `}`)
		assert.HasPrefix(t, answer, `200 {"results":[`+strings.Repeat(one+",", each-1)+one+"]}")
	}
}

func TestKafkaIsReachedOverTLSWithAPassword(t *testing.T) {
	t.Parallel()
	certificate := testkit.NewCertificate(t)
	pair, err := tls.LoadX509KeyPair(certificate.File, certificate.KeyFile)
	assert.NoError(t, err)
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1), kfake.SeedTopics(1, topic),
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}}),
		kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "node", "example"))
	assert.NoError(t, err)
	defer cluster.Close()
	_, n := startBinary(t, t.TempDir(),
		"--kafka-brokers", cluster.ListenAddrs()[0], "--kafka-ca", certificate.File,
		"--kafka-user", "node", "--kafka-password", "example")
	n.await(ready)
}

func TestWrongFlagsAreNamed(t *testing.T) {
	t.Parallel()
	for flag, cause := range map[string]string{
		"--listen=0.0.0.0:0":      "--require-token",
		"--ttl=-1h":               "at least 1s",
		"--warm-from=node-1:8888": "must look like",
		"--kafka-topic=a,,b":      "cannot be empty",
		"--unconfirmed=keep":      "hide",
		"--loki-url=loki:3100":    "must look like",
		"--kafka-brokers=a:b":     "--kafka-brokers",
		"--kafka-user=node":       "--kafka-password",
		"--registry-token=t":      "--registry-url",
	} {
		refused := testkit.Run(t, testkit.Command(t, "node", "--listen=127.0.0.1:0", flag))
		assert.Contains(t, refused.Stderr, cause)
	}
}
