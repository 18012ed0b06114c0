package notify_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"maps"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/models"
)

const mailPassword = "mail-passw0rd"

// postOffice is an SMTP server. It knows every recipient but gone@ and full@.
type postOffice struct {
	url   string
	roots *x509.CertPool

	mu      sync.Mutex
	letters map[string][]byte // the last to each recipient
	logins  int
}

func newPostOffice(t *testing.T, scheme string) *postOffice {
	certified := httptest.NewTLSServer(nil) // only for its certificate
	certified.Close()
	office := &postOffice{roots: x509.NewCertPool(), letters: map[string][]byte{}}
	office.roots.AddCert(certified.Certificate())
	newSession := func(*smtp.Conn) (smtp.Session, error) { return &smtpSession{office: office}, nil }
	server := smtp.NewServer(smtp.BackendFunc(newSession))
	server.AllowInsecureAuth = true
	server.ErrorLog = log.New(io.Discard, "", 0)
	listener := assert.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	secure := &tls.Config{Certificates: certified.TLS.Certificates}
	switch scheme {
	case models.SchemeStartTLS:
		server.TLSConfig = secure
	case models.SchemeSMTPS:
		listener = tls.NewListener(listener, secure)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	office.url = scheme + "://" + listener.Addr().String()
	return office
}

func (o *postOffice) endpoint(to ...string) models.Endpoint {
	return models.Endpoint{
		Name:    "mail",
		Channel: models.Email,
		URL:     o.url,
		Mail:    models.Mail{From: "featreg@example.com", To: to},
	}
}

func (o *postOffice) received() (letters map[string][]byte, logins int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.letters), o.logins
}

type smtpSession struct {
	office *postOffice
	to     string
}

func (*smtpSession) Reset()                               {}
func (*smtpSession) Logout() error                        { return nil }
func (*smtpSession) Mail(string, *smtp.MailOptions) error { return nil }
func (*smtpSession) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (s *smtpSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		s.office.mu.Lock()
		defer s.office.mu.Unlock()
		s.office.logins++
		if password != mailPassword {
			return &smtp.SMTPError{Code: 535, Message: "not " + password}
		}
		return nil
	}), nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = to
	refusals := map[string]int{"gone@example.com": 550, "full@example.com": 452}
	if code, refused := refusals[to]; refused {
		return &smtp.SMTPError{Code: code, Message: "cannot take it"}
	}
	return nil
}

func (s *smtpSession) Data(r io.Reader) (err error) {
	s.office.mu.Lock()
	defer s.office.mu.Unlock()
	s.office.letters[s.to], err = io.ReadAll(r)
	return err
}

func textOf(t *testing.T, letter *mail.Message) string {
	t.Helper()
	return string(assert.Must(io.ReadAll(quotedprintable.NewReader(letter.Body)))(t))
}

// mailing returns a replica that sends, and trusts the office's certificate.
func mailing(t *testing.T, office *postOffice) *fixture {
	f := idle(t, testkit.SQLite(t))
	receiver.Notify(t, f.Services, notify.Config{PublicURL: publicURL, RootCAs: office.roots})
	return f
}

