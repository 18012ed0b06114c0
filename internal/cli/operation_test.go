package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestBehindNginxWithBothProviders(t *testing.T) {
	const password = "example-password"
	s := site.New(t)
	directory := testkit.LDAP(t)
	certificate := testkit.NewCertificate(t)
	directory.AddGroup("ads-leads", directory.AddPerson("lead", password))
	provider, err := mockoidc.Run()
	assert.NoError(t, err)
	defer provider.Server.Close()

	front := "127.0.0.1:" + testkit.FreePort(t)
	root := "https://" + front + "/featreg"
	cmd := testkit.Command(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL,
		"--public-url", root, "--trusted-proxy", "127.0.0.1",
		"--oidc-issuer", provider.Issuer(), "--oidc-client-id="+provider.ClientID,
		"--oidc-role", "staff=viewer", "--oidc-role", "a,b=owner@risk",
		"--ldap-url", directory.PlainURL, "--ldap-ca", directory.Certificate.File,
		"--ldap-bind-dn", testkit.LDAPBindDN,
		"--ldap-user-base", testkit.LDAPPeople, "--ldap-group-base", testkit.LDAPGroups)
	cmd.Env = append(cmd.Env,
		"FEATREG_OIDC_CLIENT_SECRET="+provider.ClientSecret,
		"FEATREG_LDAP_BIND_PASSWORD="+testkit.LDAPBindPassword,
		"FEATREG_LDAP_ROLE=*-leads=reviewer@*;admins=admin")
	featreg := testkit.StartWith(t, cmd)
	locations, err := os.ReadFile("../../deploy/nginx.conf")
	assert.NoError(t, err)
	testkit.Nginx(t, front, certificate, strings.ReplaceAll(string(locations), "http://127.0.0.1:8080", featreg.URL))
	visit := func() *pages.Visitor {
		visitor := pages.Visit(t, root)
		visitor.Client.Transport = trustingTransport(certificate)
		return visitor
	}

	page := visit().Get("/features").Submit("main form", "name", "lead", "password", password)
	page.Shows(".popover", "reviewer@ads")
	assert.Contains(t, page.Path, "/features")
	for _, link := range regexp.MustCompile(`(?:href|src|action)="(/[^"]*)"`).FindAllStringSubmatch(page.Body, -1) {
		assert.HasPrefix(t, link[1], "/featreg/")
	}
	assert.Contains(t, visit().Get("/signin").Header.Get("Set-Cookie"), "Path=/featreg", "Secure")

	lead := &mockoidc.MockUser{Subject: "1", PreferredUsername: "lead", Groups: []string{"a,b"}}
	provider.QueueUser(lead)
	refusal := visit().Get("/signin/oidc").Is(http.StatusForbidden).Text("main")
	account := regexp.MustCompile(`featreg user link lead '(.+?)'`).FindStringSubmatch(refusal)[1]
	linked := caller{t: t}.exits(0, "user", "link", "lead", account, "--db", s.DB.URL)
	assert.Contains(t, linked.Stdout, "now signs in as lead")
	provider.QueueUser(lead)
	visit().Get("/signin/oidc").Shows(".popover", "lead", "reviewer@ads", "owner@risk")

	client := visit().Client
	token := s.Token(s.Router)
	// The test is on loopback too, so it counts as a second trusted proxy.
	relayed := fetched(t, client, root+"/api/v1/me", //nolint:bodyclose // fetched does
		"Authorization", "Bearer "+token, "X-Forwarded-For", "192.0.2.7")
	featreg.Await(`"request_id":"[0-9a-f]{32}","op":"GET /api/v1/me","status":200,` +
		`[^\n]*"user":"router","address":"192.0.2.7"`)
	assert.Contains(t, featreg.Output(), relayed.Header.Get("X-Request-Id"))

	stream := watching(t, client, root, token)
	s.Published(site.Clicks()...)
	var event []byte
	buffer := make([]byte, 4096)
	for !strings.Contains(string(event), "clk7") {
		n, err := stream.Read(buffer)
		assert.NoError(t, err)
		event = append(event, buffer[:n]...)
	}

	featreg.Stop()
	secrets := []string{password, token, "featreg_", provider.ClientSecret, testkit.LDAPBindPassword, "code="}
	assert.NotContains(t, featreg.Output(), secrets...)
}

