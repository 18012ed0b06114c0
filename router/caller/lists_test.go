package caller_test

import (
	"context"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestSeveralUsersAndEntityTypesReachOperatorsAndLoaders(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "v", "a|b")
	server.Do("HSET", "u_2", "v", "a|b")
	r := onRedis(t, server)
	members := []*models.Item{
		rt.Registration(1, 10, uid, "u_", "", "string", `{"operators":"filter value != {did}"}`),
		rt.LocalFill(2, nid, "Geo"),
	}
	r.Put(append(members, rt.Set(1, "s", members...))...)
	geo := func(context.Context, *models.Recipe, *caller.Request) (map[string]any, error) {
		return map[string]any{"5_7": "of type 5", "7": "of any type"}, nil
	}
	c := caller.New(r.Router, caller.Options{Loaders: map[string]caller.Loader{"Geo": geo}})
	request := caller.Request{
		UIDs: []string{"1", "2"}, DIDs: []string{"a", "b"}, NIDs: []string{"7", "7"}, EntityTypes: []string{"4", "5"},
	}
	rt.SameJSON(t, assert.Must(c.Get(t.Context(), []int64{1}, request))(t).Values, `{"1": {"1": "b", "2": "a"}}`)
	set := assert.Must(c.GetSet(t.Context(), "s", caller.SetRequest{Request: request}))(t)
	assert.Equal(t, set.Columns[1].Values().([]any), []any{"of any type", "of type 5"})

	_, err := c.Try(t.Context(), models.Trial{Keys: models.SampleKeys{KeyRequest: request}})
	assert.Refused(t, err, models.Invalid, "one user")
}

func TestAnAnswerWhoseCallerHungUpWasNotServed(t *testing.T) {
	t.Parallel()
	r := rt.New(t)
	r.Put(rt.Set(1, "s"))
	served := 0
	c := caller.New(r.Router, caller.Options{Served: func(*caller.SetAnswer) { served++ }})
	ctx, hangUp := context.WithCancel(t.Context())
	assert.NoError(t, assert.ErrorOf(c.GetSet(ctx, "s", caller.SetRequest{})))
	hangUp()
	assert.NoError(t, assert.ErrorOf(c.GetSet(ctx, "s", caller.SetRequest{})))
	assert.Equal(t, served, 1)
}
