package faults_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAPlantedSecretIsInNoExportLogOrNotification(t *testing.T) {
	t.Parallel()
	const secret = "pl4nted"
	ctx := t.Context()
	db := testkit.MySQL(t)
	hook := receiver.New(t)
	r := newRig(t, db, db.URL)
	lacksIt := func(what, text string) {
		t.Helper()
		if at := strings.Index(text, secret); at >= 0 || text == "" {
			t.Errorf("%s is empty or has the secret: %.300s", what, text[max(0, at-150):])
		}
	}
	rotate := func(n int) models.Op {
		return site.Put(models.Datasource, 12, fmt.Sprintf(
			`{"source_config": {"password": "%s%d", "clientId": "c", "url": "redis://app:%[1]s@cache"}}`, secret, n))
	}
	assert.Must(r.admin.AddEndpoint(ctx, hook.Endpoint("everything")))(t)
	assert.NoError(t, r.publish(r.approved(r.propose(site.Clicks()...))))
	assert.NoError(t, r.publish(r.approved(r.propose(rotate(1)))))

	// It comes in by hand, in broken JSON, and is adopted.
	db.Exec(t, "UPDATE t_feature_register SET register_config = ?", `{'token': '`+secret+`',}`)
	assert.NoError(t, r.publish(r.approved(r.owner.AdoptDrift(ctx, nil))))

	// The database quotes it, first in a refusal and then in a fault.
	id := r.approved(r.propose(rotate(2)))
	for _, state := range []string{"45000", "HY000"} {
		db.Exec(t, `CREATE TRIGGER quoting BEFORE UPDATE ON t_feature_datasource FOR EACH ROW
			BEGIN SET @quoted = LEFT(NEW.source_config, 120);
			SIGNAL SQLSTATE '`+state+`' SET MESSAGE_TEXT = @quoted; END`)
		err := r.publish(id)
		if err == nil {
			t.Fatal("the trigger let the publish through")
		}
		lacksIt("the refusal", err.Error())
		db.Exec(t, "DROP TRIGGER quoting")
	}
	r.process.Await(`request failed.*clientId`)

	// People paste it.
	pasted := "It was password=" + secret
	assert.Must(r.reviewer.Reject(ctx, id, models.Review{Version: 1, Comment: pasted}))(t)
	proposal := models.Proposal{Title: pasted, Description: pasted, Ops: []models.Op{rotate(3)}}
	urgent := assert.Must(r.admin.Propose(ctx, proposal))(t)
	assert.Must(r.admin.Publish(ctx, urgent.ID, models.Publication{Emergency: true, Reason: pasted}))(t)

	exports := []models.ExportOptions{
		{Format: models.CSV, Sheet: true},
		{Format: models.XLSX, Sheet: true},
		{Revision: 2},
	}
	for _, format := range models.Formats() {
		exports = append(exports,
			models.ExportOptions{Format: format, Kind: models.Datasource},
			models.ExportOptions{Format: format, Kind: models.Registration})
	}
	for _, options := range exports {
		text := unzipped(t, assert.Must(r.owner.Export(ctx, options))(t).Data)
		lacksIt(fmt.Sprintf("the export %+v", options), text)
		if !options.Sheet && !strings.Contains(text, models.Mask) {
			t.Errorf("the export %+v has no mask", options)
		}
	}
	var audit strings.Builder
	assert.NoError(t, r.admin.ExportAudit(ctx, client.AuditFilter{}, &audit))
	lacksIt("the audit log", audit.String())

	isLast := func(sent receiver.Request) bool { return sent.Event().Type == models.TopicEmergency }
	testkit.Eventually(t, func() error {
		if !slices.ContainsFunc(hook.Requests(), isLast) {
			return fmt.Errorf("none of %d notifications is the last", len(hook.Requests()))
		}
		return nil
	})
	for _, sent := range hook.Requests() {
		lacksIt("a notification", string(sent.Body))
	}
	lacksIt("the log", r.process.Output())
	if strings.Contains(r.process.Output(), receiver.Token) {
		t.Error("the log has the webhook's token")
	}
}

// unzipped returns all that an archive holds, or else data itself.
func unzipped(t *testing.T, data []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return string(data)
	}
	var text strings.Builder
	for _, file := range archive.File {
		assert.Must(io.Copy(&text, assert.Must(file.Open())(t)))(t)
	}
	return text.String()
}
