package cli_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
)

// fetch returns the status and body of a GET, with a token unless that is empty.
func fetch(t *testing.T, url, token string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	outcome := testkit.Run(t, testkit.Command(t, args...))
	if outcome.Code != 0 {
		t.Fatalf("%v: %+v", args, outcome)
	}
	return outcome.Stdout
}

func TestServeAdoptsALiveDatabaseForTheUsersThatCommandsAdded(t *testing.T) {
	db, registerSchema := testkit.Legacy(t)
	succeed(t, "user", "add", "robot", "--service", "--role", "viewer", "--role", "owner@ads", "--db", db.URL)
	token := succeed(t, "token", "add", "Robot", "--db", db.URL)
	if len(strings.Fields(token)) != 1 {
		t.Fatalf("token add printed %q", token)
	}
	server := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", db.URL, "--register-schema", registerSchema)

	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/api/v1/problems": 401} {
		if status, _ := fetch(t, server.URL+path, ""); status != want {
			t.Errorf("%s without a login: got %d, want %d", path, status, want)
		}
	}
	if _, body := fetch(t, server.URL+"/api/v1/problems", strings.TrimSpace(token)); !strings.Contains(body, `"total":10`) {
		t.Errorf("the problems are %s", body)
	}
}

func TestAFirstStartLogsALinkThatCreatesTheAdmin(t *testing.T) {
	command := testkit.Command(t, "serve")
	command.Env = append(command.Env, "FEATREG_LISTEN=127.0.0.1:0")
	server := testkit.StartWith(t, command)

	link := server.Await(`http://[^\s"]+/setup\?token=[\w-]+`)[0]
	if status, body := fetch(t, link, ""); status != http.StatusOK || !strings.Contains(body, `type="password"`) {
		t.Errorf("%s: %d %s", link, status, body)
	}
	if info, err := os.Stat(filepath.Join(command.Dir, "featreg.db")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the default database: %v, %v", info, err)
	}
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	for line, cause := range map[string]string{
		"serve --listen 127.0.0.1:0 --db postgres://app:hunter2@db/x": "sqlite:PATH or mysql://",
		"serve --listen 127.0.0.1:0 --register-schema other":          "MySQL",
		"serve --local-fill 0":                            "TRIBE_FEATURE",
		"demo --listen :0":                                "loopback",
		"user add someone --role boss":                    `"boss" is not a role`,
		"user add someone --role viewer --password-stdin": "no password",
		"token add nobody":                                `no user "nobody"`,
		"sevre":                                           `"serve"`,
	} {
		outcome := testkit.Run(t, testkit.Command(t, strings.Fields(line)...))
		if outcome.Code != 1 || !strings.Contains(outcome.Stderr, cause) || strings.Contains(outcome.Stderr, "hunter2") {
			t.Errorf("featreg %s: %+v", line, outcome)
		}
	}
}
