package client

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/tidwall/btree"

	"github.com/featreg/featreg/internal/wire"
	"github.com/featreg/featreg/models"
)

// digestError is a snapshot or delta that does not add up to its cursor.
type digestError struct{ cursor models.Cursor }

func (e digestError) Error() string {
	return fmt.Sprintf("the rows of revision %d do not add up to their digest; does something on the way rewrite JSON?",
		e.cursor.Revision)
}

var errNotTheFeed = errors.New("that is not JSON from featreg's feed")

// feedBody is a snapshot or a delta, with each row still as the feed sent it.
type feedBody struct {
	Cursor string `json:"cursor"`

	Datasources   []models.JSON `json:"datasources"`
	Features      []models.JSON `json:"features"`
	Registrations []models.JSON `json:"registrations"`
	FeatureSets   []models.JSON `json:"featuresets"`

	Ops []feedOp `json:"ops"`
}

type feedOp struct {
	Action models.Action `json:"op"`
	Kind   models.Kind   `json:"kind"`
	ID     int64         `json:"id"`
	Value  models.JSON   `json:"value"`
}

func parseFeedBody(data []byte) (*feedBody, models.Cursor, error) {
	var body feedBody
	if err := wire.ReadAnswer(bytes.NewBuffer(data), &body); err != nil {
		return nil, models.Cursor{}, errNotTheFeed // err could quote a secret
	}
	cursor, ok := models.ParseCursor(body.Cursor)
	if !ok {
		return nil, cursor, errNotTheFeed
	}
	return &body, cursor, nil
}

func decodeSnapshot(data []byte) (*Catalog, error) {
	body, cursor, err := parseFeedBody(data)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Cursor: cursor}
	texts := [models.KindCount][]models.JSON{body.Datasources, body.Features, body.Registrations, body.FeatureSets}
	var digest models.Digest
	for i, kind := range models.AllKinds() {
		c.rows[i] = new(btree.Map[int64, *row])
		for _, added := range newRows(kind, texts[i]) {
			c.rows[i].Load(added.item.ID, added)
			digest += added.digest
		}
	}
	if digest != cursor.Digest {
		return nil, digestError{cursor: cursor}
	}
	return c, nil
}

// newRows decodes on every core, since a router that starts can serve nothing until that is done.
func newRows(kind models.Kind, texts []models.JSON) []*row {
	const leastWorthAGoroutine = 256
	rows := make([]*row, len(texts))
	share := max(leastWorthAGoroutine, len(texts)/runtime.GOMAXPROCS(0)+1)
	var decoding sync.WaitGroup
	for start := 0; start < len(texts); start += share {
		decoding.Go(func() {
			for i := start; i < min(start+share, len(texts)); i++ {
				rows[i] = newRow(kind, texts[i])
			}
		})
	}
	decoding.Wait()
	return rows
}

// with returns the catalog after a delta, and the items that the delta names. Readers of c
// are not disturbed, but two calls on one catalog must not overlap.
func (c *Catalog) with(delta []byte) (next *Catalog, touched []models.Ref, err error) {
	body, cursor, err := parseFeedBody(delta)
	if err != nil {
		return nil, nil, err
	}
	next = &Catalog{Cursor: cursor, rows: c.rows}
	digest := c.Cursor.Digest
	for _, op := range body.Ops {
		if !op.Kind.Valid() {
			return nil, nil, errNotTheFeed
		}
		rows := next.rows[op.Kind.Index()]
		if rows == c.rows[op.Kind.Index()] {
			rows = rows.Copy()
			next.rows[op.Kind.Index()] = rows
		}
		if before, found := rows.Get(op.ID); found {
			digest -= before.digest
		}
		if op.Action == models.Delete {
			rows.Delete(op.ID)
		} else {
			after := newRow(op.Kind, op.Value)
			rows.Set(op.ID, after)
			digest += after.digest
		}
		touched = append(touched, models.Ref{Kind: op.Kind, ID: op.ID})
	}
	if digest != cursor.Digest {
		return nil, nil, digestError{cursor: cursor}
	}
	return next, touched, nil
}
