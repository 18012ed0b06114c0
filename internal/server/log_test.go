package server_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestALineIsInTheLogAsSoonAsItIsLogged(t *testing.T) {
	var out strings.Builder
	server.NewLogger(&out, true, slog.LevelInfo).Info("the last words")
	assert.Contains(t, out.String(), "the last words")
}
