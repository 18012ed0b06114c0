package cli_test

import (
	"errors"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/pages"
)

func TestServeShowsDgraphsHealthOnThePageAndOverREST(t *testing.T) {
	for name, test := range map[string]struct {
		health           graph.Health
		servers          int
		english, chinese []string
	}{
		"a server is down": {
			health:  graph.Health{ZeroNeverHeard: true, Indexing: true},
			servers: 2,
			english: []string{"zero-1:5080", "Unhealthy", "Building indexes", "user_id", "Alpha of group 1", "Leader"},
			chinese: []string{"不健康", "第 1 组的 Alpha"},
		},
		"ACLs hide the others": {
			health:  graph.Health{Guarded: true},
			servers: 1,
			english: []string{"alpha-1:7080", "Healthy", "--dgraph-token"},
			chinese: []string{"未显示其他服务器"},
		},
		"the Alpha is draining": {
			health:  graph.Health{Draining: true},
			english: []string{"Takes no requests", "draining"},
			chinese: []string{"无法处理请求"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alpha := graph.NewDgraph(t)
			alpha.SetHealth(test.health)
			s := pages.New(t)
			serve := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL, "--dgraph-url", alpha.URL)
			rest := assert.Must(client.New(serve.URL, s.Token(s.Viewer)))(t)
			testkit.Eventually(t, func() error {
				monitor := assert.Must(rest.Monitor(t.Context()))(t)
				if monitor.Dgraph == nil {
					return errors.New("the monitor has not asked Dgraph")
				}
				assert.Len(t, monitor.Dgraph.Servers, test.servers)
				return nil
			})

			viewer := pages.Visit(t, serve.URL)
			viewer.Client = s.As(s.Viewer).Client // a cookie is for all the ports of its host
			viewer.Get("/monitor").Shows("#dgraph", test.english...).Shows(".sidebar", "Monitor")
			viewer.Header.Set("Accept-Language", "zh-CN")
			viewer.Get("/monitor").Shows("#dgraph", test.chinese...)
		})
	}
}
