package registry

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// notify puts a notification in the outbox of each endpoint that wants it, so it is sent
// if and only if the transaction commits. With no such endpoint it costs no query.
func (tx *txn) notify(n models.Notification) error {
	n.At, n.Actor, n.Title = tx.now, tx.actor.Name, models.Clip(models.MaskText(n.Title), models.MaxTitleChars)
	var deliveries []store.Delivery
	for i := range tx.endpoints {
		endpoint := &tx.endpoints[i]
		for _, recipient := range tx.recipients(endpoint, &n) {
			deliveries = append(deliveries, store.NewDelivery(endpoint.ID, n, recipient))
		}
	}
	if len(deliveries) == 0 {
		return nil
	}
	return store.Enqueue(tx.db, deliveries)
}

// notifyOf is notify for something that happened to a change. It concerns the change's teams and authors.
func (tx *txn) notifyOf(change *store.Change, topic models.Topic, detail models.Message) error {
	if len(tx.endpoints) == 0 {
		return nil
	}
	return tx.notify(models.Notification{
		Topic: topic, Teams: change.Teams, People: change.Authors, Title: change.Title, Detail: detail.Phrase(),
		ChangeID: change.ID, Status: tx.changeStatus(change), Revision: change.Revision, Tally: change.Tally,
	})
}

// announce notifies of those events in a change's conversation that others wait for.
func (tx *txn) announce(change *store.Change, event models.EventType, comment string) error {
	asks := []models.EventType{models.EventCreated, models.EventSubmitted, models.EventEdited, models.EventRebased}
	switch {
	case slices.Contains(asks, event) && change.Status == models.InReview:
		return tx.notifyOf(change, models.TopicReviewRequested, models.Verbatim(change.Description))
	case event == models.EventRejected, event == models.EventApproved && tx.changeStatus(change) == models.Approved:
		return tx.notifyOf(change, models.TopicReviewDecided, models.Verbatim(comment))
	case event == models.EventPublished:
		return tx.notifyOf(change, models.TopicPublished, models.Verbatim(comment))
	case event == models.EventEmergency:
		return tx.notifyOf(change, models.TopicEmergency, models.Verbatim(comment))
	}
	return nil
}

// recipients has one entry for each delivery that an endpoint gets: an address for e-mail, or else "".
func (c *call) recipients(endpoint *models.Endpoint, n *models.Notification) []string {
	wanted := endpoint.Wants(n)
	var addresses []string
	switch {
	case wanted && endpoint.Channel != models.Email:
		return []string{""}
	case wanted:
		addresses = slices.Clone(endpoint.Mail.To)
	}
	// Nobody is at the screen when a scheduled change stops, so its authors are told whatever the filters say.
	stopped := n.Topic == models.TopicScheduleSuspended || n.Topic == models.TopicScheduleDelayed
	if stopped && endpoint == c.firstMailer() {
		addresses = append(addresses, c.addressesOf(n.People)...)
	} else if !stopped && wanted && endpoint.Mail.Personal {
		others := slices.DeleteFunc(c.concerned(n), func(name string) bool { return name == n.Actor })
		addresses = append(addresses, c.addressesOf(others)...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (c *call) firstMailer() *models.Endpoint {
	at := slices.IndexFunc(c.endpoints, func(e models.Endpoint) bool { return e.Channel == models.Email && !e.Disabled })
	if at < 0 {
		return nil
	}
	return &c.endpoints[at]
}

// concerned lists who should read a notification: those who can give the review that it
// calls for, or else its own people.
func (c *call) concerned(n *models.Notification) []string {
	if n.Topic != models.TopicReviewRequested && n.Topic != models.TopicEmergency {
		return slices.Clone(n.People)
	}
	var reviewers []string
	for _, user := range c.directory.Users() {
		reviews := func(team string) bool { return c.directory.Can(user.Name, auth.Review, auth.In(team)) }
		if user.Email != "" && !user.Service && !slices.Contains(n.People, user.Name) && slices.ContainsFunc(n.Teams, reviews) {
			reviewers = append(reviewers, user.Name)
		}
	}
	return reviewers
}

func (c *call) addressesOf(names []string) []string {
	var addresses []string
	for _, name := range names {
		if user := c.directory.User(name); user != nil && user.Email != "" && !user.Disabled {
			addresses = append(addresses, user.Email)
		}
	}
	return addresses
}
