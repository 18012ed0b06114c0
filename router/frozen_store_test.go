package router_test

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestAFrozenStoreCountsAsFailingWhenItsCallersGiveUpFirst(t *testing.T) {
	t.Parallel()
	frozen := assert.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer frozen.Close()
	r := rt.New(t)
	r.Deploy("c.json", `{"singleServerConfig": {"address": "redis://`+frozen.Addr().String()+`"}}`)
	r.PutRedisFeature()

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go func() {
		connection, err := frozen.Accept()
		if err != nil {
			return
		}
		defer connection.Close()
		time.AfterFunc(100*time.Millisecond, hangUp)
		<-t.Context().Done()
	}()
	_, _ = r.GetFeatureBatch(ctx, []string{"u_1", "u_2"}, []int64{1}) // nobody is there for the answer
	assert.Equal(t, r.ReadsBySource()[1].Errors, 2)
}
