package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/models"
)

func throughPostfix(postfix *testkit.PostfixServer, to ...string) models.Endpoint {
	return models.Endpoint{
		Name:    "mail",
		Channel: models.Email,
		URL:     models.SchemePlainSMTP + "://" + postfix.Address,
		Mail:    models.Mail{From: "featreg@example.com", To: to},
	}
}

func TestMailWaitsWhilePostfixRefusesTheClientOrTheSender(t *testing.T) {
	t.Parallel()
	for setting, refusal := range map[string]string{
		"smtpd_client_restrictions = reject":                                 "Client host rejected",
		"smtpd_helo_restrictions = reject":                                   "Helo command rejected",
		"smtpd_sender_restrictions = reject":                                 "Sender address rejected",
		"smtpd_recipient_restrictions = permit_sasl_authenticated, reject":   "Recipient address rejected",
		"mydestination =":                                                    "Relay access denied",
		"smtpd_end_of_data_restrictions = check_sender_access static:REJECT": "Sender address rejected",
	} {
		t.Run(strings.Fields(setting)[0], func(t *testing.T) {
			postfix := testkit.Postfix(t, setting)
			f := sending(t, testkit.SQLite(t))
			id := f.add(throughPostfix(postfix, "team@example.com", "featreg@example.com"))
			f.propose("A change", "", source(1, "ads"))
			first := f.attempted(id, 1)
			assert.Contains(t, first.Error, refusal)
			assert.Equal(t, first.Status, models.DeliveryPending)

			postfix.Reconfigure()
			testkit.Eventually(t, func() error {
				f.pass(time.Minute)
				if status := f.deliveries(id)[1].Status; status != models.DeliverySent {
					return fmt.Errorf("the second letter is %s", status)
				}
				return nil
			})
			f.awaitLog(id, "sent sent")
		})
	}
}

func TestWhatPostfixRefusesOfOneLetterHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	postfix := testkit.Postfix(t, "body_checks = regexp:{{/Forbidden/ REJECT}}")
	f := sending(t, testkit.SQLite(t))
	id := f.add(throughPostfix(postfix, "outsider@example.org", "team@example.com", "unknown@example.com"))
	f.propose("A change", "", source(1, "ads"))
	log := f.awaitLog(id, "failed sent failed")
	assert.Contains(t, log[0].Error, "Relay access denied")
	assert.Contains(t, log[2].Error, "User unknown")

	f.propose("Forbidden", "", source(2, "ads"))
	log = f.awaitLog(id, "failed sent failed failed failed failed")
	assert.Contains(t, log[4].Error, "content rejected")
}

func TestPostfixIsGreetedWithAFullName(t *testing.T) {
	t.Parallel()
	postfix := testkit.Postfix(t,
		"smtpd_helo_restrictions = reject_invalid_helo_hostname, reject_non_fqdn_helo_hostname",
		"smtpd_data_restrictions = check_helo_access static:INFO")
	for _, address := range []string{publicURL, "http://featreg:8080", "http://127.0.0.1:8080", ""} {
		f := idle(t, testkit.SQLite(t))
		receiver.Notify(t, f.Services, notify.Config{PublicURL: address})
		assert.Equal(t, f.sendTest(f.add(throughPostfix(postfix, "team@example.com"))).Error, "")
	}
	testkit.Eventually(t, func() error {
		if log := postfix.Log(); !strings.Contains(log, "helo=<featreg.example>") {
			return fmt.Errorf("the host of the public URL is not in:\n%s", log)
		}
		return nil
	})
}
