package cli_test

import (
	"crypto/tls"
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
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// fetched makes a GET, and returns its answer once the headers are in.
func fetched(t *testing.T, client *http.Client, address string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	site.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	site.Check(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// fetchedText also insists that the answer ends cleanly.
func fetchedText(t *testing.T, client *http.Client, address string, headers ...string) string {
	t.Helper()
	body, err := io.ReadAll(fetched(t, client, address, headers...).Body) //nolint:bodyclose // fetched does
	site.Check(t, err)
	return string(body)
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in:\n%.3000s", part, text)
		}
	}
}

func trustingTransport(certificate testkit.Certificate) *http.Transport {
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificate.Pool}, ForceAttemptHTTP2: true}
}

// watching opens an event stream from the present state.
func watching(t *testing.T, client *http.Client, root, token string) io.Reader {
	t.Helper()
	var snapshot struct{ Cursor string }
	site.Check(t, json.Unmarshal([]byte(fetchedText(t, client, root+"/api/v1/feed/snapshot", "Authorization", "Bearer "+token)), &snapshot))
	return fetched(t, client, root+"/api/v1/feed/watch?after="+snapshot.Cursor, //nolint:bodyclose // fetched does
		"Authorization", "Bearer "+token, "Accept", "text/event-stream").Body
}

func TestBehindNginxWithBothProviders(t *testing.T) {
	const password = "example-password"
	s, directory, certificate := site.New(t), testkit.LDAP(t), testkit.NewCertificate(t)
	directory.AddGroup("ads-leads", directory.AddPerson("lead", password))
	provider, err := mockoidc.Run()
	site.Check(t, err)
	defer provider.Server.Close()

	front := "127.0.0.1:" + testkit.FreePort(t)
	root := "https://" + front + "/featreg"
	cmd := testkit.Command(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL, "--public-url", root, "--trusted-proxy", "127.0.0.1",
		"--oidc-issuer", provider.Issuer(), "--oidc-client-id="+provider.ClientID, "--oidc-role", "staff=viewer", "--oidc-role", "a,b=owner@risk",
		"--ldap-url", directory.PlainURL, "--ldap-ca", directory.Certificate.File, "--ldap-bind-dn", testkit.LDAPBindDN,
		"--ldap-user-base", testkit.LDAPPeople, "--ldap-group-base", testkit.LDAPGroups)
	cmd.Env = append(cmd.Env, "FEATREG_OIDC_CLIENT_SECRET="+provider.ClientSecret, "FEATREG_LDAP_BIND_PASSWORD="+testkit.LDAPBindPassword,
		"FEATREG_LDAP_ROLE=*-leads=reviewer@*;admins=admin")
	featreg := testkit.StartWith(t, cmd)
	locations, err := os.ReadFile("../../deploy/nginx.conf")
	site.Check(t, err)
	testkit.Nginx(t, front, certificate, strings.ReplaceAll(string(locations), "http://127.0.0.1:8080", featreg.URL))
	visit := func() *pages.Visitor {
		visitor := pages.Visit(t, root)
		visitor.Client.Transport = trustingTransport(certificate)
		return visitor
	}

	page := visit().Get("/features").Submit("main form", "name", "lead", "password", password).Shows(".popover", "reviewer@ads")
	mentions(t, page.Path, "/features")
	for _, link := range regexp.MustCompile(`(?:href|src|action)="(/[^"]*)"`).FindAllStringSubmatch(page.Body, -1) {
		if !strings.HasPrefix(link[1], "/featreg/") {
			t.Error("a link leaves the prefix:", link[1])
		}
	}
	mentions(t, visit().Get("/signin").Header.Get("Set-Cookie"), "Path=/featreg", "Secure")

	lead := &mockoidc.MockUser{Subject: "1", PreferredUsername: "lead", Groups: []string{"a,b"}}
	provider.QueueUser(lead)
	refusal := visit().Get("/signin/oidc").Is(http.StatusForbidden).Text("main")
	account := regexp.MustCompile(`featreg user link lead '(.+?)'`).FindStringSubmatch(refusal)[1]
	mentions(t, testkit.Run(t, testkit.Command(t, "user", "link", "lead", account, "--db", s.DB.URL)).Stdout, "now signs in as lead")
	provider.QueueUser(lead)
	visit().Get("/signin/oidc").Shows(".popover", "lead", "reviewer@ads", "owner@risk")

	client, token := visit().Client, s.Token(s.Router)
	// The test is on loopback too, so it counts as a second trusted proxy.
	relayed := fetched(t, client, root+"/api/v1/me", "Authorization", "Bearer "+token, "X-Forwarded-For", "192.0.2.7") //nolint:bodyclose // fetched does
	featreg.Await(`"request_id":"[0-9a-f]{32}","op":"GET /api/v1/me","status":200,[^\n]*"user":"router","address":"192.0.2.7"`)
	mentions(t, featreg.Output(), relayed.Header.Get("X-Request-Id"))

	stream := watching(t, client, root, token)
	s.Published(site.Clicks()...)
	var event []byte
	for buffer := make([]byte, 4096); !strings.Contains(string(event), "clk7"); {
		n, err := stream.Read(buffer)
		site.Check(t, err)
		event = append(event, buffer[:n]...)
	}

	featreg.Stop()
	for _, secret := range []string{password, token, "featreg_", provider.ClientSecret, testkit.LDAPBindPassword, "code="} {
		if strings.Contains(featreg.Output(), secret) {
			t.Error("the log holds", secret)
		}
	}
}

