package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/featreg/featreg/models"
)

func (n *Notifier) sendMail(ctx context.Context, endpoint models.Endpoint, m message) error {
	letter, err := letterOf(endpoint, m)
	if err != nil {
		return refusalError{error: err, final: true}
	}
	client, err := n.mailClient(ctx, endpoint)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, letter)
	if letter.IsDelivered() {
		return nil // even if the goodbye went wrong
	}
	failure, ok := errors.AsType[*mail.SendError](err)
	if ok && failure.ErrorCode()/100 == 5 && (failure.Reason == mail.ErrSMTPRcptTo || failure.Reason == mail.ErrSMTPDataClose) {
		return refusalError{error: err, final: true} // of this recipient or this letter, not of the account
	}
	return withoutURL(cmp.Or(ctx.Err(), err))
}

func letterOf(endpoint models.Endpoint, m message) (*mail.Msg, error) {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	// Left as it is, "=?" would let a title pass for an encoded word, which may decode to anything.
	letter.Subject(strings.ReplaceAll(m.headline, "=?", "= ?"))
	letter.SetMessageIDWithValue(m.MessageID + endpoint.Mail.From[strings.LastIndex(endpoint.Mail.From, "@"):])
	letter.SetGenHeader("Auto-Submitted", "auto-generated") // no out-of-office replies
	letter.SetBodyString(mail.TypeTextPlain, m.linked(m.words())+"\n")
	return letter, errors.Join(letter.FromFormat("featreg", endpoint.Mail.From), letter.To(m.Recipient))
}

// mailClient returns a client whose connection ends with ctx. By itself go-mail heeds a context only while it dials.
func (n *Notifier) mailClient(ctx context.Context, endpoint models.Endpoint) (*mail.Client, error) {
	server, err := url.Parse(endpoint.URL)
	if err != nil {
		return nil, err
	}
	secure := &tls.Config{ServerName: server.Hostname(), RootCAs: n.roots}
	port, policy, dial := "587", mail.TLSMandatory, newDialer().DialContext
	switch server.Scheme {
	case models.SchemeSMTPS:
		port, policy, dial = "465", mail.NoTLS, (&tls.Dialer{NetDialer: newDialer(), Config: secure}).DialContext
	case models.SchemePlainSMTP:
		port, policy = "25", mail.NoTLS
	}
	options := []mail.Option{
		mail.WithTLSPolicy(policy), mail.WithTLSConfig(secure), mail.WithTimeout(attemptTimeout),
		mail.WithDialContextFunc(func(dialing context.Context, network, _ string) (net.Conn, error) {
			conn, err := dial(dialing, network, net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), port)))
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() }) // it may be closed already
			}
			return conn, err
		}),
	}
	if endpoint.Secret != "" {
		options = append(options, mail.WithUsername(endpoint.Mail.Username), mail.WithPassword(endpoint.Secret),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return mail.NewClient(server.Hostname(), options...)
}
