package node

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const busySourcePause = 2 * time.Second

var errSourceBusy = errors.New("it is busy")

// warm fills the store's folder with a snapshot. It keeps asking while a source is only busy.
func (n *Node) warm(ctx context.Context) error {
	askSources := func() (struct{}, error) {
		err := n.warmFromAny(ctx)
		if errors.Is(err, errSourceBusy) {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}
	pauses := backoff.NewConstantBackOff(busySourcePause)
	_, err := backoff.Retry(ctx, askSources, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return fmt.Errorf("nothing gave a snapshot; leave out --warm-from to start empty\n%w", err)
	}
	return nil
}

// warmFromAny stops at the first source that gives a whole snapshot. Its error has each source's failure.
func (n *Node) warmFromAny(ctx context.Context) error {
	var failures []error
	for _, source := range n.config.WarmFrom {
		log := n.config.Log.With("source", source.String())
		log.InfoContext(ctx, "asking for a snapshot")
		err := n.warmFrom(ctx, source)
		if err == nil {
			log.InfoContext(ctx, "warmed from a snapshot")
			return nil
		}
		log.WarnContext(ctx, "got no snapshot", "error", err)
		failures = append(failures, fmt.Errorf("%v: %w", source, err))
	}
	return errors.Join(failures...)
}

// warmFrom leaves either a whole store or none.
func (n *Node) warmFrom(ctx context.Context, source WarmSource) error {
	dir := n.path(incomingDir)
	defer os.RemoveAll(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return fmt.Errorf("create a folder for the snapshot: %w", err)
	}
	if err := n.receive(ctx, source, dir); err != nil {
		return err
	}
	if err := n.readThrough(ctx, dir); err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	if err := os.Rename(dir, n.path(storeDir)); err != nil {
		return fmt.Errorf("make the snapshot the store: %w", err)
	}
	return syncDir(n.config.Dir)
}

func (n *Node) receive(ctx context.Context, source WarmSource, dir string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("it sent nothing for %v", stallTimeout)) })
	defer stall.Stop()
	snapshot, err := source.open(ctx, n.config.WarmToken)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return unpackSnapshot(stallReader{ctx: ctx, in: snapshot, stall: stall}, dir)
}

// stallReader restarts a timer whenever data arrives, and fails once ctx has ended.
type stallReader struct {
	ctx   context.Context
	in    io.Reader
	stall *time.Timer
}

func (r stallReader) Read(buffer []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.in.Read(buffer)
	if n > 0 {
		r.stall.Reset(stallTimeout)
	}
	return n, err
}

func unpackSnapshot(in io.Reader, dir string) error {
	digest := sha256.New()
	archive := tar.NewReader(io.TeeReader(in, digest))
	for {
		entry, err := archive.Next()
		if errors.Is(err, tar.ErrHeader) {
			return errors.New("it is damaged, or not a snapshot")
		}
		if err != nil {
			return fmt.Errorf("the snapshot broke off: %w", err)
		}
		if entry.Name == endMarker {
			if err := checkDigest(archive, digest.Sum(nil)); err != nil {
				return err
			}
			return syncDir(dir)
		}
		isPlainName := filepath.IsLocal(entry.Name) && entry.Name == filepath.Base(entry.Name)
		if entry.Typeflag != tar.TypeReg || !isPlainName {
			return fmt.Errorf("the snapshot holds %q, which is not one of a store's files", entry.Name)
		}
		if err := saveFile(filepath.Join(dir, entry.Name), archive); err != nil {
			return fmt.Errorf("the snapshot broke off: %w", err)
		}
	}
}

func checkDigest(marker io.Reader, received []byte) error {
	sent, err := io.ReadAll(io.LimitReader(marker, sha256.Size))
	if err != nil {
		return fmt.Errorf("the snapshot broke off: %w", err)
	}
	if len(sent) > 0 && !bytes.Equal(sent, received) {
		return errors.New("the snapshot is damaged: its checksum is wrong")
	}
	return nil
}

// readThrough has Pebble check every block of values. That finds the damage that the snapshot's
// own checksum cannot: in a snapshot that has none, or on the disk of the node that made it.
func (n *Node) readThrough(ctx context.Context, dir string) (err error) {
	db, err := pebble.Open(dir, &pebble.Options{
		ReadOnly: true,
		Logger:   pebbleLog{Logger: pebble.DefaultLogger, log: n.config.Log},
		// The read returns the error. By default, Pebble would end the process.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return scan(db, nil, func(_, _ []byte) error { return ctx.Err() })
}

func saveFile(path string, content io.Reader) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}

func syncDir(path string) error {
	dir, err := vfs.Default.OpenDir(path)
	if err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	defer dir.Close()
	if err := dir.Sync(); err != nil {
		return fmt.Errorf("flush %s to the disk: %w", path, err)
	}
	return nil
}
