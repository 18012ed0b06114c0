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

var errNotReady = &refusal{
	Status:  http.StatusServiceUnavailable,
	Reason:  string(models.Unavailable),
	Message: "the node has not caught up yet; see /status",
}

// readiness says when an operation may run.
type readiness int

const (
	onceCaughtUp readiness = iota
	evenIfStale
)

// handler serves one operation, and adds its counts to the entry for the log.
type handler func(c echo.Context, store *Store, entry *operation) error

// Routes returns the node's HTTP API.
func (n *Node) Routes() *echo.Echo {
	e := server.NewEcho(func(context.Context) error {
		if !n.Ready() {
			return errNotReady
		}
		return nil
	})
	e.HTTPErrorHandler = refuse
	reads := onceCaughtUp
	if n.config.ServeStale {
		reads = evenIfStale
	}
	e.GET(keyPrefix+"*", n.handle(opGet, reads, n.get))
	e.POST("/features/batch", n.handle(opGetBatch, reads, n.getBatch))
	// A write must wait until the node has caught up, or an older message could overwrite it.
	e.POST("/features", n.handle(opPut, onceCaughtUp, put))
	e.DELETE(keyPrefix+"*", n.handle(opDelete, onceCaughtUp, remove))
	e.GET(snapshotPath, n.handle(opSnapshot, onceCaughtUp, n.sendSnapshot))
	e.GET("/status", func(c echo.Context) error {
		if err := bearer.Check(c.Request(), n.config.Token); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, n.Status())
	})
	return e
}

// handle guards and logs an operation.
func (n *Node) handle(op string, when readiness, serve handler) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection() // any web page can post to a loopback port
	guarded := func(c echo.Context, entry *operation) error {
		if err := bearer.Check(c.Request(), n.config.Token); err != nil {
			return err
		}
		if err := origins.Check(c.Request()); err != nil {
			return &refusal{Status: http.StatusForbidden, Reason: string(models.Forbidden), Message: err.Error()}
		}
		store := n.store.Load()
		if store == nil || (when == onceCaughtUp && !n.Ready()) {
			return errNotReady
		}
		return serve(c, store, entry)
	}
	return func(c echo.Context) error {
		entry := operation{op: op, start: time.Now()}
		entry.err = guarded(c, &entry)
		n.opLog.record(c.Request().Context(), entry)
		return entry.err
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
			return out, errNotFound
		}
		return out, err
	})
}

func (n *Node) getBatch(c echo.Context, store *Store, entry *operation) error {
	keys, fields, err := readBatch(c)
	if err != nil {
		return badRequest(err)
	}
	entry.keys = len(keys)
	return n.answer(c, func(out []byte) ([]byte, error) {
		out = append(out, `{"results":[`...)
		for _, key := range keys {
			var found bool
			out, found, err = store.AppendJSON(out, key, fields)
			if err != nil {
				return out, err
			}
			if !found {
				out = append(out, "null"...)
				entry.notFound++
			}
			out = append(out, ',')
			if len(out) > MaxAnswerBytes {
				return out, badRequest(errAnswerTooLarge)
			}
		}
		out = closeWith(out, ']')
		return append(out, '}'), nil
	})
}

var errAnswerTooLarge = fmt.Errorf("the answer would be over %d MiB; ask for fewer keys or fields", MaxAnswerBytes>>20)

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

// answer has build append JSON to a reused buffer, and sends that. If build fails, nothing is sent.
func (n *Node) answer(c echo.Context, build func(out []byte) ([]byte, error)) error {
	buffer := n.answerBuffers.Get().(*[]byte)
	defer n.answerBuffers.Put(buffer)
	out, err := build((*buffer)[:0])
	if cap(out) <= maxKeptBuffer {
		*buffer = out
	}
	if err != nil {
		return err
	}
	_ = c.JSONBlob(http.StatusOK, out) // it fails only if the caller has gone
	return nil
}

func put(c echo.Context, store *Store, entry *operation) error {
	update, err := readBody(c, MaxUpdateBytes)
	if err != nil {
		return badRequest(err)
	}
	return write(c, store, func(batch *Batch) error { return batch.Put(update, entry.start) })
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
		return fmt.Errorf("write to the store: %w", err)
	}
	return c.NoContent(http.StatusNoContent)
}

func readBody(c echo.Context, limit int64) ([]byte, error) {
	// The server sets a new deadline for the connection's next request.
	if err := http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(maxBodyTime)); err != nil {
		return nil, fmt.Errorf("set a deadline for the body: %w", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fmt.Errorf("the body is over the limit of %d MiB", limit>>20)
	}
	return body, err
}
