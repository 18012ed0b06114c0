package notify

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/mail"
	"regexp"
	"slices"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/featreg/featreg/models"
)

// maxOtherRecipients stays below the ten errors after which Postfix slows a client down.
const maxOtherRecipients = 5

var (
	// badMailbox matches RFC 3463's codes for a recipient's address or mailbox. 5.1.7 and 5.1.8 are the sender's.
	badMailbox = regexp.MustCompile(`^5\.(1\.(1|2|3|4|6|10)|2\.(1|2|3))$`)
	// blamesSender matches a refusal, after the letter's text, of whoever sent it. Its code is often the
	// same as for forbidden content, so only the words tell them apart.
	blamesSender = regexp.MustCompile(
		`(?i)(client host|helo command|sender address) rejected|SendAsDenied|not verified|authenticat`)
)

// refusesOnlyThisLetter reports whether the server will never take this letter, although the endpoint's
// settings are right. Otherwise the letter must wait for an admin to mend them, or every letter would be lost.
func (n *Notifier) refusesOnlyThisLetter(
	ctx context.Context, session *smtp.Client, endpoint models.Endpoint, recipient string, err error,
) bool {
	failure, ok := errors.AsType[*gomail.SendError](err)
	if !ok || failure.ErrorCode()/100 != 5 {
		return false
	}
	if failure.Reason == gomail.ErrSMTPDataClose {
		return !blamesSender.MatchString(failure.Error())
	}
	if failure.Reason != gomail.ErrSMTPRcptTo {
		return false
	}
	if badMailbox.MatchString(failure.EnhancedStatusCode()) {
		return true
	}
	// Postfix and Exim wait until RCPT to refuse a client or a sender, in words that a site can change.
	// Such a refusal hits every recipient alike, which the server can be asked about.
	return n.takesAnotherRecipient(ctx, session, endpoint, recipient)
}

// takesAnotherRecipient reports whether the server would take a letter for someone else who is in the
// endpoint's queue. It sends none. Any failure counts as no, which keeps the refused letter for another try.
func (n *Notifier) takesAnotherRecipient(
	ctx context.Context, session *smtp.Client, endpoint models.Endpoint, refused string,
) bool {
	others, err := n.outbox.waitingRecipients(ctx, endpoint.ID)
	if err != nil {
		return false
	}
	others = slices.DeleteFunc(others, func(recipient string) bool { return recipient == refused })
	if len(others) == 0 {
		return false
	}
	// Each try asks about different people, so that a few who are refused too cannot hide the rest.
	rand.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	others = others[:min(len(others), maxOtherRecipients)]

	if err := session.Mail(envelopeAddress(endpoint.Mail.From)); err != nil {
		return false
	}
	for _, other := range others {
		if err := session.Rcpt(envelopeAddress(other)); err == nil {
			return true
		}
	}
	return false
}

// envelopeAddress puts an address in angle brackets, and quotes it if need be.
func envelopeAddress(address string) string { return (&mail.Address{Address: address}).String() }
