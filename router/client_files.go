package router

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/redisson"
)

// watchedFiles is a [store.Folder] that remembers what was read from it.
type watchedFiles struct {
	clients *clients
	content map[string][]byte
}

var _ redisson.RouterFolder = (*watchedFiles)(nil)

func (w *watchedFiles) ReadFile(name string) ([]byte, error) {
	if strings.ContainsAny(name, `/\`) {
		return nil, errors.New("a client file must be in the folder itself")
	}
	content, err := fs.ReadFile(w.clients.folder, name)
	w.content[name] = content
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoClientFile
	}
	return content, err
}

func (w *watchedFiles) Versions(name string) [][]byte { return w.clients.history.of(name) }

func (w *watchedFiles) Logger() *slog.Logger { return w.clients.log }

func (w *watchedFiles) changed() bool {
	for name, seen := range w.content {
		if content, _ := fs.ReadFile(w.clients.folder, name); !bytes.Equal(content, seen) {
			return true
		}
	}
	return false
}

// keptVersions counts a file's newest version too.
const keptVersions = 5

// fileHistory has the last good versions of each client file, newest first. While a password is being changed,
// some servers still want an earlier one.
type fileHistory struct {
	mu       sync.Mutex
	versions map[string][][]byte
}

func (h *fileHistory) add(files map[string][]byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.versions == nil {
		h.versions = map[string][][]byte{}
	}
	for name, content := range files {
		versions := [][]byte{content}
		for _, earlier := range h.versions[name] {
			if len(versions) < keptVersions && !bytes.Equal(earlier, content) {
				versions = append(versions, earlier)
			}
		}
		h.versions[name] = versions
	}
}

func (h *fileHistory) of(name string) [][]byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.versions[name])
}

// warnOfUnusedSecrets tells whoever has published a password why nothing came of it. If it were used,
// changing a source's clientId would send its password, which the author need not know, to another team's server.
func (c *clients) warnOfUnusedSecrets(edits []models.Edit) {
	for _, edit := range edits {
		if edit.Kind != models.Datasource || edit.After == nil {
			continue
		}
		config := edit.After.Text(models.ColSourceConfig)
		isUnchanged := edit.Before != nil && edit.Before.Text(models.ColSourceConfig) == config
		if !isUnchanged && edit.After.Masked().Text(models.ColSourceConfig) != config {
			c.log.Warn("a secret in source_config is not used: this router takes credentials only from client files",
				"source", edit.ID)
		}
	}
}
