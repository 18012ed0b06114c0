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
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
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
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &visit{office: office}, nil }))
	server.AllowInsecureAuth, server.ErrorLog = true, log.New(io.Discard, "", 0)
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	switch secure := (&tls.Config{Certificates: certified.TLS.Certificates}); scheme {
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
	return models.Endpoint{Name: "mail", Channel: models.Email, URL: o.url, Mail: models.Mail{From: "featreg@example.com", To: to}}
}

func (o *postOffice) received() (letters map[string][]byte, logins int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.letters), o.logins
}

type visit struct {
	office *postOffice
	to     string
}

func (*visit) Reset()                               {}
func (*visit) Logout() error                        { return nil }
func (*visit) Mail(string, *smtp.MailOptions) error { return nil }
func (*visit) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (v *visit) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		v.office.mu.Lock()
		defer v.office.mu.Unlock()
		if v.office.logins++; password != mailPassword {
			return &smtp.SMTPError{Code: 535, Message: "not " + password}
		}
		return nil
	}), nil
}

func (v *visit) Rcpt(to string, _ *smtp.RcptOptions) error {
	v.to = to
	if code := map[string]int{"gone@example.com": 550, "full@example.com": 452}[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "cannot take it"}
	}
	return nil
}

func (v *visit) Data(r io.Reader) (err error) {
	v.office.mu.Lock()
	defer v.office.mu.Unlock()
	v.office.letters[v.to], err = io.ReadAll(r)
	return err
}

func mailing(t *testing.T, office *postOffice) *fixture {
	f := idle(t, testkit.SQLite(t))
	receiver.Notify(t, f.Services, notify.Config{PublicURL: publicURL, RootCAs: office.roots})
	return f
}

func TestMailArrivesOverEachSortOfConnection(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{models.SchemeStartTLS, models.SchemeSMTPS, models.SchemePlainSMTP} {
		office := newPostOffice(t, scheme)
		f, endpoint, wantLogins := mailing(t, office), office.endpoint("team@example.com"), 0
		if scheme != models.SchemePlainSMTP {
			endpoint.Mail.Username, endpoint.Secret, wantLogins = "featreg", mailPassword, 1
		}
		id := f.add(endpoint)
		f.propose("点击 =?utf-8?q?=0D=0ABcc:_x?=\r\nBcc: x@example.com", "a\r\n.\r\nQUIT <b>", source(1, "ads"))
		sent := f.awaitLog(id, "sent")[0]

		letters, logins := office.received()
		equal(t, logins, wantLogins)
		equal(t, slices.Collect(maps.Keys(letters)), []string{"team@example.com"})
		letter := must(mail.ReadMessage(bytes.NewReader(letters["team@example.com"])))(t)
		equal(t, must(new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject")))(t),
			"[featreg] Review requested: 点击 = ?utf-8?q?=0D=0ABcc:_x?= Bcc: x@example.com")
		equal(t, letter.Header.Get("Bcc"), "")
		equal(t, letter.Header.Get("Message-ID"), "<"+sent.MessageID+"@example.com>")
		holds(t, letter.Header.Get("Content-Type"), "text/plain")
		holds(t, string(must(io.ReadAll(quotedprintable.NewReader(letter.Body)))(t)), "Note: a . QUIT <b>", publicURL+"/changes/1")
	}
}

func TestThePasswordGoesOnlyToATrustedServerOverTLS(t *testing.T) {
	t.Parallel()
	trusted, plain := newPostOffice(t, models.SchemeStartTLS), newPostOffice(t, models.SchemePlainSMTP)
	plain.url = "smtp" + plain.url[len(models.SchemePlainSMTP):]
	failure := func(f *fixture, office *postOffice) string {
		endpoint := office.endpoint("team@example.com")
		endpoint.Mail.Username, endpoint.Secret = "featreg", "wrong-passw0rd"
		return f.test(f.add(endpoint)).Error
	}
	holds(t, failure(mailing(t, plain), plain), "does not support STARTTLS")
	holds(t, failure(sending(t, testkit.SQLite(t)), trusted), "certificate")
	for _, office := range []*postOffice{trusted, plain} {
		_, logins := office.received()
		equal(t, logins, 0)
	}
	holds(t, failure(mailing(t, trusted), trusted), "535", "not "+models.Mask)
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
	holds(t, f.awaitLog(id, "failed sent")[0].Error, "550")
	equal(t, f.attempted(fullID, 1).Status, models.DeliveryPending)
}

func TestPersonalMailGoesToWhoeverMustActNext(t *testing.T) {
	t.Parallel()
	f := idle(t, testkit.SQLite(t))
	f.Person("ads-reviewer", "reviewer@ads")
	f.Person("search-reviewer", "reviewer@search")
	for _, name := range []string{"owner", "viewer", "reviewer", "ads-reviewer", "search-reviewer"} {
		_, err := f.UpdateUser(t.Context(), state.Operator(), name, models.UserUpdate{Email: new(name + "@example.com")})
		site.Check(t, err)
	}
	endpoint := newPostOffice(t, models.SchemePlainSMTP).endpoint()
	endpoint.Mail.Personal = true
	id := f.add(endpoint)
	f.Published(source(1, "ads")) // by its author, who needs no telling
	equal(t, each(f.deliveries(id), func(d models.Delivery) string { return string(d.Topic) + " " + d.Recipient }), []string{
		"review.requested ads-reviewer@example.com", "review.requested reviewer@example.com", "review.decided owner@example.com",
	})
}

func TestTheAuthorOfASuspendedChangeIsToldWhateverTheFilters(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, models.SchemePlainSMTP)
	f, endpoint := mailing(t, office), office.endpoint("team@example.com")
	must(f.UpdateUser(t.Context(), state.Operator(), "owner", models.UserUpdate{Email: new("owner@example.com")}))(t)
	endpoint.Topics, endpoint.Language = []models.Topic{models.TopicDrift}, "zh"
	id := f.add(endpoint)

	scheduled := f.Approved(f.propose("Tonight", "", source(1, "ads")))
	must(f.Schedule(t.Context(), f.Owner, scheduled.ID, models.NewSchedule{At: f.Now().Add(time.Hour)}))(t)
	f.Published(source(1, "search"))
	f.pass(2 * time.Hour)

	equal(t, f.awaitLog(id, "sent")[0].Recipient, "owner@example.com")
	letters, _ := office.received()
	letter := must(mail.ReadMessage(bytes.NewReader(letters["owner@example.com"])))(t)
	holds(t, string(must(io.ReadAll(quotedprintable.NewReader(letter.Body)))(t)), "定时发布已暂停：Tonight", "说明：", publicURL+"/changes/1")
}
