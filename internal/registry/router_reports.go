package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// ReportRouter takes a router's word for what it serves. If a canary has chosen the router, its refusal
// of that canary aborts it before the call returns. Anything else is accepted even while the database is down.
func (r *Registry) ReportRouter(ctx context.Context, actor Actor, report models.RouterReport) error {
	if err := r.Authorize(actor, auth.ReadFeed, auth.Anywhere); err != nil {
		return err
	}
	if err := checkReport(&report); err != nil {
		return err
	}
	status := report.RouterStatus
	serving, _ := models.ParseCursor(status.Cursor)
	var refused models.Cursor
	if status.Refused != nil {
		refused, _ = models.ParseCursor(status.Refused.Cursor)
		status.Refused = &models.RouterRefusal{Cursor: status.Refused.Cursor, Reason: presentable(status.Refused.Reason)}
	}
	r.lookUpName(ctx, actor, status.Name, serving.Canary != 0 || refused.Canary != 0)

	v, now := r.view.Load(), r.Now()
	latest, files := newContact(status, actor.token, database.MillisOf(now))
	// A canary's healthy time waits for signs of life from its routers.
	last, err := r.roster.note(latest, files, serving.Canary != 0, v)
	if err != nil {
		return err
	}
	r.takeSources(report.Sources)
	counts := v.countsOfKnownFeatures(report.Usage, serving.Canary)
	if report.Usage != nil {
		defer r.intake.add(models.DayOf(now), counts) // after the canary is judged, or they would be in its past too
	}

	canary := v.canaryCountingOn(&status, now)
	if canary == nil {
		return nil
	}
	switch v.cursorWith(canary, v.cursor) {
	case refused:
		return r.failCanary(ctx, canary, models.Say("the router %s refused it: %s", status.Name, status.Refused.Reason))
	case serving:
		if report.Usage != nil {
			r.judgeCanary(ctx, v, canary, counts, last.servedCanary() == canary.Change)
		}
	}
	return nil
}

// presentable mends a refusal's reason. However it is worded, a refusal must get through.
func presentable(reason string) string {
	reason = strings.ToValidUTF8(strings.ReplaceAll(reason, "\x00", ""), "")
	return models.Clip(models.MaskText(reason), models.MaxRefusalChars)
}

// servedCanary returns the canary in the contact's cursor, or 0. The contact may be nil.
func (c *contact) servedCanary() int64 {
	if c == nil {
		return 0
	}
	serving, _ := models.ParseCursor(c.Cursor)
	return serving.Canary
}

// lookUpName asks the database who has a name, in the two cases where what this replica has heard is not
// enough: it would refuse the report, or the report could decide a canary. Other reports cost no query.
func (r *Registry) lookUpName(ctx context.Context, actor Actor, name string, ofCanary bool) {
	holder, known, confirmed := r.roster.holderOf(name)
	disputed := known && holder != actor.token
	inDoubt := disputed || ofCanary && !confirmed
	if !inDoubt || actor.stale {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_ = r.loadRouters(ctx, name) // without the database, this replica goes by what it has heard
}

func checkReport(report *models.RouterReport) error {
	if err := checkStatus(report.RouterStatus); err != nil {
		return err
	}
	if err := checkReads(report); err != nil {
		return err
	}
	return checkSources(report.Sources)
}

func checkStatus(status models.RouterStatus) error {
	if _, ok := models.ParseCursor(status.Cursor); !ok && status.Cursor != "" {
		return models.RefuseField("cursor", "%s must be a cursor that the feed gave", "cursor")
	}
	if status.Refused != nil {
		if _, ok := models.ParseCursor(status.Refused.Cursor); !ok {
			return models.RefuseField("refused.cursor", "%s must be a cursor that the feed gave", "refused.cursor")
		}
	}
	if err := status.Check(); err != nil {
		return err
	}
	return models.CheckField("version", status.Version, models.MaxRouterNameChars)
}

func checkReads(report *models.RouterReport) error {
	if len(report.Usage) > models.MaxReportedFeatures || len(report.ClientFiles) > models.MaxClientFiles ||
		len(report.Understands) > models.MaxLabels {
		return models.Refuse(models.TooLarge, "a report can name %s features, %s client files and %s extensions",
			models.MaxReportedFeatures, models.MaxClientFiles, models.MaxLabels)
	}
	for _, counts := range report.Usage {
		if !counts.Valid() {
			return models.RefuseField("usage", "the counts of feature %s do not add up", counts.FeatureID)
		}
	}
	const maxFileChars = 255
	for _, name := range slices.Concat(report.ClientFiles, report.Understands) {
		if err := models.CheckField("client_files", name, maxFileChars); err != nil {
			return err
		}
	}
	if len(encodeFiles(report.ClientFiles)) > models.MaxClientFilesBytes {
		return models.Refuse(models.TooLarge, "the names of a router's client files can take %s KiB", models.MaxClientFilesBytes>>10)
	}
	return nil
}
