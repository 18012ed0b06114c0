package web_test

import (
	"net/http"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAnAdminSetsUpAWebhookInTheBrowser(t *testing.T) {
	t.Parallel()
	s := pages.New(t)
	hook := receiver.New(t)
	receiver.Notify(t, s.Services, notify.Config{})
	tab := s.Browse(s.Admin)
	tab.Open(paths.Endpoints)
	tab.Follow(`#new a[href$="webhook"]`)
	secret := tab.Value("secret")
	tab.Fill("name", "Deploy bot")
	tab.Fill("url", "no scheme")
	tab.Click(`input[value="release.published"]`)
	tab.Follow("#save")
	tab.Await("#f-url-notes", "must start with https://")
	tab.Fill("url", hook.URL)
	tab.Follow("#save")
	tab.Await("#settings", "Release published")

	tab.Follow("#edit")
	if html := tab.On("html", "e.outerHTML"); strings.Contains(html, receiver.Token) || strings.Contains(html, secret) {
		t.Error("the form shows a saved secret")
	}
	tab.Choose("language", "zh")
	tab.Follow("#save")

	hook.Answer(http.StatusForbidden, "<b>go away</b>")
	tab.Follow("#test")
	tab.Await("#refusal", "HTTP 403")
	tab.Await("#deliveries", "HTTP 403 <b>go away</b>")
	hook.Answer(http.StatusOK, "")
	tab.Follow(".redeliver")
	again := hook.Await(2)[1]
	verifier, err := standardwebhooks.NewWebhook(secret)
	assert.NoError(t, err)
	assert.NoError(t, verifier.Verify(again.Body, again.Header))
	if text := again.Event().Data.Text; !strings.Contains(text, "测试消息") {
		t.Errorf("the message is %q", text)
	}

	tab.Click("#removal summary")
	tab.Follow("#delete")
	tab.Await("#endpoints", "Nobody is notified yet")
}

func TestAWaitingDeliveryCanBeSkippedByAdminsOnly(t *testing.T) {
	t.Parallel()
	s := pages.New(t)
	added, err := s.AddEndpoint(t.Context(), s.Admin, receiver.New(t).Endpoint("hook"))
	assert.NoError(t, err)
	s.Proposed(site.Clicks()...)
	page := paths.Endpoint(added.ID)

	other := s.As(s.Person("ads-admin", "admin@ads"))
	for _, path := range []string{paths.Endpoints, paths.NewEndpoint + "?channel=slack", page, page + "/edit"} {
		other.Get(path).Is(http.StatusForbidden)
	}
	addresses := []string{
		paths.NewEndpoint, page + "/edit", page + "/delete", page + "/test", page + "/deliveries/1/skip",
	}
	for _, path := range addresses {
		other.Post(path).Is(http.StatusForbidden)
	}

	admin := s.As(s.Admin)
	admin.Get(paths.Endpoints).Shows("#endpoints", "hook", "1 waiting")
	admin.Get(page).Shows("#deliveries .rows", "Waiting", "A change").Submit(".give-up").
		Shows("#deliveries .rows", "Failed", "skipped by admin")
	admin.Get(page+"?status=pending").Shows("#deliveries", "No deliveries here")
}

func TestTheMailFormKeepsItsPasswordBehindTheMask(t *testing.T) {
	t.Parallel()
	s := pages.New(t) // nothing sends here
	form := s.As(s.Admin).Get(paths.NewEndpoint+"?channel=email").Submit("#save",
		"name", "Mail", "url", "smtps://mail.example",
		"mail.username", "featreg", "secret", "s3cret",
		"mail.from", "featreg@example.com", "mail.to", "a@example.com；b@example.com\n").
		Shows("#settings", "a@example.com, b@example.com").Follow("#edit")
	if got := form.Value("secret"); got != models.Mask {
		t.Errorf("the password field holds %q", got)
	}
	form.Submit("#save", "url", "smtps://other.example").Is(http.StatusUnprocessableEntity).
		Shows("#f-secret-notes", "enter the secret again")
}
