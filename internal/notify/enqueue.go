package notify

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Enqueue puts a notification in the outbox of each endpoint that wants it, so it is sent
// if and only if the transaction commits. With no such endpoint it costs no query.
func Enqueue(c *state.Call, n models.Notification) error {
	n.At, n.Actor, n.Title = c.Now, c.Actor.Name, models.Clip(models.MaskText(n.Title), models.MaxTitleChars)
	var deliveries []notifystore.Delivery
	for i := range c.Endpoints {
		endpoint := &c.Endpoints[i]
		for _, recipient := range recipients(c, endpoint, &n) {
			deliveries = append(deliveries, notifystore.NewDelivery(endpoint.ID, n, recipient))
		}
	}
	if len(deliveries) == 0 {
		return nil
	}
	return notifystore.Enqueue(c.DB, deliveries)
}

// EnqueueForChange is notify for something that happened to a change. It concerns the change's teams and authors.
func EnqueueForChange(c *state.Call, change *store.Change, topic models.Topic, detail models.Message) error {
	if len(c.Endpoints) == 0 {
		return nil
	}
	return Enqueue(c, models.Notification{
		Topic: topic, Teams: change.Teams, People: change.Authors, Title: change.Title, Detail: detail.Phrase(),
		ChangeID: change.ID, Status: c.ChangeStatus(change), Revision: change.Revision, Tally: change.Tally,
	})
}

// recipients has one entry for each delivery that an endpoint gets: an address for e-mail, or else "".
func recipients(c *state.Call, endpoint *models.Endpoint, n *models.Notification) []string {
	wanted := wants(endpoint, n)
	var addresses []string
	switch {
	case wanted && endpoint.Channel != models.Email:
		return []string{""}
	case wanted:
		addresses = slices.Clone(endpoint.Mail.To)
	}
	// Nobody is at the screen when a scheduled change stops, so its authors are told whatever the filters say.
	stopped := n.Topic == models.TopicScheduleSuspended || n.Topic == models.TopicScheduleDelayed
	if stopped && endpoint == firstMailer(c) {
		addresses = append(addresses, addressesOf(c, n.People)...)
	} else if !stopped && wanted && endpoint.Mail.Personal {
		others := slices.DeleteFunc(concerned(c, n), func(name string) bool { return name == n.Actor })
		addresses = append(addresses, addressesOf(c, others)...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func firstMailer(c *state.Call) *models.Endpoint {
	at := slices.IndexFunc(c.Endpoints, func(e models.Endpoint) bool { return e.Channel == models.Email && !e.Disabled })
	if at < 0 {
		return nil
	}
	return &c.Endpoints[at]
}

// concerned lists who should read a notification: those who can give the review that it
// calls for, or else its own people.
func concerned(c *state.Call, n *models.Notification) []string {
	if n.Topic != models.TopicReviewRequested && n.Topic != models.TopicEmergency {
		return slices.Clone(n.People)
	}
	var reviewers []string
	for _, user := range c.Directory.Users() {
		reviews := func(team string) bool { return c.Directory.Can(user.Name, auth.Review, auth.In(team)) }
		if user.Email != "" && !user.Service && !slices.Contains(n.People, user.Name) && slices.ContainsFunc(n.Teams, reviews) {
			reviewers = append(reviewers, user.Name)
		}
	}
	return reviewers
}

func addressesOf(c *state.Call, names []string) []string {
	var addresses []string
	for _, name := range names {
		if user := c.Directory.User(name); user != nil && user.Email != "" && !user.Disabled {
			addresses = append(addresses, user.Email)
		}
	}
	return addresses
}
