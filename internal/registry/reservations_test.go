package registry_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// reservedWhenCold empties the caches, and returns the memory that a request then reserves for a use case.
func reservedWhenCold(t *testing.T, s *site.Site, useCase func(context.Context) error) int64 {
	t.Helper()
	s.Caches().Clear()
	request := budget.New(1 << 30).Request("someone")
	defer request.Release()
	ctx := budget.With(t.Context(), &request)
	assert.NoError(t, useCase(ctx))
	return budget.Reserved(ctx)
}

func TestAWriteWithASmallBodyReservesMemoryForItsLargeEffect(t *testing.T) {
	t.Parallel()
	const features = 500
	s := site.New(t)
	change := s.Proposed(site.Many(features)...)
	wantReserved := func(name string, useCase func(context.Context) error) {
		if reserved := reservedWhenCold(t, s, useCase); reserved < features<<10 {
			t.Errorf("to %s, a request reserved %d bytes", name, reserved)
		}
	}
	wantReserved("edit", func(ctx context.Context) error {
		amendment := models.Amendment{Version: 1, Title: "Another title"}
		return assert.ErrorOf(s.Amend(ctx, s.Owner, change.ID, amendment))
	})
	wantReserved("approve", func(ctx context.Context) error {
		return assert.ErrorOf(s.Approve(ctx, s.Reviewer, change.ID, models.Review{Version: 2}))
	})
	wantReserved("publish", func(ctx context.Context) error {
		return assert.ErrorOf(s.Publish(ctx, s.Owner, change.ID, models.Publication{}))
	})
	wantReserved("revert", func(ctx context.Context) error {
		return assert.ErrorOf(s.Revert(ctx, s.Owner, s.View().Catalog.Revision))
	})
}

func TestAnUploadThatOutgrowsItsMemoryGetsMore(t *testing.T) {
	t.Parallel()
	const features = 3000
	s := site.New(t)
	s.Published(site.Clicks()...)
	var sheet strings.Builder
	sheet.WriteString("source_id,field,key_type,map_func\n")
	for i := range features {
		fmt.Fprintf(&sheet, "12,f%d,uid,long\n", i)
	}
	upload := []models.File{{Name: "features.csv", Data: []byte(sheet.String())}}
	plan := assert.Must(s.PlanFiles(t.Context(), s.Viewer, upload, models.ImportOptions{}))(t)

	reservedWhenCold(t, s, func(ctx context.Context) error {
		limited, err := s.PlanFiles(ctx, s.Viewer, upload, models.ImportOptions{})
		assert.NoError(t, err)
		assert.Equal(t, limited.Tally, plan.Tally)
		return nil
	})
}

// largeSource has a config of half a MiB.
func largeSource(id int64, version int) models.Op {
	config := fmt.Sprintf(`{"clientId": "c%d", "notes": %q}`, version, strings.Repeat("n ", 256<<10))
	return site.Put(models.Datasource, id, `{"source_type": 3, "source_config": `+config+`}`)
}

func TestAColdReadOfAFewLargeItemsReservesTheirBytes(t *testing.T) {
	t.Parallel()
	s := site.New(t)
	first := s.Published(largeSource(1, 1), largeSource(2, 1))
	second := s.Published(largeSource(1, 2), largeSource(2, 2))
	reads := map[string]func(context.Context) error{
		"change": func(ctx context.Context) error {
			return assert.ErrorOf(s.Change(ctx, s.Viewer, second.ChangeID))
		},
		"release": func(ctx context.Context) error {
			_, _, err := s.Release(ctx, s.Viewer, second.Revision)
			return err
		},
		"comparison": func(ctx context.Context) error {
			return assert.ErrorOf(s.Compare(ctx, s.Viewer, first.Revision, second.Revision))
		},
	}
	for name, read := range reads {
		if reserved := reservedWhenCold(t, s, read); reserved < 2<<20 {
			t.Errorf("to read a %s of 2 MiB, a request reserved %d bytes", name, reserved)
		}
	}
}
