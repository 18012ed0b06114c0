package notify

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Enqueue puts a notification in the outbox of each endpoint that wants it, so it is sent
// if and only if the transaction commits. With no such endpoint it costs no query.
func Enqueue(c *state.Call, n models.Notification) error {
	n.At = c.Now
	n.Actor = c.Actor.Name
	n.Title = models.Clip(secrets.MaskText(n.Title), models.MaxTitleChars)
	var deliveries []notifystore.Delivery
	for i := range c.Endpoints {
		endpoint := &c.Endpoints[i]
		filtered := withConsumersOf(endpoint, n)
		for _, recipient := range recipients(c, endpoint, &filtered) {
			deliveries = append(deliveries, notifystore.NewDelivery(endpoint.ID, withFewConsumers(filtered), recipient))
		}
	}
	if len(deliveries) == 0 {
		return nil
	}
	return notifystore.Enqueue(c.DB, deliveries)
}

// EnqueueForChange is [Enqueue] for something that happened to a change. It concerns the change's teams,
// consumers and authors.
func EnqueueForChange(c *state.Call, change *store.Change, topic models.Topic, detail models.Message) error {
	if len(c.Endpoints) == 0 {
		return nil
	}
	n := models.Notification{
		Topic:    topic,
		Teams:    change.Teams,
		People:   change.Authors,
		Title:    change.Title,
		Detail:   detail.Phrase(),
		ChangeID: change.ID,
		Status:   c.ChangeStatus(change),
		Revision: change.Revision,
		Tally:    change.Tally,
	}
	addConsumers(c, &n, change)
	return Enqueue(c, n)
}

// recipients has one entry for each delivery that an endpoint gets: an address for e-mail, or else "".
func recipients(c *state.Call, endpoint *models.Endpoint, n *models.Notification) []string {
	wanted := wants(endpoint, n)
	if endpoint.Channel != models.Email {
		if wanted {
			return []string{""}
		}
		return nil
	}
	addresses := addressesOf(c, peopleToMail(c, endpoint, n))
	if wanted {
		addresses = append(addresses, endpoint.Mail.To...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// peopleToMail lists who gets a letter of their own from an e-mail endpoint.
func peopleToMail(c *state.Call, endpoint *models.Endpoint, n *models.Notification) []string {
	// Nobody is at the screen when a scheduled change stops, so its authors are told whatever the filters say.
	if n.Topic == models.TopicScheduleSuspended || n.Topic == models.TopicScheduleDelayed {
		if isFirstMailer(c, endpoint) {
			return n.People
		}
		return nil
	}
	if !endpoint.Mail.Personal || !wants(endpoint, n) {
		return nil
	}
	isActor := func(name string) bool { return name == n.Actor }
	return slices.DeleteFunc(concerned(c, n), isActor)
}

// isFirstMailer reports whether an endpoint is the oldest for e-mail that is turned on.
func isFirstMailer(c *state.Call, endpoint *models.Endpoint) bool {
	for i := range c.Endpoints {
		if other := &c.Endpoints[i]; other.Channel == models.Email && !other.Disabled {
			return other.ID == endpoint.ID
		}
	}
	return false
}

// concerned lists who should read a notification: those who can give the review that it calls for, or else its
// own people. Teams that are only told hear of a change when it enters review, and when it is published.
func concerned(c *state.Call, n *models.Notification) []string {
	switch n.Topic {
	case models.TopicPublished:
		return slices.Concat(n.People, ownersIn(c.Directory, n.Told))
	case models.TopicReviewRequested, models.TopicEmergency:
		readers := ownersIn(c.Directory, n.Told)
		readers = append(readers, reviewersFor(c.Directory, slices.Concat(n.Teams, n.Asked))...)
		return slices.DeleteFunc(readers, func(name string) bool { return slices.Contains(n.People, name) })
	}
	return slices.Clone(n.People)
}

// reviewersFor lists the people who review for any of the teams.
func reviewersFor(directory *auth.Directory, teams []string) []string {
	var names []string
	for _, user := range directory.Users() {
		if slices.ContainsFunc(teams, directory.TeamsOf(user.Name, auth.Review).Has) {
			names = append(names, user.Name)
		}
	}
	return names
}

// addressesOf leaves out people who are disabled, or have no e-mail address.
func addressesOf(c *state.Call, names []string) []string {
	var addresses []string
	for _, name := range names {
		if user := c.Directory.User(name); user != nil && user.Email != "" && !user.Disabled {
			addresses = append(addresses, user.Email)
		}
	}
	return addresses
}
