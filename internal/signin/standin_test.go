package signin_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/featreg/featreg/internal/testkit/assert"
)

const (
	clientID     = "featreg"
	clientSecret = "example+client/secret"
	accessToken  = "example-access-token"
)

type object = map[string]any

// answers are what a stand-in says of the next person who signs in.
type answers struct {
	// claims go into the ID token.
	claims object
	// userInfo and memberObjects are answered with 401 while they are nil.
	userInfo      object
	memberObjects []string
	// tokenError, if set, is why the code is not exchanged.
	tokenError string
}

// standIn imitates providers that a test cannot run. Like Keycloak and Entra it refuses a scope
// that it does not list, and like Entra it has UserInfo and Microsoft Graph on one host.
type standIn struct {
	issuer string
	scopes []string
	key    *rsa.PrivateKey

	mu      sync.Mutex
	answers answers
	nonce   string
}

func newStandIn(t *testing.T) *standIn {
	p := &standIn{
		scopes: []string{"openid", "profile", "email", "offline_access"},
		key:    assert.Must(rsa.GenerateKey(rand.Reader, 2048))(t),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /auth", p.authorize)
	mux.HandleFunc("POST /token", p.exchange)
	mux.HandleFunc("GET /oidc/userinfo", p.userInfo)
	mux.HandleFunc("POST /v1.0/me/getMemberObjects", p.memberObjects)
	mux.Handle("GET /keys", &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.RS256}},
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.issuer = server.URL
	return p
}

func (p *standIn) willSay(next answers) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answers = next
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the sign-in fails if this does
}

func (p *standIn) describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, object{
		"issuer":                 p.issuer,
		"authorization_endpoint": p.issuer + "/auth",
		"token_endpoint":         p.issuer + "/token",
		"userinfo_endpoint":      p.issuer + "/oidc/userinfo",
		"jwks_uri":               p.issuer + "/keys",
		"scopes_supported":       p.scopes,
	})
}

func (p *standIn) authorize(w http.ResponseWriter, r *http.Request) {
	p.nonce = r.FormValue("nonce")
	answer := url.Values{"state": {r.FormValue("state")}, "code": {"example-code"}}
	for scope := range strings.FieldsSeq(r.FormValue("scope")) {
		if !slices.Contains(p.scopes, scope) {
			answer.Del("code")
			answer.Set("error", "invalid_scope")
			answer.Set("error_description", "Invalid scopes:\r\n<b>"+scope+"</b>")
		}
	}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (p *standIn) exchange(w http.ResponseWriter, _ *http.Request) {
	if p.answers.tokenError != "" {
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": p.answers.tokenError})
		return
	}
	claims := object{"iss": p.issuer, "aud": clientID, "nonce": p.nonce, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.answers.claims)
	payload, err := json.Marshal(claims)
	if err != nil {
		panic(err)
	}
	reply(w, http.StatusOK, object{
		"token_type":   "Bearer",
		"access_token": accessToken,
		"id_token":     oidctest.SignIDToken(p.key, "key", oidc.RS256, string(payload)),
	})
}

func (p *standIn) userInfo(w http.ResponseWriter, r *http.Request) {
	if p.answers.userInfo == nil {
		http.Error(w, "MSIS9921: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		return
	}
	reply(w, http.StatusOK, p.answers.userInfo)
}

func (p *standIn) memberObjects(w http.ResponseWriter, r *http.Request) {
	if p.answers.memberObjects == nil || r.Header.Get("Authorization") != "Bearer "+accessToken {
		reply(w, http.StatusUnauthorized, object{"error": object{"code": "InvalidAuthenticationToken"}})
		return
	}
	reply(w, http.StatusOK, object{"value": p.answers.memberObjects})
}
