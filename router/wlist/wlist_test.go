package wlist_test

import (
	"context"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/router/store"
	"github.com/featreg/featreg/router/wlist"
)

type panicking struct{}

func (panicking) Scan(context.Context, wlist.Query) ([]wlist.List, error) { panic("a bug") }
func (panicking) Close()                                                  {}

func TestADriverThatPanicsFailsOnlyItsBatch(t *testing.T) {
	open := func(store.Folder, string) (wlist.Driver, error) { return panicking{}, nil }
	client, err := wlist.Type(open).Open(nil, "")
	assert.NoError(t, err)
	batch := &store.Batch{IDs: []string{"a"}, Features: []store.Feature{{Field: "city"}}}
	batch.Prepare()
	assert.ErrorContains(t, client.Read(t.Context(), batch), "a bug")
}
