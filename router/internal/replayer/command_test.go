package replayer_test

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

func TestTheCommandsReplayAcceptAndPublish(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clients := rt.New(t)
	clients.Deploy("user-clicks.json", rt.Redisson(w.redis.RedisServer))
	router := testkit.StartWith(t, testkit.Command(t, "router", "--listen", "127.0.0.1:0",
		"--clients", clients.Dir, "--url", w.URL, "--token", w.Token(w.Router)))
	for user := range 30 {
		testkit.Eventually(t, func() error {
			body := fmt.Sprintf(`{"ids": ["u_%d"], "featureIds": [%d]}`, user, feature)
			response, err := http.Post(router.URL+"/v1/features", "application/json", strings.NewReader(body))
			assert.NoError(t, err)
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK || !w.View().HasReplayers {
				return errors.New("the router is not ready")
			}
			return nil
		})
	}
	run := func(actor state.Actor, code int, args ...string) string {
		t.Helper()
		result := testkit.Run(t, testkit.Command(t, append(args, "--url", w.URL, "--token", w.Token(actor))...))
		assert.True(t, result.Code == code, "%s exited with %d:\n%s%s", args, result.Code, result.Stdout, result.Stderr)
		return result.Stdout + result.Stderr
	}
	id := fmt.Sprint(w.Approved(w.Proposed(setField("typo"))).ID)

	shown := run(w.Owner, 2, "replay", id)
	assert.Contains(t, shown, "differs", "ctr_v3 loses clicks_7d for 100% of 30 recent users")
	assert.Contains(t, run(w.Owner, 1, "publish", id), "the replay differs: ctr_v3 loses clicks_7d")
	code := regexp.MustCompile(`--differences (\w+)`).FindStringSubmatch(shown)[1]
	run(w.Reviewer, 0, "approve", id, "--differences", code, "--accept", "it is filled tonight")
	assert.Contains(t, run(w.Viewer, 2, "replay", id), "differs, accepted", "it is filled tonight")
	assert.Contains(t, run(w.Owner, 0, "publish", id), "is published")
}
