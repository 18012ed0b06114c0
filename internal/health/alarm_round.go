package health

import (
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// alarmKept is how long an alarm keeps its baseline after it has ended: until the outage has left the item's past.
	alarmKept = (baseline.Minutes + 2) * time.Minute
	// longestAlarm is when a rate that never went back is taken to be meant.
	longestAlarm     = longestAlarmDays * 24 * time.Hour
	longestAlarmDays = 7
)

// alarmRound is one judging of all items.
type alarmRound struct {
	*state.Call
	pasts   map[models.Ref]past
	windows map[models.Ref]*baseline.Windows
	alarms  map[models.Ref]*healthstore.Alarm
}

// alarmNews is what a round changes.
type alarmNews struct {
	// unwell has the items that have just become so, by data source.
	unwell    map[int64][]finding
	recovered []*healthstore.Alarm
	// expired are to be forgotten. One that is still open has lasted too long, or its item has been deleted.
	expired []*healthstore.Alarm
}

type finding struct {
	baseline.Finding
	item     models.Ref
	baseline baseline.Baseline
}

func (n alarmNews) isEmpty() bool { return len(n.unwell)+len(n.recovered)+len(n.expired) == 0 }

func (r *alarmRound) findNews() (news alarmNews, err error) {
	r.alarms, err = healthstore.Alarms(r.DB)
	if err != nil {
		return news, fmt.Errorf("read the alarms: %w", err)
	}
	for ref, alarm := range r.alarms {
		switch {
		case r.hasExpired(alarm):
			news.expired = append(news.expired, alarm)
			delete(r.alarms, ref)
		case alarm.IsOpen() && alarm.Baseline.HasRecovered(r.windowsSince(ref, alarm.Since), alarm.Outage):
			news.recovered = append(news.recovered, alarm)
		}
	}
	news.unwell = r.findUnwell()
	return news, nil
}

func (r *alarmRound) hasExpired(alarm *healthstore.Alarm) bool {
	if r.Catalog.Item(alarm.Item) == nil {
		return true
	}
	if alarm.IsOpen() {
		return r.Now.Sub(alarm.Since) > longestAlarm
	}
	return r.Now.Sub(alarm.EndedAt) > alarmKept
}

// windowsSince leaves out the longer windows while they reach back before a time.
func (r *alarmRound) windowsSince(ref models.Ref, since time.Time) (windows baseline.Windows) {
	if known := r.windows[ref]; known != nil {
		windows = *known
	}
	passed := r.Now.Truncate(time.Minute).Sub(since)
	if passed < baseline.Middle {
		windows.Middle = models.Outcomes{}
	}
	if passed < baseline.Slow {
		windows.Slow = models.Outcomes{}
	}
	return windows
}

// findUnwell also takes the items that are probably unwell, if their source has one that certainly is.
// So a source's first message names most of them.
func (r *alarmRound) findUnwell() map[int64][]finding {
	bySource := map[int64][]finding{}
	var probable []finding
	for ref := range r.windows {
		alarm := r.alarms[ref]
		if alarm.IsOpen() {
			continue
		}
		usual := r.pasts[ref].baseline.OrAssumed()
		var wellSince time.Time
		if alarm != nil {
			usual, wellSince = alarm.Baseline, alarm.EndedAt
		}
		windows := r.windowsSince(ref, wellSince)
		if certain, found := usual.Check(windows); found && r.Catalog.Item(ref) != nil {
			source := r.sourceOf(ref)
			bySource[source] = append(bySource[source], finding{Finding: certain, item: ref, baseline: usual})
		} else if likely, found := usual.CheckAlongside(windows); found && r.Catalog.Item(ref) != nil {
			probable = append(probable, finding{Finding: likely, item: ref, baseline: usual})
		}
	}
	for _, f := range probable {
		if source := r.sourceOf(f.item); len(bySource[source]) > 0 {
			bySource[source] = append(bySource[source], f)
		}
	}
	for _, findings := range bySource {
		slices.SortFunc(findings, func(a, b finding) int { return a.item.Compare(b.item) })
	}
	return bySource
}

// sourceOf returns 0 for an item that reads no data source.
func (r *alarmRound) sourceOf(ref models.Ref) int64 {
	if chain, ok := r.Catalog.ChainOf(ref); ok {
		return chain.Source.ID
	}
	return 0
}

// latestIncident returns a source's last incident that is still open, if it began within the slow window.
func (r *alarmRound) latestIncident(source int64) (latest healthstore.Incident, found bool) {
	for _, alarm := range r.alarms {
		if alarm.IsOpen() && alarm.Incident.Source == source && alarm.Incident.At > latest.At {
			latest = alarm.Incident
		}
	}
	return latest, latest.At != 0 && r.Now.Sub(latest.At.Time()) <= freshKept
}

// splitStragglers tells the items that were well when an incident was announced, and so are news, from those
// that only took longer to prove.
func (r *alarmRound) splitStragglers(
	findings []finding, incident healthstore.Incident,
) (stragglers, news []finding, err error) {
	announced := incident.At.Time()
	then := healthstore.Reads{}
	add := func(at time.Time, ref models.Ref, outcomes models.Outcomes) {
		if !at.After(announced) {
			then.Add(ref, ownFault(ref, outcomes))
		}
	}
	from := announced.Add(-baseline.Quick)
	if err := healthstore.EachRead(r.DB, healthstore.Fresh, shardsOf(itemsOf(findings)), from, add); err != nil {
		return nil, nil, fmt.Errorf("read the reads at the start of an incident: %w", err)
	}
	for _, f := range findings {
		if f.baseline.IsWell(then[f.item]) {
			news = append(news, f)
		} else {
			stragglers = append(stragglers, f)
		}
	}
	return stragglers, news, nil
}

func itemsOf(findings []finding) []models.Ref {
	items := make([]models.Ref, len(findings))
	for i, f := range findings {
		items[i] = f.item
	}
	return items
}
