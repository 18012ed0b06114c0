package node

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// A snapshot is a tar of a Pebble checkpoint, which holds the Kafka position with the data.
const (
	snapshotPath = "/snapshot"
	snapshotType = "application/x-tar"
	// endMarker is the last entry. A tar that is cut between two files looks whole without it.
	// It holds the SHA-256 of all that comes before its content. The first release left it empty.
	endMarker = "END"
	// stallTimeout is how long either end of a transfer waits for the other.
	stallTimeout = time.Minute
)

var errSendingAlready = &refusal{
	Status:  http.StatusTooManyRequests,
	Reason:  string(models.Throttled),
	Message: "this node is sending a snapshot already",
}

// sendSnapshot sends one at a time, since each keeps files on the disk that the store has finished with.
func (n *Node) sendSnapshot(c echo.Context, store *Store, _ *operation) error {
	if !n.sendingSnapshot.TryLock() {
		return errSendingAlready
	}
	defer n.sendingSnapshot.Unlock()
	dir := n.path(outgoingDir)
	defer os.RemoveAll(dir)
	if err := store.db.Checkpoint(dir, pebble.WithFlushedWAL()); err != nil {
		return fmt.Errorf("take a checkpoint of the store: %w", err)
	}

	ctx, cancel := server.UntilShutdown(c.Request().Context())
	defer cancel()
	control := http.NewResponseController(c.Response())
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // it fails only on a connection that is gone
	c.Response().Header().Set(echo.HeaderContentType, snapshotType)
	if err := writeSnapshot(deadlineWriter{ctx: ctx, out: c.Response(), control: control}, dir); err != nil {
		return fmt.Errorf("send the snapshot: %w", err)
	}
	return nil
}

func writeSnapshot(out io.Writer, dir string) error {
	digest := sha256.New()
	archive := tar.NewWriter(io.MultiWriter(out, digest))
	if err := archive.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: endMarker, Mode: 0o600, Size: sha256.Size}); err != nil {
		return err
	}
	if _, err := archive.Write(digest.Sum(nil)); err != nil {
		return err
	}
	return archive.Close()
}

// deadlineWriter gives each write of a long answer a deadline of its own, and fails once ctx has ended.
type deadlineWriter struct {
	ctx     context.Context
	out     io.Writer
	control *http.ResponseController
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	if err := w.control.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}
