package ui

import (
	"context"

	"github.com/featreg/featreg/internal/localtime"
)

// ZoneName names the reader's time zone, or gives its offset if it has no name.
func ZoneName(ctx context.Context) string {
	now := FrameOf(ctx).Now
	if name := localtime.Name(now.Location()); name != "" {
		return name
	}
	return now.Format("UTC-07:00")
}
