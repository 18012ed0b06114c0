package testkit

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// The one client of a [GlewlwydServer].
const (
	GlewlwydClientID     = "featreg"
	GlewlwydClientSecret = "example-client-secret"
)

// glewlwydPassword is that of the admin whom the package's schema creates. People get the same.
const glewlwydPassword = "password"

// glewlwydConfig takes the port, the unpacked package and the database file.
const glewlwydConfig = `port = %[1]s
bind_address = "127.0.0.1"
external_url = "http://127.0.0.1:%[1]s"
login_url = "login.html"
api_prefix = "api"
log_mode = "console"
log_level = "INFO"
cookie_secure = 0
user_module_path = "%[2]s/usr/lib/glewlwyd/user"
client_module_path = "%[2]s/usr/lib/glewlwyd/client"
user_auth_scheme_module_path = "%[2]s/usr/lib/glewlwyd/scheme"
plugin_module_path = "%[2]s/usr/lib/glewlwyd/plugin"
database = { type = "sqlite3"; path = "%[3]s"; }
`

// glewlwydPlugin takes the issuer and the two keys. Groups come only with the scope "groups".
const glewlwydPlugin = `{"module": "oidc", "name": "oidc", "parameters": {
	"iss": %q, "jwt-type": "rsa", "jwt-key-size": "256", "key": %q, "cert": %q, "jwks-show": true,
	"access-token-duration": 3600, "refresh-token-duration": 3600, "code-duration": 600,
	"auth-type-code-enabled": true, "pkce-allowed": true, "pkce-required": true, "subject-type": "public",
	"allowed-scope": ["openid", "profile", "email", "groups"], "email-claim": "mandatory",
	"claims": [
		{"name": "preferred_username", "user-property": "username", "scope": ["profile"]},
		{"name": "groups", "user-property": "groups", "scope": ["groups"]}]}}`

// GlewlwydServer is a real OIDC provider of one test's own.
type GlewlwydServer struct {
	Issuer string

	t     testing.TB
	api   string
	admin *http.Client
}

// Glewlwyd starts a provider on loopback, with no people, and one client that has that redirect URI.
func Glewlwyd(t testing.TB, redirectURI string) *GlewlwydServer {
	t.Helper()
	root := filepath.Join(unpackedDir, "glewlwyd")
	program := Program(t, filepath.Join(root, "usr/bin/glewlwyd"))
	port := FreePort(t)
	config := filepath.Join(t.TempDir(), "glewlwyd.conf")
	text := fmt.Appendf(nil, glewlwydConfig, port, root, glewlwydDatabase(t, root))
	assert.NoError(t, os.WriteFile(config, text, 0o600))
	Background(t, exec.Command(program, "--config-file", config)).Await("Glewlwyd started")
	awaitListener(t, "127.0.0.1:"+port) // it says that it has started a moment before it listens

	jar, err := cookiejar.New(nil)
	assert.NoError(t, err)
	api := "http://127.0.0.1:" + port + "/api"
	s := &GlewlwydServer{Issuer: api + "/oidc", t: t, api: api, admin: &http.Client{Jar: jar}}
	s.authenticate(s.admin, "admin")
	for _, scope := range []string{"profile", "email", "groups"} {
		s.call(s.admin, http.MethodPost, "/scope/", fmt.Sprintf(`{"name": %q, "password_required": true}`, scope))
	}
	private, public := newRSAKeys(t)
	s.call(s.admin, http.MethodPost, "/mod/plugin/", fmt.Sprintf(glewlwydPlugin, s.Issuer, private, public))
	s.call(s.admin, http.MethodPost, "/client/", fmt.Sprintf(
		`{"client_id": %q, "password": %q, "confidential": true, "enabled": true, "redirect_uri": [%q], "scope": [],
		"authorization_type": ["code"], "token_endpoint_auth_method": ["client_secret_basic"]}`,
		GlewlwydClientID, GlewlwydClientSecret, redirectURI))
	return s
}

// glewlwydDatabase returns a SQLite file with the package's schema, in which people have a list of groups.
func glewlwydDatabase(t testing.TB, root string) string {
	t.Helper()
	schema, err := os.ReadFile(filepath.Join(root, "usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"))
	assert.NoError(t, err)
	path := filepath.Join(t.TempDir(), "glewlwyd.db")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	assert.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), string(schema))
	assert.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE g_user_module_instance SET gumi_parameters = json_set(
		gumi_parameters, '$."data-format".groups', json('{"multiple": true, "read": true, "write": true}'))`)
	assert.NoError(t, err)
	return path
}

func newRSAKeys(t testing.TB) (privatePEM, publicPEM []byte) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	assert.NoError(t, err)
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	assert.NoError(t, err)
	privatePEM = pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return privatePEM, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})
}

// SignIn adds a person who is in one group. In a browser, they then do what the provider's own page
// would have them do: give their password, consent, and continue.
func (s *GlewlwydServer) SignIn(browser *http.Client, name, group string) {
	s.t.Helper()
	s.call(s.admin, http.MethodPost, "/user/", fmt.Sprintf(
		`{"username": %q, "password": %q, "email": "%[1]s@example.com", "enabled": true, "groups": [%[3]q],
		"scope": ["openid", "profile", "email", "groups"]}`, name, glewlwydPassword, group))
	s.authenticate(browser, name)
	s.call(browser, http.MethodPut, "/auth/grant/"+GlewlwydClientID, `{"scope": "openid profile email groups"}`)
	browser.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if strings.HasPrefix(next.URL.String(), s.Issuer) {
			next.URL.RawQuery += "&g_continue"
		}
		return nil
	}
}

func (s *GlewlwydServer) authenticate(browser *http.Client, name string) {
	s.t.Helper()
	s.call(browser, http.MethodPost, "/auth/", fmt.Sprintf(`{"username": %q, "password": %q}`, name, glewlwydPassword))
}

func (s *GlewlwydServer) call(client *http.Client, method, path, body string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.api+path, strings.NewReader(body))
	assert.NoError(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	assert.NoError(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(s.t, err)
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("Glewlwyd answered %s %s with %s: %s", method, path, response.Status, answer)
	}
}
