package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/endpoints"
)

func (s *server) endpointRoutes() {
	const endpoint = paths.Endpoints + "/:id"
	s.get(paths.Endpoints, s.endpoints)
	s.get(paths.NewEndpoint, s.forAdmins(auth.Everywhere, s.newEndpoint))
	s.post(paths.NewEndpoint, auth.Manage, s.forAdmins(auth.Everywhere, s.addEndpoint))
	s.get(endpoint, s.onEndpoint(s.deliveryLog))
	s.get(endpoint+"/edit", s.onEndpoint(func(r *request, e models.EndpointStatus) error {
		return s.showEndpointForm(r, e.Endpoint, e.Endpoint, nil)
	}))
	s.post(endpoint+"/edit", auth.Manage, s.onEndpoint(s.editEndpoint))
	s.post(endpoint+"/delete", auth.Manage, s.onEndpoint(s.deleteEndpoint))
	s.post(endpoint+"/test", auth.Manage, s.onEndpoint(s.testEndpoint))
	s.post(endpoint+"/deliveries/:delivery/redeliver", auth.Manage, s.onDelivery(s.Notify.Redeliver))
	s.post(endpoint+"/deliveries/:delivery/skip", auth.Manage, s.onDelivery(s.Notify.SkipDelivery))
}

func (s *server) endpoints(r *request) error {
	all, err := s.Notify.Endpoints(r.ctx, r.actor)
	if err != nil {
		return err
	}
	return r.render(endpoints.ListPage(all))
}

// onEndpoint loads the endpoint in the path, masked.
func (s *server) onEndpoint(act func(*request, models.EndpointStatus) error) handler {
	return func(r *request) error {
		id, err := r.id("id")
		if err != nil {
			return err
		}
		endpoint, err := s.Notify.Endpoint(r.ctx, r.actor, id)
		if err != nil {
			return err
		}
		return act(r, endpoint)
	}
}

func (s *server) newEndpoint(r *request) error {
	endpoint := models.Endpoint{Channel: models.Channel(r.QueryParam("channel")), Language: r.frame.Locale.Code}
	if endpoint.Channel == models.Webhook {
		endpoint.Secret = models.NewWebhookSecret()
	}
	return s.showEndpointForm(r, models.Endpoint{}, endpoint, nil)
}

// showEndpointForm fills the form from an endpoint. saved is that endpoint as it is stored, if it is.
func (s *server) showEndpointForm(r *request, saved, endpoint models.Endpoint, refused error) error {
	if !slices.Contains(models.Channels(), endpoint.Channel) {
		return errNoPage()
	}
	teams, err := s.teamNames(r)
	if err != nil {
		return err
	}
	// A team that has been deleted stays on the form, or saving would widen the filter unseen.
	teams = sortedSet(append(teams, endpoint.Teams...))
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		return endpoints.FormPage(&endpoints.Form{Endpoint: endpoint, Saved: saved, AllTeams: teams, Refusal: refusal})
	})
}

func (r *request) typedEndpoint(id int64, channel models.Channel) models.Endpoint {
	isSeparator := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;，；", c) }
	endpoint := models.Endpoint{
		ID:       id,
		Channel:  channel,
		Name:     r.FormValue("name"),
		URL:      strings.TrimSpace(r.FormValue("url")),
		Secret:   r.FormValue("secret"),
		Language: r.FormValue("language"),
		Teams:    r.Request().PostForm["teams"],
		Disabled: r.ticked("disabled"),
		Mail: models.Mail{
			Username: r.FormValue("mail.username"),
			From:     strings.TrimSpace(r.FormValue("mail.from")),
			To:       strings.FieldsFunc(r.FormValue("mail.to"), isSeparator),
			Personal: r.ticked("mail.personal"),
		},
	}
	for _, topic := range r.Request().PostForm["events"] {
		endpoint.Topics = append(endpoint.Topics, models.Topic(topic))
	}
	return endpoint
}

func (s *server) addEndpoint(r *request) error {
	typed := r.typedEndpoint(0, models.Channel(r.QueryParam("channel")))
	added, err := s.Notify.AddEndpoint(r.ctx, r.actor, typed)
	if err != nil {
		return s.showEndpointForm(r, models.Endpoint{}, typed, err)
	}
	return r.done(paths.Endpoint(added.ID), i18n.T(r.ctx, "The endpoint is added. Send it a test message."))
}

func (s *server) editEndpoint(r *request, endpoint models.EndpointStatus) error {
	typed := r.typedEndpoint(endpoint.ID, endpoint.Channel)
	if _, err := s.Notify.UpdateEndpoint(r.ctx, r.actor, endpoint.ID, typed); err != nil {
		return s.showEndpointForm(r, endpoint.Endpoint, typedOnTop(r, typed, endpoint.Endpoint), err)
	}
	return r.done(paths.Endpoint(endpoint.ID), i18n.T(r.ctx, "Saved."))
}

func (s *server) deleteEndpoint(r *request, endpoint models.EndpointStatus) error {
	if err := s.Notify.DeleteEndpoint(r.ctx, r.actor, endpoint.ID); err != nil {
		showMoved(r, endpoint.Endpoint)
		return s.showDeliveryLog(r, endpoint, err)
	}
	return r.done(paths.Endpoints, i18n.T(r.ctx, "Deleted %s.", endpoint.Name))
}
