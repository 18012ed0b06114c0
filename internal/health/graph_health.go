package health

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/models"
)

// graphCheckTimeout is how long Dgraph may take to say how it is.
const graphCheckTimeout = 5 * time.Second

// graphChecks are the last two answers about Dgraph's health. Only what is bad in both is an alert,
// so that one lost packet wakes nobody.
type graphChecks struct {
	latest *models.GraphHealth
	// previous is nil after the first check.
	previous *models.GraphHealth
}

func (s *Service) checkGraph(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, graphCheckTimeout)
	defer cancel()
	health := s.config.GraphHealth(limited)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.monitor.graph.Store(&graphChecks{latest: &health, previous: s.graphChecks().latest})
	return nil
}

// graphChecks is empty until Dgraph has been asked.
func (s *Service) graphChecks() graphChecks {
	if checks := s.monitor.graph.Load(); checks != nil {
		return *checks
	}
	return graphChecks{}
}

func (l *alertList) checkGraph(checks graphChecks) {
	if checks.previous == nil {
		return
	}
	latest, previous := checks.latest, checks.previous
	if latest.Fault != "" && previous.Fault != "" {
		message := models.Say("Dgraph at %s takes no requests: %s", latest.Address, latest.Fault)
		l.add(models.MeasureGraphHealth, latest.Address, message)
	}
	for _, server := range latest.Servers {
		wasUnhealthy := func(old models.GraphServer) bool { return old.Address == server.Address && !old.Healthy }
		if !server.Healthy && slices.ContainsFunc(previous.Servers, wasUnhealthy) {
			unhealthy := models.Say("the Dgraph server %s is unhealthy", server.Address)
			l.add(models.MeasureGraphHealth, server.Address, unhealthy)
		}
	}
}

// graphNews leaves out of the checks the times, which move with each.
func graphNews(checks graphChecks) []models.GraphHealth {
	var news []models.GraphHealth
	for _, check := range []*models.GraphHealth{checks.latest, checks.previous} {
		if check == nil {
			continue
		}
		timeless := *check
		timeless.CheckedAt = time.Time{}
		timeless.Servers = slices.Clone(check.Servers)
		for i := range timeless.Servers {
			timeless.Servers[i].StartedAt = time.Time{}
		}
		news = append(news, timeless)
	}
	return news
}
