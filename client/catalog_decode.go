package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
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

// snapshotBody is the whole catalog, as the feed sends it.
type snapshotBody struct {
	Cursor        string  `json:"cursor"`
	Datasources   rowList `json:"datasources"`
	Features      rowList `json:"features"`
	Registrations rowList `json:"registrations"`
	FeatureSets   rowList `json:"featuresets"`
}

// decodeSnapshot reads a catalog. If that fails, it returns the reader's own error where there is one.
func decodeSnapshot(in io.Reader) (*Catalog, error) {
	var body snapshotBody
	lists := [models.KindCount]*rowList{&body.Datasources, &body.Features, &body.Registrations, &body.FeatureSets}
	for i, kind := range models.AllKinds() {
		lists[i].kind = kind
	}
	source := &notingReader{Reader: in}
	err := wire.ReadAnswer(source, &body)
	if source.failure != nil {
		return nil, source.failure
	}
	cursor, ok := models.ParseCursor(body.Cursor)
	if err != nil || !ok {
		return nil, errNotTheFeed // err could quote a secret
	}

	c := &Catalog{Cursor: cursor}
	var digest models.Digest
	for i, list := range lists {
		c.rows[i] = new(btree.Map[int64, *row])
		list.decoding.Wait()
		for _, added := range list.rows {
			c.rows[i].Load(added.item.ID, added)
			digest += added.digest
		}
	}
	if digest != cursor.Digest {
		return nil, digestError{cursor: cursor}
	}
	return c, nil
}

// notingReader keeps its reader's failure, which tells a broken connection from broken JSON.
type notingReader struct {
	io.Reader
	failure error
}

func (r *notingReader) Read(buffer []byte) (int, error) {
	read, err := r.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return read, err
}

// rowsPerGoroutine is enough work to be worth starting one.
const rowsPerGoroutine = 256

// rowList decodes the rows of one kind on other cores while the rest still arrive, since a router that
// starts can serve nothing until all are done.
type rowList struct {
	kind     models.Kind
	rows     []*row // complete once decoding is over
	decoding sync.WaitGroup
}

// UnmarshalJSONFrom reads an array of rows.
func (l *rowList) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if opening, err := in.ReadToken(); err != nil || opening.Kind() != '[' {
		return errNotTheFeed
	}
	for in.PeekKind() != ']' {
		batch := make([]*row, 0, rowsPerGoroutine)
		for len(batch) < rowsPerGoroutine && in.PeekKind() != ']' {
			text, err := in.ReadValue()
			if err != nil {
				return err
			}
			batch = append(batch, &row{text: models.JSON(text)})
		}
		l.rows = append(l.rows, batch...)
		l.decoding.Go(func() {
			for _, pending := range batch {
				pending.decode(l.kind)
			}
		})
	}
	_, err := in.ReadToken()
	return err
}

// deltaBody is what one or more releases did, with each row still as the feed sent it.
type deltaBody struct {
	Cursor string    `json:"cursor"`
	Ops    []deltaOp `json:"ops"`
}

type deltaOp struct {
	Action models.Action `json:"op"`
	Kind   models.Kind   `json:"kind"`
	ID     int64         `json:"id"`
	Value  models.JSON   `json:"value"`
}

// with returns the catalog after a delta, and the items that the delta names. Readers of c
// are not disturbed, but two calls on one catalog must not overlap.
func (c *Catalog) with(delta []byte) (next *Catalog, touched []models.Ref, err error) {
	var body deltaBody
	err = wire.ReadAnswer(bytes.NewBuffer(delta), &body)
	cursor, ok := models.ParseCursor(body.Cursor)
	if err != nil || !ok {
		return nil, nil, errNotTheFeed // err could quote a secret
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
			after := &row{text: op.Value}
			after.decode(op.Kind)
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
