package health

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Outages sums up what is unwell now as it was announced, the latest first.
// Unless of is nil, it keeps what makes that item unwell.
func (s *Service) Outages(ctx context.Context, actor state.Actor, of *models.Ref) ([]models.Outage, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	alarms, err := alarmsOn(c, of)
	if err != nil {
		return nil, err
	}
	var incidents []healthstore.Incident
	byIncident := map[healthstore.Incident][]*healthstore.Alarm{}
	for _, alarm := range alarms {
		if byIncident[alarm.Incident] == nil {
			incidents = append(incidents, alarm.Incident)
		}
		byIncident[alarm.Incident] = append(byIncident[alarm.Incident], alarm)
	}
	outages := make([]models.Outage, len(incidents))
	for i, incident := range incidents {
		outages[i] = describeOutage(c.Catalog, byIncident[incident])
	}
	return outages, nil
}

func alarmsOn(c *state.Call, item *models.Ref) ([]*healthstore.Alarm, error) {
	if item == nil {
		return openAlarms(c)
	}
	byItem, err := alarmsByItem(c)
	if err != nil {
		return nil, err
	}
	return byItem[*item], nil
}

func describeOutage(published *catalog.Catalog, alarms []*healthstore.Alarm) models.Outage {
	slices.SortFunc(alarms, func(a, b *healthstore.Alarm) int { return a.Item.Compare(b.Item) })
	outage := models.Outage{
		First:   describeUnwell(published, alarms[:1])[0],
		Source:  published.Item(models.Ref{Kind: models.Datasource, ID: alarms[0].Incident.Source}),
		Suspect: commonSuspect(alarms),
	}
	sets := map[string]bool{}
	for _, alarm := range alarms {
		if alarm.Item.Kind == models.Feature {
			outage.Features++
		} else {
			outage.Registrations++
		}
		for _, set := range published.SetsOf(alarm.Item) {
			sets[set.Meta.Name] = true
		}
	}
	outage.Sets = slices.Sorted(maps.Keys(sets))
	return outage
}
