package registry

import (
	"maps"
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// A change that alters a read needs the consent of its consumers: the other teams that read through it.
// This file fixes who they are. state.View.Consumers says how they stand, and consumers.go shows them.

// dependences are what each team reads through a verdict's edits. They are worked out when first asked for.
type dependences struct {
	once   sync.Once
	byTeam map[string]*models.Dependence
}

// dependencesOn says what each team reads through a change now. Callers must not modify the result.
func (c *call) dependencesOn(change *store.Change, edits []models.Edit) (map[string]*models.Dependence, error) {
	verdict, err := c.judge(change, edits)
	if err != nil {
		return nil, err
	}
	d := &verdict.dependences
	d.once.Do(func() { d.byTeam = c.Catalog.Dependences(edits) })
	return d.byTeam, nil
}

// otherTeams lists, by name, the teams that read through a change and are not its own.
func otherTeams(change *store.Change, reads map[string]*models.Dependence) []string {
	isOwn := func(team string) bool { return slices.Contains(change.Teams, team) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reads)), isOwn)
}

// setTeams sets the teams that decide on a new version, and returns what the consumers read through it.
// A draft has only its own teams.
func (c *call) setTeams(change *store.Change, edits []models.Edit) (map[string]*models.Dependence, error) {
	change.Teams, change.RiskyTeams = teamsOf(edits)
	if change.Status == models.Draft {
		change.Consent = store.Consent{}
		return nil, nil
	}
	return c.fixConsent(change, edits)
}

// fixConsent sets the consumers of a version that enters review now, and returns what they read through it.
func (c *call) fixConsent(change *store.Change, edits []models.Edit) (map[string]*models.Dependence, error) {
	reads, err := c.dependencesOn(change, edits)
	if err != nil {
		return nil, err
	}
	incident, err := c.endsIncident(change, edits)
	if err != nil {
		return nil, err
	}
	change.Consent = store.Consent{Fixed: true, Incident: incident}
	for _, team := range otherTeams(change, reads) {
		consumer := store.Consumer{Team: team, OnlyTold: incident}
		if incident == "" {
			consumer.OnlyTold = c.ExemptionOf(team, change.Authors)
		}
		change.Consent.Consumers = append(change.Consent.Consumers, consumer)
	}
	return reads, nil
}

// narrowTeams leaves a stage only those teams of the whole change that its edits concern, and returns what they
// read through it. The approvals of the whole are then enough for the stage.
func (c *call) narrowTeams(stage *store.Change, edits []models.Edit) map[string]*models.Dependence {
	whole := *stage
	fixed := map[string]store.Consumer{}
	for _, consumer := range whole.Consent.Consumers {
		fixed[consumer.Team] = consumer
	}
	if whole.Consent.Fixed {
		for _, team := range whole.Teams { // its items may all be in another stage
			fixed[team] = store.Consumer{Team: team, OnlyTold: whole.Consent.Incident}
		}
	}

	teams, risky := teamsOf(edits)
	stage.Teams = teams
	stage.RiskyTeams = slices.DeleteFunc(risky, func(team string) bool {
		return !slices.Contains(whole.RiskyTeams, team)
	})
	stage.Consent.Consumers = nil
	reads := c.Catalog.Dependences(edits)
	for _, team := range otherTeams(stage, reads) {
		if consumer, found := fixed[team]; found {
			stage.Consent.Consumers = append(stage.Consent.Consumers, consumer)
		}
	}
	return reads
}

// settleConsent stores how the consumers stand as a change is published. That takes in the teams that are told
// only now, and keeps later changes of roles and policy from rewriting history.
func (tx *txn) settleConsent(change *store.Change, edits []models.Edit) error {
	if change.Status == models.Draft { // an emergency publishes it without a review
		if err := tx.enterReview(change, edits); err != nil {
			return err
		}
	}
	consumers, err := tx.consumersOf(change, edits)
	if err != nil {
		return err
	}
	frozenTeams := map[string]bool{}
	for _, freeze := range tx.Freezes {
		frozenTeams[freeze.Team] = frozenTeams[freeze.Team] || freeze.Holds(tx.Now)
	}
	reads := make(map[string]*models.Dependence, len(consumers))
	settled := make([]store.Consumer, len(consumers))
	for i, consumer := range consumers {
		reads[consumer.Team] = &consumer.Reads
		settled[i] = store.Consumer{
			Team:      consumer.Team,
			OnlyTold:  consumer.OnlyTold,
			Approvers: consumer.Approvers,
			Overruled: consumer.IsAwaited() || consumer.IsAsked() && frozenTeams[consumer.Team],
		}
	}
	change.Consent.Consumers = settled
	return store.SaveDependences(tx.DB, change, reads)
}

// enterReview fixes and stores the teams of a version that is saved already.
func (tx *txn) enterReview(change *store.Change, edits []models.Edit) error {
	change.Teams, change.RiskyTeams = teamsOf(edits) // an older featreg may have saved it, and counted fewer risks
	reads, err := tx.fixConsent(change, edits)
	if err != nil {
		return err
	}
	return store.SaveDependences(tx.DB, change, reads)
}