func TestTLSMetricsRatesAndShutdown(t *testing.T) {
	s := site.On(t, testkit.MySQL(t), services.Config{})
	certificate := testkit.NewCertificate(t)
	s.Published(site.Clicks()...)
	s.Proposed(site.Delete(models.Registration, 500231))
	featreg := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL, "--metrics-listen", "127.0.0.1:0",
		"--tls-cert", certificate.File, "--tls-key", certificate.KeyFile, "--token-rate-of", "Viewer=1")
	metrics := featreg.Await(`"metrics_url":"(.+?)"`)[1]
	http2 := &http.Client{Transport: trustingTransport(certificate)}
	withoutHTTP2 := trustingTransport(certificate)
	withoutHTTP2.ForceAttemptHTTP2 = false
	http1 := &http.Client{Transport: withoutHTTP2}
	token := s.Token(s.Router)
	streams := []io.Reader{watching(t, http2, featreg.URL, token), watching(t, http1, featreg.URL, token)}

	limited := "Bearer " + s.Token(s.Viewer)
	for body := ""; !strings.Contains(body, `"status":429`); {
		body = fetchedText(t, http2, featreg.URL+"/api/v1/features/100231", "Authorization", limited)
	}
	testkit.Eventually(t, func() error {
		text := fetchedText(t, http.DefaultClient, metrics)
		for _, line := range []string{
			"featreg_revision 1", `featreg_items{kind="feature"} 1`,
			`featreg_changes{status="in_review"} 1`, "featreg_database_up 1",
			"featreg_feed_watchers 2", `featreg_http_requests_total{op="GET /api/v1/features/:id",status="429"} 1`,
		} {
			if !strings.Contains(text, line+"\n") {
				return fmt.Errorf("no %s in %s", line, text)
			}
		}
		return nil
	})

	assert.Equal(t, featreg.Stop(), 0)
	assert.NotContains(t, featreg.Output(), "cutting off")
	for _, stream := range streams {
		_, err := io.ReadAll(stream) // one that was cut off gives an error
		assert.NoError(t, err)
	}
	for line := range strings.Lines(featreg.Output()) {
		if !json.Valid([]byte(line)) {
			t.Error("not JSON:", line)
		}
	}
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		start := func() *testkit.Process {
			return testkit.Background(t, testkit.Command(t, "serve", "--listen", "127.0.0.1:0", "--db", db.URL))
		}
		for _, replica := range []*testkit.Process{start(), start()} {
			root := replica.Await(`"url":"(.+?)"`)[1]
			assert.Contains(t, fetchedText(t, http.DefaultClient, root+"/readyz"), "ready\n")
		}
	})
}

func TestBackUpRestoreAndVerifyFromTheCommandLine(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	target := testkit.MySQL(t)
	file := filepath.Join(t.TempDir(), "backup.db")
	operator := caller{t: t}

	operator.exits(0, "backup", file, "--db", s.DB.URL)
	restored := operator.exits(0, "restore", file, "--db", target.URL)
	_, anchor, _ := strings.Cut(strings.TrimSpace(restored.Stdout), "Anchor: ")
	operator.exits(0, "verify", "--db", s.DB.URL, "--anchor", anchor).says("Releases: 1. Items: 3. Faults: 0.")

	target.Exec(t, "DELETE FROM featreg_audit WHERE id = 2")
	operator.exits(2, "verify", "--db", target.URL).says("audit entry 2 is missing")
	operator.exits(1, "verify").says("check --db")
	operator.exits(0, "version").says("featreg ", " go1.")
}

func TestServeRefusesFlagsThatCannotWork(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.NoError(t, err)
	defer taken.Close()
	for flags, words := range map[string]string{
		"--metrics-listen " + taken.Addr().String():                             "--metrics-listen",
		"--oidc-issuer https://127.0.0.1 --oidc-client-id a":                    "--public-url",
		"--oidc-issuer http://idp.invalid --public-url https://featreg.invalid": "https://",
		"--ldap-url ldaps://127.0.0.1":                                          "--ldap-user-base",
		"--ldap-role staff=root":                                                "not a role",
		"--trusted-proxy everyone":                                              "10.0.0.0/8",
		"--token-rate 0":                                                        "at least 1",
	} {
		args := strings.Fields("serve --listen 127.0.0.1:0 " + flags)
		assert.Contains(t, caller{t: t}.exits(1, args...).Stderr, words)
	}
}
