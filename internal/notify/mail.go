package notify

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/featreg/featreg/models"
)

// defaultMailPorts go by the scheme of an endpoint's URL.
var defaultMailPorts = map[string]string{
	models.SchemeStartTLS:  "587",
	models.SchemeSMTPS:     "465",
	models.SchemePlainSMTP: "25",
}

func (n *Notifier) sendMail(ctx context.Context, endpoint models.Endpoint, m message) error {
	letter, err := newLetter(endpoint, m)
	if err != nil {
		return refusalError{error: err, final: true}
	}
	err = n.sendLetter(ctx, endpoint, letter, m.Recipient)
	if err != nil && ctx.Err() != nil {
		return plainCause(ctx.Err()) // the error would only say that the connection was closed
	}
	return plainCause(err)
}

func newLetter(endpoint models.Endpoint, m message) (*mail.Msg, error) {
	from := endpoint.Mail.From
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := letter.FromFormat("featreg", from); err != nil {
		return nil, err
	}
	if err := letter.To(m.Recipient); err != nil {
		return nil, err
	}
	// Left as it is, "=?" would let a title pass for an encoded word, which may decode to anything.
	letter.Subject(strings.ReplaceAll(m.headline, "=?", "= ?"))
	atDomain := from[strings.LastIndex(from, "@"):]
	letter.SetMessageIDWithValue(m.MessageID + atDomain)
	letter.SetGenHeader("Auto-Submitted", "auto-generated") // no out-of-office replies
	letter.SetBodyString(mail.TypeTextPlain, m.withLink(m.text())+"\n")
	return letter, nil
}

// sendLetter holds one conversation with the endpoint's server.
func (n *Notifier) sendLetter(ctx context.Context, endpoint models.Endpoint, letter *mail.Msg, recipient string) error {
	server, err := url.Parse(endpoint.URL)
	if err != nil {
		return err
	}
	conn, err := n.dialMailServer(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close()
	// go-mail heeds a context only while it dials.
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopWatching()

	client, err := n.newMailClient(endpoint, server, conn)
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return fmt.Errorf("greet the mail server: %w", err)
	}
	defer func() { _ = session.Quit() }() // a failed goodbye changes nothing

	err = client.SendWithSMTPClient(session, letter)
	if letter.IsDelivered() {
		return nil
	}
	if n.refusesOnlyThisLetter(ctx, session, endpoint, recipient, err) {
		return refusalError{error: err, final: true}
	}
	return err
}

func (n *Notifier) dialMailServer(ctx context.Context, server *url.URL) (net.Conn, error) {
	port := server.Port()
	if port == "" {
		port = defaultMailPorts[server.Scheme]
	}
	address := net.JoinHostPort(server.Hostname(), port)
	if server.Scheme == models.SchemeSMTPS {
		dialer := tls.Dialer{NetDialer: newDialer(), Config: n.mailTLS(server)}
		return dialer.DialContext(ctx, "tcp", address)
	}
	return newDialer().DialContext(ctx, "tcp", address)
}

func (n *Notifier) mailTLS(server *url.URL) *tls.Config {
	return &tls.Config{ServerName: server.Hostname(), RootCAs: n.roots}
}

// newMailClient returns a client that speaks over an open connection.
func (n *Notifier) newMailClient(endpoint models.Endpoint, server *url.URL, conn net.Conn) (*mail.Client, error) {
	startTLS := mail.NoTLS
	if server.Scheme == models.SchemeStartTLS {
		startTLS = mail.TLSMandatory
	}
	options := []mail.Option{
		mail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
		mail.WithHELO(n.greetingName(conn)),
		mail.WithTLSPolicy(startTLS),
		mail.WithTLSConfig(n.mailTLS(server)),
		mail.WithTimeout(attemptTimeout),
	}
	if endpoint.Secret != "" {
		options = append(options,
			mail.WithUsername(endpoint.Mail.Username),
			mail.WithPassword(endpoint.Secret),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return mail.NewClient(server.Hostname(), options...)
}

// greetingName is what EHLO gives. RFC 5321 wants a full domain name there, or else the client's address
// in brackets. The public URL's host comes first, because some servers look the name up.
func (n *Notifier) greetingName(conn net.Conn) string {
	if public, err := url.Parse(n.publicURL); err == nil && isFullName(public.Hostname()) {
		return public.Hostname()
	}
	if host, err := os.Hostname(); err == nil && isFullName(host) {
		return host
	}
	local := conn.LocalAddr().(*net.TCPAddr).IP
	if local.To4() == nil {
		return "[IPv6:" + local.String() + "]"
	}
	return "[" + local.String() + "]"
}

// domainName matches two or more labels of ASCII letters, digits and hyphens.
var domainName = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$`)

func isFullName(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return false
	}
	return domainName.MatchString(host) && !strings.HasPrefix(host, "localhost.")
}