func TestTLSMetricsRatesAndShutdown(t *testing.T) {
	s, certificate := site.On(t, testkit.MySQL(t), services.Config{}), testkit.NewCertificate(t)
	s.Published(site.Clicks()...)
	s.Proposed(site.Delete(models.Registration, 500231))
	featreg := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", s.DB.URL, "--metrics-listen", "127.0.0.1:0",
		"--tls-cert", certificate.File, "--tls-key", certificate.KeyFile, "--token-rate-of", "Viewer=1")
	metrics := featreg.Await(`"metrics_url":"(.+?)"`)[1]
	http2, http1 := &http.Client{Transport: trustingTransport(certificate)}, trustingTransport(certificate)
	http1.ForceAttemptHTTP2 = false
	token := s.Token(s.Router)
	streams := []io.Reader{watching(t, http2, featreg.URL, token), watching(t, &http.Client{Transport: http1}, featreg.URL, token)}

	limited := "Bearer " + s.Token(s.Viewer)
	for !strings.Contains(fetchedText(t, http2, featreg.URL+"/api/v1/features/100231", "Authorization", limited), `"status":429`) {
	}
	testkit.Eventually(t, func() error {
		text := fetchedText(t, http.DefaultClient, metrics)
		for _, line := range []string{
			"featreg_revision 1", `featreg_items{kind="feature"} 1`, `featreg_changes{status="in_review"} 1`, "featreg_database_up 1",
			"featreg_feed_watchers 2", `featreg_http_requests_total{op="GET /api/v1/features/:id",status="429"} 1`,
		} {
			if !strings.Contains(text, line+"\n") {
				return fmt.Errorf("no %s in %s", line, text)
			}
		}
		return nil
	})

	if code := featreg.Stop(); code != 0 || strings.Contains(featreg.Output(), "cutting off") {
		t.Fatal("exit code", code)
	}
	for _, stream := range streams {
		_, err := io.ReadAll(stream) // one that was cut off gives an error
		site.Check(t, err)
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
			mentions(t, fetchedText(t, http.DefaultClient, replica.Await(`"url":"(.+?)"`)[1]+"/readyz"), "ready\n")
		}
	})
}

func TestBackUpRestoreAndVerifyFromTheCommandLine(t *testing.T) {
	s, target, file := site.New(t), testkit.MySQL(t), filepath.Join(t.TempDir(), "backup.db")
	s.Published(site.Clicks()...)
	exits := func(code int, args ...string) string {
		t.Helper()
		outcome := testkit.Run(t, testkit.Command(t, args...))
		if outcome.Code != code {
			t.Fatalf("%s: %+v", args, outcome)
		}
		return outcome.Stdout + outcome.Stderr
	}
	exits(0, "backup", file, "--db", s.DB.URL)
	_, anchor, _ := strings.Cut(strings.TrimSpace(exits(0, "restore", file, "--db", target.URL)), "Anchor: ")
	mentions(t, exits(0, "verify", "--db", s.DB.URL, "--anchor", anchor), "Releases: 1. Items: 3. Faults: 0.")

	target.Exec(t, "DELETE FROM featreg_audit WHERE id = 2")
	mentions(t, exits(2, "verify", "--db", target.URL), "audit entry 2 is missing")
	mentions(t, exits(1, "verify"), "check --db")
	mentions(t, exits(0, "version"), "featreg ", " go1.")
}

func TestServeRefusesFlagsThatCannotWork(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	site.Check(t, err)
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
		outcome := testkit.Run(t, testkit.Command(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, strings.Fields(flags)...)...))
		mentions(t, outcome.Stderr, words)
	}
}
