package ui

import (
	"context"

	"github.com/featreg/featreg/internal/i18n"
)

// Title is that of a change or a release. It is translated if featreg gave it.
func Title(ctx context.Context, title string) string { return i18n.Translate(ctx, i18n.Title(title)) }
