package backup_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestAPathThatCannotHoldABackupIsNotSaidToExist(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	assert.NoError(t, os.WriteFile(file, nil, 0o600))
	err := backup.Write(t.Context(), site.New(t).DB.URL, filepath.Join(file, "backup.db"))
	assert.ErrorIs(t, err, syscall.ENOTDIR)
}
