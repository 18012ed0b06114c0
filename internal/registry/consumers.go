package registry

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// consumersShown is how many consumers a change's detail names. The others are in a list of their own.
const consumersShown = 20

// consumersOf lists the teams that a change asks or tells: those that were fixed, then any that read through
// it only since. For a draft it lists those that a review would fix now.
func (c *call) consumersOf(change *store.Change, edits []models.Edit) ([]models.Consumer, error) {
	if change.Status == models.Draft && !change.Consent.Fixed {
		submitted := *change
		reads, err := c.fixConsent(&submitted, edits)
		if err != nil {
			return nil, err
		}
		return c.fixedConsumers(&submitted, reads), nil
	}
	fixedReads, err := store.Dependences(c.DB, change)
	if err != nil {
		return nil, err
	}
	consumers := c.fixedConsumers(change, fixedReads)
	if change.Status == models.Published || change.Status == models.Withdrawn {
		return consumers, nil
	}

	reads, err := c.dependencesOn(change, edits)
	if err != nil {
		return nil, err
	}
	for i, consumer := range consumers {
		consumers[i].NoLongerReads = reads[consumer.Team] == nil
	}
	for _, later := range laterConsumers(change, reads) {
		consumers = append(consumers, describeConsumer(later, reads[later.Team]))
	}
	return consumers, nil
}

// laterConsumers lists the teams that read through an open change now, and were not fixed for its version.
func laterConsumers(change *store.Change, reads map[string]*models.Dependence) []store.Consumer {
	isFixed := make(map[string]bool, len(change.Consent.Consumers))
	for _, consumer := range change.Consent.Consumers {
		isFixed[consumer.Team] = true
	}
	exemption := models.ExemptLater
	if !change.Consent.Fixed {
		exemption = models.ExemptUpgrade
	}
	var later []store.Consumer
	for _, team := range otherTeams(change, reads) {
		if !isFixed[team] {
			later = append(later, store.Consumer{Team: team, OnlyTold: exemption})
		}
	}
	return later
}

func (c *call) fixedConsumers(change *store.Change, reads map[string]*models.Dependence) []models.Consumer {
	var consumers []models.Consumer
	for consumer := range c.Consumers(change) {
		// Outside a write, a newer version may have replaced what the teams read since the change was loaded.
		if dependence := reads[consumer.Team]; dependence != nil {
			consumers = append(consumers, describeConsumer(consumer, dependence))
		}
	}
	return consumers
}

func describeConsumer(stored store.Consumer, reads *models.Dependence) models.Consumer {
	consumer := models.Consumer{
		Team:      stored.Team,
		OnlyTold:  stored.OnlyTold,
		Approvers: stored.Approvers,
		Overruled: stored.Overruled,
		Reads:     *reads,
		Why:       reads.Message(),
	}
	if !consumer.IsAsked() {
		consumer.Why = models.Say("%s; it is only told, because %s", consumer.Why, stored.OnlyTold.Message())
	}
	return consumer
}

// addConsumers puts a change's consumers into its detail, in the order in which they matter to the actor.
func (c *call) addConsumers(detail *models.ChangeDetail, change *store.Change, edits []models.Edit) error {
	consumers, err := c.consumersOf(change, edits)
	if err != nil {
		return err
	}
	own := c.Directory.TeamsOf(c.Actor.Name, auth.Read).Named
	slices.SortFunc(consumers, func(a, b models.Consumer) int {
		return cmp.Or(
			trueFirst(slices.Contains(own, a.Team), slices.Contains(own, b.Team)),
			trueFirst(a.IsAwaited(), b.IsAwaited()),
			trueFirst(a.IsAsked(), b.IsAsked()),
			trueFirst(a.Reads.Sets > 0, b.Reads.Sets > 0),
			cmp.Compare(a.Team, b.Team),
		)
	})
	detail.Consumers = append([]models.Consumer{}, consumers...) // never nil, since it is sent as a list
	detail.Consent.Teams = detail.Consumers[:min(len(consumers), consumersShown)]
	for _, consumer := range consumers {
		if !consumer.IsAsked() {
			detail.Consent.Told++
			continue
		}
		detail.Consent.Asked++
		if !consumer.IsAwaited() {
			detail.Consent.Approved++
		}
	}
	return nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// askedOfActor lists the consumers that a change asks, and that the actor reviews for.
func (c *call) askedOfActor(change *store.Change) []string {
	if len(change.Consent.Consumers) == 0 {
		return nil
	}
	reviewed := c.Directory.TeamsOf(c.Actor.Name, auth.Review)
	return slices.DeleteFunc(c.AskedTeams(change), func(team string) bool { return !reviewed.Has(team) })
}
