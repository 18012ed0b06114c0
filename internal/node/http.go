package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/bearer"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// Limits on requests, besides those on an update.
const (
	MaxBatchBytes  = 8 << 20
	MaxAnswerBytes = 32 << 20
	maxBodyTime    = 30 * time.Second
	// maxKeptBuffer keeps one large answer from staying in memory.
	maxKeptBuffer = 256 << 10
)

// keyPrefix is followed by a key, which may hold slashes.
const keyPrefix = "/features/"

var errNotReady = &refusal{http.StatusServiceUnavailable, string(models.Unavailable), "the node has not caught up yet; see /status"}

// Routes returns the node's HTTP API.
func (n *Node) Routes() *echo.Echo {
	e := server.NewEcho(func(context.Context) error {
		if !n.Ready() {
			return errNotReady
		}
		return nil
	})
	e.HTTPErrorHandler = refuse
	// A write must wait until the node has caught up, or an older message could overwrite it.
	reads, writes := n.config.ServeStale, false
	e.GET(keyPrefix+"*", n.handle(opGet, reads, n.get))
	e.POST("/features/batch", n.handle(opGetBatch, reads, n.getBatch))
	e.POST("/features", n.handle(opPut, writes, put))
	e.DELETE(keyPrefix+"*", n.handle(opDelete, writes, remove))
	e.GET(snapshotPath, n.handle(opSnapshot, false, n.snapshot))
	e.GET("/status", func(c echo.Context) error {
		if err := bearer.Check(c.Request(), n.config.Token); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, n.Status())
	})
	return e
}

// handle guards and logs an operation. One that is early may run before the node has caught up.
func (n *Node) handle(op string, early bool, serve func(echo.Context, *Store, *operation) error) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection() // any web page can post to a loopback port
	run := func(c echo.Context, done *operation) error {
		if err := bearer.Check(c.Request(), n.config.Token); err != nil {
			return err
		}
		if err := origins.Check(c.Request()); err != nil {
			return &refusal{http.StatusForbidden, string(models.Forbidden), err.Error()}
		}
		store := n.store.Load()
		if store == nil || !early && !n.Ready() {
			return errNotReady
		}
		return serve(c, store, done)
	}
	return func(c echo.Context) error {
		done := operation{op: op, start: time.Now()}
		done.err = run(c, &done)
		n.ops.record(c.Request().Context(), done)
		return done.err
	}
}

func keyOf(c echo.Context) string { return strings.TrimPrefix(c.Request().URL.Path, keyPrefix) }

func (n *Node) get(c echo.Context, store *Store, _ *operation) error {
	key := keyOf(c)
	if err := checkKey(len(key)); err != nil {
		return badRequest(err)
	}
	return n.answer(c, func(out []byte) ([]byte, error) {
		out, found, err := store.AppendJSON(out, key, nil)
		if err == nil && !found {
			err = errNotFound
		}
		return out, err
	})
}

func (n *Node) getBatch(c echo.Context, store *Store, done *operation) error {
	keys, fields, err := readBatch(c)
	if err != nil {
		return badRequest(err)
	}
	done.keys = len(keys)
	return n.answer(c, func(out []byte) (_ []byte, err error) {
		out = append(out, `{"results":[`...)
		for _, key := range keys {
			var found bool
			if out, found, err = store.AppendJSON(out, key, fields); err != nil {
				return out, err
			}
			if !found {
				out = append(out, "null"...)
				done.notFound++
			}
			if out = append(out, ','); len(out) > MaxAnswerBytes {
				return out, badRequest(fmt.Errorf("the answer would be over %d MiB; ask for fewer keys or fields", MaxAnswerBytes>>20))
			}
		}
		return append(closeWith(out, ']'), '}'), nil
	})
}

func readBatch(c echo.Context) (keys []string, fields Fields, err error) {
	body, err := readBody(c, MaxBatchBytes)
	if err != nil {
		return nil, nil, err
	}
	var asked struct {
		Keys   []string `json:"keys"`
		Fields []string `json:"fields"`
	}
	if err := json.Unmarshal(body, &asked, json.RejectUnknownMembers(true)); err != nil {
		return nil, nil, fmt.Errorf(`the body must be {"keys": […], "fields": […]}, with strings: %w`, err)
	}
	if asked.Keys == nil || len(asked.Keys) > models.MaxNodeBatchKeys {
		return nil, nil, fmt.Errorf(`"keys" must be a list of up to %d keys`, models.MaxNodeBatchKeys)
	}
	if asked.Fields != nil {
		fields = Fields{}
	}
	for _, name := range asked.Fields {
		fields[name] = true
	}
	return asked.Keys, fields, nil
}

// answer sends the JSON that build appends to a reused buffer, unless it fails.
func (n *Node) answer(c echo.Context, build func(out []byte) ([]byte, error)) error {
	buffer := n.buffers.Get().(*[]byte)
	defer n.buffers.Put(buffer)
	out, err := build((*buffer)[:0])
	if cap(out) <= maxKeptBuffer {
		*buffer = out
	}
	if err == nil {
		_ = c.JSONBlob(http.StatusOK, out) // it fails only if the caller has gone
	}
	return err
}

func put(c echo.Context, store *Store, done *operation) error {
	update, err := readBody(c, MaxUpdateBytes)
	if err != nil {
		return badRequest(err)
	}
	return write(c, store, func(batch *Batch) error { return batch.Put(update, done.start) })
}

func remove(c echo.Context, store *Store, _ *operation) error {
	return write(c, store, func(batch *Batch) error { return batch.Delete(keyOf(c)) })
}

// write acknowledges a change once it is on the disk.
func write(c echo.Context, store *Store, change func(*Batch) error) error {
	batch := store.NewBatch()
	defer batch.Close()
	if err := change(batch); err != nil {
		return badRequest(err)
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func readBody(c echo.Context, limit int64) ([]byte, error) {
	// The server sets a new deadline for the connection's next request.
	if err := http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(maxBodyTime)); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fmt.Errorf("the body is over the limit of %d MiB", limit>>20)
	}
	return body, err
}
