package node_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/service"
)

func TestAKafkaMessageBecomesAValueThatTheRouterServes(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	n := start(t, node.Config{Kafka: k.config(), Token: "example"})
	r := router.New(router.Options{Clients: fstest.MapFS{"node_local.properties": {
		Data: []byte("featreg.node=" + n.url + "\nfeatreg.node.token=example\nfeatreg.node.timeout=60000"),
	}}})
	t.Cleanup(r.Close)
	served := httptest.NewServer(service.New(r, service.Options{LiveReadToken: "live"}))
	t.Cleanup(served.Close)
	remote, err := service.NewRemote(served.URL, "live")
	assert.NoError(t, err)
	s := rest.Serve(t, site.On(t, testkit.SQLite(t), services.Config{Trier: remote.Try}), api.Options{})
	onNode := site.Put(models.Datasource, 12, `{"source_type": 5, "source_config": {"clientId": "local"}}`)
	s.Published(append(site.Clicks()[1:], onNode)...)
	follower, err := r.Follow(s.Client(s.Router), client.FollowOptions{Name: "router-1"})
	assert.NoError(t, err)
	var following sync.WaitGroup
	following.Go(func() { follower.Run(t.Context()) })
	t.Cleanup(following.Wait)
	<-follower.Ready()

	k.send(1,
		update("u_7", `{"clk30":1}`),
		update("u_8", `{"clk7":null}`),
		update("u_42", `{"clk7":17.50,"city":"杭州"}`))
	n.awaitAnswer("u_42", "200")
	// More ids than one request to the node takes.
	ids := []string{`"u_7"`, `"u_8"`}
	for i := range models.MaxNodeBatchKeys {
		ids = append(ids, fmt.Sprintf(`"none_%d"`, i))
	}
	body := `{"ids":[` + strings.Join(ids, ",") + `,"u_42"],"featureIds":[100231]}`
	answer := caller{t: t, url: served.URL}.call("POST", "/v1/features", body)
	assert.HasPrefix(t, answer, "200")
	assert.Contains(t, answer, `"u_42":{"100231":"17.50"}`, `"errors":[]`)
	if strings.Count(answer, "100231") != 1 {
		t.Errorf("there are other values in %.200s", answer)
	}

	for uid, wanted := range map[string]string{"42": "17.50", "7": "the nearest are clk30"} {
		result, err := s.LiveRead(t.Context(), s.Owner, models.LiveRead{
			LiveTarget: models.LiveTarget{Item: &models.Ref{Kind: models.Registration, ID: 500231}},
			Keys:       models.SampleKeys{KeyRequest: models.KeyRequest{UID: uid}},
		})
		assert.NoError(t, err)
		var readings strings.Builder
		for _, reading := range append(result.Subjects[0].Before, result.Subjects[0].After...) {
			fmt.Fprint(&readings, reading.Raw, reading.Notes)
		}
		assert.Contains(t, readings.String(), wanted)
	}
}

func TestANodeIsListedInTheRegistryWhileItRuns(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := rest.Serve(t, site.On(t, db, services.Config{}), api.Options{})
		reporter := s.Client(s.Router)
		reader := s.Client(s.Owner)
		await := func(wanted string) {
			testkit.Eventually(t, func() error {
				nodes, err := reader.Nodes(t.Context())
				if err != nil {
					return err
				}
				var got strings.Builder
				for _, n := range nodes {
					fmt.Fprintf(&got, "%s:%d:%t ", n.Name, n.Lag, n.Ready)
				}
				if got.String() != wanted {
					return fmt.Errorf("the nodes are %q", got.String())
				}
				return nil
			})
		}
		for _, lag := range []int64{9, 7} {
			assert.NoError(t, reporter.ReportNode(t.Context(), models.NodeStatus{Name: "slow", Lag: lag}))
		}
		for _, bad := range []models.NodeStatus{{Name: "a b"}, {Name: "a", Lag: -1}} {
			assert.Refused(t, reporter.ReportNode(t.Context(), bad), models.Invalid)
		}
		n := start(t, node.Config{Registry: reporter})
		await("slow:7:false node-1:0:true ")
		assert.NoError(t, n.stop())
		await("slow:7:false ")
	})
}
