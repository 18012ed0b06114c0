package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// loadSettles is how long a load must be quiet before its drift is judged. Files are sorted, so
	// a part of one is no fair sample.
	loadSettles = time.Minute
	// alertRest is how long a value must stay within its threshold before crossing it is news again.
	alertRest = 10 * time.Minute
	// alertsNamed is as many alerts as a chat message should list.
	alertsNamed = 10
)

// above reports whether a value crosses a threshold. A threshold of 0 is turned off.
func above[T int64 | float64](value, threshold T) bool { return threshold > 0 && value > threshold }

func millis(micros int64) string { return strconv.FormatFloat(float64(micros)/1000, 'f', 1, 64) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// alertsOf lists the thresholds that are crossed.
func alertsOf(m *models.Monitor, ingestion timeline[batches], graph graphChecks, now time.Time) []models.Alert {
	list := alertList{limits: m.Thresholds, alerts: []models.Alert{}}
	list.checkGraph(graph)
	list.checkBatches(ingestion, now)
	for _, distribution := range m.Distributions {
		list.checkDrift(distribution, now)
	}
	for _, node := range m.Nodes {
		list.checkNode(node)
	}
	for _, source := range m.Sources {
		list.checkSource(source)
	}
	return list.alerts
}

// alertList collects an alert for each threshold that a check finds crossed.
type alertList struct {
	limits models.Thresholds
	alerts []models.Alert
}

func (l *alertList) add(measure models.Measure, subject string, message models.Message) {
	l.alerts = append(l.alerts, models.Alert{Measure: measure, Subject: subject, Message: message})
}

func (l *alertList) checkBatches(ingestion timeline[batches], now time.Time) {
	var recent batches
	for _, at := range ingestion.since(minuteOf(now.Add(-models.MonitorWindow)) + 1) {
		recent.add(*ingestion[at])
	}
	if took, limit := quantileMicros(recent.Times, p99), l.limits.BatchMicros; above(took, limit) {
		message := models.Say("the p99 of graph batches is %s ms, above %s ms", millis(took), millis(limit))
		l.add(models.MeasureBatchTime, onlySubject, message)
	}
}

func (l *alertList) checkDrift(d models.Distribution, now time.Time) {
	load := d.Latest()
	if load.Drift == nil || now.Sub(load.At) < loadSettles {
		return
	}
	enoughValues := min(load.Total(), d.Baseline.Total()) >= leastSample
	if enoughValues && above(*load.Drift, l.limits.Drift) {
		message := models.Say("the distribution of %s has drifted %s from its baseline, above %s",
			d.Name, fmt.Sprintf("%.3f", *load.Drift), l.limits.Drift)
		l.add(models.MeasureDrift, d.Name, message)
	}
}

func (l *alertList) checkNode(node models.Node) {
	if limit := l.limits.NodeLag; !node.Silent && above(node.Lag, limit) {
		message := models.Say("the node %s is %s messages behind, above %s", node.Name, node.Lag, limit)
		l.add(models.MeasureNodeLag, node.Name, message)
	}
}

func (l *alertList) checkSource(source models.SourceHealth) {
	id := strconv.FormatInt(source.SourceID, 10)
	ref := models.Ref{Kind: models.Datasource, ID: source.SourceID}
	if limit := l.limits.ReadMicros; source.Calls >= leastSample && above(source.P99Micros, limit) {
		message := models.Say("the p99 of %s is %s ms, above %s ms", ref, millis(source.P99Micros), millis(limit))
		l.add(models.MeasureReadTime, id, message)
	}
	if limit := l.limits.MissRate; source.Reads >= leastSample && above(source.MissRate, limit) {
		message := models.Say("the miss rate of %s is %s, above %s", ref, percent(source.MissRate), percent(limit))
		l.add(models.MeasureMissRate, id, message)
	}
}

// announcedAlerts are the alerts that people have been told of, each with the time when it ended, or 0 while it lasts.
type announcedAlerts map[string]database.Millis

// with returns a copy that has the current alerts too, and those of them that people have not heard of.
func (a announcedAlerts) with(alerts []models.Alert, now time.Time) (updated announcedAlerts, news []models.Alert) {
	updated = announcedAlerts{}
	for key, ended := range a {
		if ended == 0 {
			updated[key] = database.MillisOf(now)
		} else if now.Sub(ended.Time()) < alertRest {
			updated[key] = ended
		}
	}
	for _, alert := range alerts {
		key := string(alert.Measure) + " " + alert.Subject
		if _, told := updated[key]; !told {
			news = append(news, alert)
		}
		updated[key] = 0
	}
	return updated, news
}

// judgeThresholds writes only when an alert starts or ends.
func (s *Service) judgeThresholds(ctx context.Context) error {
	c := s.replica.CallAs(ctx, state.System())
	m, err := s.describeMonitor(ctx, c)
	if err != nil {
		return err
	}
	stored, err := alertSeries.Load(c.DB)
	if err != nil {
		return fmt.Errorf("read the announced alerts: %w", err)
	}
	if updated, _ := stored[onlySubject].with(m.Alerts, c.Now); maps.Equal(updated, stored[onlySubject]) {
		return nil
	}
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error { return announceAlerts(tx, m.Alerts) })
}

// announceAlerts sends one notification for each measure with news, unless another replica just has.
func announceAlerts(tx *state.Tx, alerts []models.Alert) error {
	stored, err := alertSeries.Load(tx.DB)
	if err != nil {
		return fmt.Errorf("read the announced alerts: %w", err)
	}
	updated, news := stored[onlySubject].with(alerts, tx.Now)
	news, err = withoutAlarmed(tx.Call, news)
	if err != nil {
		return err
	}
	byMeasure := map[models.Measure][]models.Alert{}
	for _, alert := range news {
		byMeasure[alert.Measure] = append(byMeasure[alert.Measure], alert)
	}
	for _, measure := range slices.Sorted(maps.Keys(byMeasure)) {
		if err := notify.Enqueue(tx.Call, notificationOf(byMeasure[measure])); err != nil {
			return err
		}
	}
	return alertSeries.Save(tx.DB, map[string]announcedAlerts{onlySubject: updated}, database.MillisOf(tx.Now), 1)
}

// withoutAlarmed leaves out the miss rates of the sources that people have heard of through their features.
func withoutAlarmed(c *state.Call, alerts []models.Alert) ([]models.Alert, error) {
	alarms, err := healthstore.Alarms(c.DB)
	if err != nil {
		return nil, fmt.Errorf("read the alarms: %w", err)
	}
	alarmed := map[string]bool{}
	for _, alarm := range alarms {
		alarmed[strconv.FormatInt(alarm.Incident.Source, 10)] = true
	}
	return slices.DeleteFunc(alerts, func(alert models.Alert) bool {
		return alert.Measure == models.MeasureMissRate && alarmed[alert.Subject]
	}), nil
}

func notificationOf(alerts []models.Alert) models.Notification {
	var subjects []string
	for _, alert := range alerts[:min(len(alerts), alertsNamed)] {
		subjects = append(subjects, alert.Subject)
	}
	detail := alerts[0].Message
	if len(alerts) > 1 {
		detail = models.Say("%s (and %s more)", detail, len(alerts)-1)
	}
	title := string(alerts[0].Measure) + ": " + strings.Join(subjects, ", ")
	return models.Notification{
		Topic:  models.TopicThresholdCrossed,
		Title:  title,
		Detail: detail.Phrase(),
		Path:   paths.Monitor,
	}
}
