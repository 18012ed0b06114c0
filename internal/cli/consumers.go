package cli

import "github.com/featreg/featreg/models"

// consumers says of each of some other teams why a change asks or tells it. total counts them all.
func (p *printer) consumers(consumers []models.Consumer, total int) {
	for _, consumer := range consumers {
		switch {
		case !consumer.IsAsked():
			p.line("The team %s is not asked: %s.", consumer.Team, consumer.Why)
		case consumer.Overruled:
			p.line("The emergency did not wait for the team %s: %s.", consumer.Team, consumer.Why)
		case !consumer.IsAwaited():
			p.line("The team %s has approved: %s.", consumer.Team, consumer.Why)
		case consumer.NoLongerReads:
			p.line("The team %s is asked, but no longer reads through the change. A new version would not ask it.",
				consumer.Team)
		default:
			p.line("The team %s is asked: %s.", consumer.Team, consumer.Why)
		}
	}
	if more := total - len(consumers); more > 0 {
		p.line("Further teams that read through it: %d.", more)
	}
}
