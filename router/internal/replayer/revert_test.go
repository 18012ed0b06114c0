package replayer_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestARevertThatIsLeftOpenForADayIsHeldLikeAnyChange(t *testing.T) {
	w, r, _ := withCopy(t, users)
	release := w.Published(setClient("next"))
	r.awaitRelease(release)
	w.redis.Do("FLUSHALL") // the old cluster is emptied
	revert := w.Approved(assert.Must(w.Revert(t.Context(), w.Owner, release.Revision))(t))
	replay := w.verdict(revert)
	is(t, replay, models.ReplayDiffers)
	assert.Equal(t, replay.Exemption, models.ExemptRevert)

	w.ahead.Store(int64(25 * time.Hour))
	assert.Refused(t, w.publish(revert), models.Conflicting, "the replay differs")
}
