package client

import (
	"context"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	// reportInterval is a sixth of [models.RouterSilence].
	reportInterval = 15 * time.Second
	// canaryReportInterval is shorter, because a canary's promotion waits for signs of life.
	canaryReportInterval = 2 * time.Second
	// reportGap lets one report stand for a burst of releases.
	reportGap      = 100 * time.Millisecond
	reportTimeout  = 10 * time.Second
	goodbyeTimeout = 2 * time.Second
)

// ReportNow has a report sent soon, as when what BeforeReport would add has changed.
func (f *Follower) ReportNow() { signal(f.reportDue) }

func (f *Follower) keepReporting(ctx context.Context) {
	pauses := newFollowerPauses()
	for {
		interval := reportInterval
		if current := f.Current(); current != nil && current.Cursor.Canary != 0 {
			interval = canaryReportInterval
		}
		select {
		case <-ctx.Done():
			_ = f.report(ctx, goodbyeTimeout, true) // failing that, the fleet sees it fall silent
			return
		case <-f.reportDue:
		case <-time.After(interval):
			f.offerAgain()
		}
		if err := f.report(ctx, reportTimeout, false); err != nil {
			f.log.WarnContext(ctx, "cannot report to the registry; trying again", "error", err)
			sleep(ctx, retryAfter(err)+pauses.NextBackOff())
			f.ReportNow()
			continue
		}
		pauses.Reset()
		sleep(ctx, reportGap)
	}
}

// report is not cut short when ctx ends, or it might arrive after the goodbye.
func (f *Follower) report(ctx context.Context, timeout time.Duration, stopped bool) error {
	status := f.status.Load()
	if status == nil {
		return nil
	}
	report := models.RouterReport{RouterStatus: models.RouterStatus{
		RouterIdentity: f.id,
		Version:        f.opts.Version,
		Cursor:         status.cursor,
		Refused:        status.refusal,
		Stopped:        stopped,
	}}
	if f.opts.BeforeReport != nil {
		f.opts.BeforeReport(&report)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	err := f.client.Report(ctx, report)
	if f.opts.AfterReport != nil {
		f.opts.AfterReport(&report, err)
	}
	return err
}
