package testkit

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// browserTime ends a test that waits for something that never appears.
const browserTime = 3 * time.Minute

// Browser starts headless Chromium with an empty profile and returns the
// chromedp context of its first tab. chromedp turns the sandbox off only for root.
func Browser(t testing.TB) context.Context {
	t.Helper()
	path := Program(t, "chromium", "google-chrome", "chromium-browser")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)
	ctx, cancel := context.WithTimeout(context.Background(), browserTime)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	assert.NoError(t, chromedp.Do(ctx))
	return ctx
}
