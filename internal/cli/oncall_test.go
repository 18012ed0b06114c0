package cli_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAReadWithAMisspeltKeyNamesTheKeys(t *testing.T) {
	_, owner, _ := withClicks(t)
	owner.exits(1, "read", "feature", "clicks_7d", "user=42").says("uid, did, uniqueID, nid, bucket and ids")
}

func TestTheCommandLineFindsWhatReachedASet(t *testing.T) {
	s, owner, _ := withClicks(t)
	s.Published(site.Set(1, "ctr", "rank", 500231))
	s.Published(site.Put(models.Feature, 100231, `{"feature_config": {"field": "typo"}}`))
	s.Published(site.Put(models.Feature, 7, `{"team": "ads", "source_id": 12, "feature_config": {"field": "f"}}`))

	releases := func(filters ...string) (revisions []int64) {
		answer := owner.exits(0, append([]string{"releases", "--json"}, filters...)...)
		for _, release := range decoded[models.Page[models.Release]](answer).Items {
			revisions = append(revisions, release.Revision)
		}
		return revisions
	}
	assert.Equal(t, releases("--featureset", "ctr", "--since", "2h"), []int64{3, 2})
	assert.Equal(t, releases("--team", "ads"), []int64{4})
	assert.Len(t, releases("--until", "2h"), 0)
	assert.Len(t, releases("--since", "2100-01-01 09:00"), 0)
	owner.exits(1, "releases", "--since", "lately").says("--since")
	owner.exits(1, "releases", "--team", "nobody").says(`there is no team "nobody"`)

	owner.exits(0, "history", "featureset", "ctr", "--limit", "1").
		says("release 3", "~ feature 100231", "typo", "1 of 2 releases")
	own := owner.exits(0, "history", "featureset", "ctr", "--own", "--json")
	assert.Equal(t, decoded[models.Page[models.ItemVersion]](own).Total, 1)
}
