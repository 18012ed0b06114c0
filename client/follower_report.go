package client

import (
	"context"
	"math/rand/v2"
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

// A release, or the loss of a replica, happens to a whole fleet at once. The first routers hold their reports
// back, or those would compete with the registry's work for the last.
const (
	reportAfterRelease   = 150 * time.Millisecond
	reportAfterReconnect = time.Second
)

// ReportNow has a report sent soon, as when what BeforeReport would add has changed.
func (f *Follower) ReportNow() { signal(f.reportDue) }

// reportIn has a report sent after one to two times the delay, unless one is planned already.
func (f *Follower) reportIn(delay time.Duration) {
	if alreadyPlanned := f.reportPlanned.Swap(true); alreadyPlanned {
		return
	}
	time.AfterFunc(delay+rand.N(delay), func() {
		f.reportPlanned.Store(false)
		f.ReportNow()
	})
}

// reportConnected repeats the status, for a replica that is another, or has lost the last report.
func (f *Follower) reportConnected(again bool) {
	if again && f.status.Load().isRoutine() {
		f.reportIn(reportAfterReconnect)
		return
	}
	f.ReportNow()
}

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