func TestMailArrivesOverEachSortOfConnection(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{models.SchemeStartTLS, models.SchemeSMTPS, models.SchemePlainSMTP} {
		office := newPostOffice(t, scheme)
		f := mailing(t, office)
		endpoint := office.endpoint("team@example.com")
		wantLogins := 0
		if scheme != models.SchemePlainSMTP {
			endpoint.Mail.Username = "featreg"
			endpoint.Secret = mailPassword
			wantLogins = 1
		}
		id := f.add(endpoint)
		f.propose("点击 =?utf-8?q?=0D=0ABcc:_x?=\r\nBcc: x@example.com", "a\r\n.\r\nQUIT <b>", source(1, "ads"))
		sent := f.awaitLog(id, "sent")[0]

		letters, logins := office.received()
		assert.Equal(t, logins, wantLogins)
		assert.Equal(t, slices.Collect(maps.Keys(letters)), []string{"team@example.com"})
		letter := assert.Must(mail.ReadMessage(bytes.NewReader(letters["team@example.com"])))(t)
		assert.Equal(t, assert.Must(new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject")))(t),
			"[featreg] Review requested: 点击 = ?utf-8?q?=0D=0ABcc:_x?= Bcc: x@example.com")
		assert.Equal(t, letter.Header.Get("Bcc"), "")
		assert.Equal(t, letter.Header.Get("Message-ID"), "<"+sent.MessageID+"@example.com>")
		assert.Contains(t, letter.Header.Get("Content-Type"), "text/plain")
		assert.Contains(t, textOf(t, letter), "Note: a . QUIT <b>", publicURL+"/changes/1")
	}
}

func TestThePasswordGoesOnlyToATrustedServerOverTLS(t *testing.T) {
	t.Parallel()
	trusted, plain := newPostOffice(t, models.SchemeStartTLS), newPostOffice(t, models.SchemePlainSMTP)
	plain.url = models.SchemeStartTLS + strings.TrimPrefix(plain.url, models.SchemePlainSMTP)
	failure := func(f *fixture, office *postOffice) string {
		endpoint := office.endpoint("team@example.com")
		endpoint.Mail.Username = "featreg"
		endpoint.Secret = "wrong-passw0rd"
		return f.sendTest(f.add(endpoint)).Error
	}
	assert.Contains(t, failure(mailing(t, plain), plain), "does not support STARTTLS")
	assert.Contains(t, failure(sending(t, testkit.SQLite(t)), trusted), "certificate")
	for _, office := range []*postOffice{trusted, plain} {
		_, logins := office.received()
		assert.Equal(t, logins, 0)
	}
	assert.Contains(t, failure(mailing(t, trusted), trusted), "535", "not "+models.Mask)
}

func TestAnUnknownRecipientFailsAloneAndAFullMailboxIsRetried(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, models.SchemePlainSMTP)
	f := mailing(t, office)
	id := f.add(office.endpoint("gone@example.com", "team@example.com"))
	full := office.endpoint("full@example.com")
	full.Name = "full"
	fullID := f.add(full)
	f.propose("A change", "", source(1, "ads"))
	assert.Contains(t, f.awaitLog(id, "failed sent")[0].Error, "550")
	assert.Equal(t, f.attempted(fullID, 1).Status, models.DeliveryPending)
}

func (f *fixture) giveEmail(name string) {
	f.t.Helper()
	update := models.UserUpdate{Email: new(name + "@example.com")}
	assert.Must(f.UpdateUser(f.t.Context(), state.Operator(), name, update))(f.t)
}

func TestPersonalMailGoesToWhoeverMustActNext(t *testing.T) {
	t.Parallel()
	f := idle(t, testkit.SQLite(t))
	f.Person("ads-reviewer", "reviewer@ads")
	f.Person("search-reviewer", "reviewer@search")
	for _, name := range []string{"owner", "viewer", "reviewer", "ads-reviewer", "search-reviewer"} {
		f.giveEmail(name)
	}
	endpoint := newPostOffice(t, models.SchemePlainSMTP).endpoint()
	endpoint.Mail.Personal = true
	id := f.add(endpoint)
	f.Published(source(1, "ads")) // by its author, who needs no telling
	topicAndRecipient := func(d models.Delivery) string { return string(d.Topic) + " " + d.Recipient }
	assert.Equal(t, each(f.deliveries(id), topicAndRecipient), []string{
		"review.requested ads-reviewer@example.com",
		"review.requested reviewer@example.com",
		"review.decided owner@example.com",
	})
}

func TestTheAuthorOfASuspendedChangeIsToldWhateverTheFilters(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, models.SchemePlainSMTP)
	f := mailing(t, office)
	endpoint := office.endpoint("team@example.com")
	f.giveEmail("owner")
	endpoint.Topics = []models.Topic{models.TopicDrift}
	endpoint.Language = "zh"
	id := f.add(endpoint)

	scheduled := f.Approved(f.propose("Tonight", "", source(1, "ads")))
	assert.Must(f.Schedule(t.Context(), f.Owner, scheduled.ID, models.NewSchedule{At: f.Now().Add(time.Hour)}))(t)
	f.Published(source(1, "search"))
	f.pass(2 * time.Hour)

	assert.Equal(t, f.awaitLog(id, "sent")[0].Recipient, "owner@example.com")
	letters, _ := office.received()
	letter := assert.Must(mail.ReadMessage(bytes.NewReader(letters["owner@example.com"])))(t)
	assert.Contains(t, textOf(t, letter), "定时发布已暂停：Tonight", "说明：", publicURL+"/changes/1")
}
