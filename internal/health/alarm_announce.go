package health

import (
	"fmt"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// maxAlarmItems is how many of its items a notification holds.
const maxAlarmItems = 1000

// announce stores a round's news, and tells people.
func (s *Service) announce(round *alarmRound, news alarmNews) error {
	if err := round.dropAlarms(news.expired); err != nil {
		return fmt.Errorf("forget old alarms: %w", err)
	}
	if err := round.endAlarms(news.recovered); err != nil {
		return fmt.Errorf("end alarms: %w", err)
	}
	for _, source := range slices.Sorted(maps.Keys(news.unwell)) {
		if err := s.raiseAlarms(round, source, news.unwell[source]); err != nil {
			return fmt.Errorf("raise alarms on data source %d: %w", source, err)
		}
	}
	return nil
}

func (s *Service) raiseAlarms(round *alarmRound, source int64, findings []finding) error {
	if incident, found := round.latestIncident(source); found {
		stragglers, news, err := round.splitStragglers(findings, incident)
		if err != nil {
			return err
		}
		if err := s.addToIncident(round, incident, stragglers); err != nil {
			return err
		}
		findings = news
	}
	return s.addToIncident(round, healthstore.Incident{Source: source, At: database.MillisOf(round.Now)}, findings)
}

// addToIncident stores alarms, and tells the teams that have not heard of the incident.
func (s *Service) addToIncident(round *alarmRound, incident healthstore.Incident, findings []finding) error {
	if len(findings) == 0 {
		return nil
	}
	suspects, err := s.suspectsOf(round.Call, findings)
	if err != nil {
		return err
	}
	alarms := make([]*healthstore.Alarm, len(findings))
	for i, f := range findings {
		alarms[i] = &healthstore.Alarm{
			Item:     f.item,
			Incident: incident,
			Teams:    teamsToTell(round.Catalog, f.item),
			Since:    round.Now,
			Baseline: f.baseline,
			Outage:   f.Reads,
			Outcome:  f.Outcome,
			Before:   f.Before,
			After:    f.After,
			Suspect:  suspects[f.item],
		}
	}
	if err := healthstore.SaveAlarms(round.DB, alarms); err != nil {
		return err
	}
	told := teamsOf(round.alarmsOf(incident))
	notification := crossedNotification(round.Catalog, alarms)
	wasTold := func(team string) bool { return slices.Contains(told, team) }
	notification.Teams = slices.DeleteFunc(teamsOf(alarms), wasTold)
	if len(notification.Teams) == 0 {
		return nil
	}
	return notify.Enqueue(round.Call, notification)
}

// alarmsOf lists an incident's alarms, by kind and id.
func (r *alarmRound) alarmsOf(incident healthstore.Incident) (alarms []*healthstore.Alarm) {
	for _, alarm := range r.alarms {
		if alarm.Incident == incident {
			alarms = append(alarms, alarm)
		}
	}
	slices.SortFunc(alarms, byItem)
	return alarms
}

func byItem(a, b *healthstore.Alarm) int { return a.Item.Compare(b.Item) }

// dropAlarms forgets some alarms, and announces the end of each incident that only they held open.
func (r *alarmRound) dropAlarms(expired []*healthstore.Alarm) error {
	slices.SortFunc(expired, byItem)
	open := map[healthstore.Incident][]*healthstore.Alarm{}
	var items []models.Ref
	for _, alarm := range expired {
		items = append(items, alarm.Item)
		if alarm.IsOpen() {
			open[alarm.Incident] = append(open[alarm.Incident], alarm)
		}
	}
	for incident, dropped := range open {
		others := r.alarmsOf(incident)
		if slices.ContainsFunc(others, (*healthstore.Alarm).IsOpen) {
			continue
		}
		notification := droppedNotification(r.Catalog, dropped)
		notification.Teams = teamsOf(slices.Concat(dropped, others))
		if err := notify.Enqueue(r.Call, notification); err != nil {
			return err
		}
	}
	return healthstore.DeleteAlarms(r.DB, items)
}

// endAlarms announces an incident's end once none of its items that are still being read is unwell.
func (r *alarmRound) endAlarms(recovered []*healthstore.Alarm) error {
	incidents := map[healthstore.Incident]bool{}
	for _, alarm := range recovered {
		alarm.EndedAt = r.Now
		incidents[alarm.Incident] = true
	}
	for incident := range incidents {
		alarms := r.alarmsOf(incident)
		holdsItOpen := func(alarm *healthstore.Alarm) bool { return alarm.IsOpen() && r.windows[alarm.Item] != nil }
		if slices.ContainsFunc(alarms, holdsItOpen) {
			continue
		}
		for _, alarm := range alarms {
			if alarm.IsOpen() {
				alarm.EndedAt = r.Now
				recovered = append(recovered, alarm)
			}
		}
		if err := notify.Enqueue(r.Call, recoveredNotification(r.Catalog, alarms)); err != nil {
			return err
		}
	}
	return healthstore.SaveAlarms(r.DB, recovered)
}

// teamsToTell lists an item's team, and those of the sets that read it.
func teamsToTell(published *catalog.Catalog, ref models.Ref) []string {
	teams := []string{published.Item(ref).Meta.Team}
	for _, set := range published.SetsOf(ref) {
		teams = append(teams, set.Meta.Team)
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

func teamsOf(alarms []*healthstore.Alarm) (teams []string) {
	for _, alarm := range alarms {
		teams = append(teams, alarm.Teams...)
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

// notificationAbout names the first of some alarms' items, which is a feature if any is.
func notificationAbout(published *catalog.Catalog, alarms []*healthstore.Alarm) models.Notification {
	first := alarms[0].Item
	notification := models.Notification{Path: paths.Item(first)}
	if item := published.Item(first); item != nil {
		notification.Title = item.Title()
	}
	source := models.Ref{Kind: models.Datasource, ID: alarms[0].Incident.Source}
	if hasMany := len(alarms) > 1 && alarms[1].Item.Kind == first.Kind; hasMany && published.Item(source) != nil {
		notification.Title = published.Item(source).Title()
		notification.Path = paths.Item(source)
	}
	for _, alarm := range alarms[:min(len(alarms), maxAlarmItems)] {
		notification.Items = append(notification.Items, alarm.Item)
	}
	return notification
}

// withOthers adds how many more items of the first one's kind a message is about.
func withOthers(about models.Message, alarms []*healthstore.Alarm) models.Message {
	others := 0
	for _, alarm := range alarms[1:] {
		if alarm.Item.Kind == alarms[0].Item.Kind {
			others++
		}
	}
	if others == 0 {
		return about
	}
	return models.Say("%s (and %s more)", about, others)
}

func describeAlarm(alarm *healthstore.Alarm) models.Message {
	return describeJump(alarm.Item, alarm.Outcome, alarm.Before, alarm.After)
}

func crossedNotification(published *catalog.Catalog, alarms []*healthstore.Alarm) models.Notification {
	notification := notificationAbout(published, alarms)
	notification.Topic = models.TopicThresholdCrossed
	what := withOthers(describeAlarm(alarms[0]), alarms)
	detail := models.Say("%s; no release or drift has touched it lately", what)
	if suspect := commonSuspect(alarms); suspect != nil && suspect.Drift {
		detail = models.Say("%s; the suspect is an edit of %s with SQL", what, suspect.Item)
		notification.Path = paths.DriftOf(suspect.Item)
	} else if suspect != nil {
		detail = models.Say("%s; the suspect is release %s, %q", what, suspect.Revision, suspect.Title)
		notification.Revision = suspect.Revision
		notification.Path = paths.RevertRelease(suspect.Revision)
	}
	notification.Detail = detail.Phrase()
	return notification
}

func recoveredNotification(published *catalog.Catalog, alarms []*healthstore.Alarm) models.Notification {
	notification := notificationAbout(published, alarms)
	notification.Topic = models.TopicRecovered
	notification.Teams = teamsOf(alarms)
	notification.Detail = withOthers(models.Say("%s is read as usual again", alarms[0].Item), alarms).Phrase()
	return notification
}

func droppedNotification(published *catalog.Catalog, alarms []*healthstore.Alarm) models.Notification {
	notification := notificationAbout(published, alarms)
	notification.Topic = models.TopicRecovered
	first := alarms[0].Item
	why := models.Say("%s has not recovered in %s days, so its alert is closed", first, longestAlarmDays)
	if published.Item(first) == nil {
		why = models.Say("%s has been deleted, so its alert is closed", first)
	}
	notification.Detail = withOthers(why, alarms).Phrase()
	return notification
}
