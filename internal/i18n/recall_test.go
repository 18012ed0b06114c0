package i18n

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAStoredSentenceReadsAsItsMessageDid(t *testing.T) {
	ctx := WithZone(WithLocale(t.Context(), Chinese()), time.FixedZone("", 8*60*60))
	frozen := models.Say("publishing is frozen until %s: %s", time.Date(2030, 1, 31, 1, 0, 0, 0, time.UTC), "a: b")
	feature := models.Ref{Kind: models.Feature, ID: 7}
	for _, message := range []models.Message{
		frozen,
		models.Say("the team %s reads through this change, and %s", "ads", frozen),
		models.Say("%s was edited with SQL; adopt that drift or put it back first", feature),
		models.Say("there is no team %q", `a"b`),
		models.Say("the change was %s", models.Withdrawn.Label()),
		models.Say("%s: %s", models.Say("%s aborted it", "admin"), "a review is required"),
		models.Verbatim("none of ours"),
	} {
		assert.Equal(t, Recall(message.String()).String(), message.String())
		assert.Equal(t, Translate(ctx, Recall(message.String())), Translate(ctx, message))
	}
	assert.Equal(t, Translate(ctx, frozen), "封网中，到 2030-01-31 09:00 UTC+08:00 结束：a: b")
}

func TestOnlyFeatregsOwnTitlesAreTranslated(t *testing.T) {
	for title, want := range map[string]string{
		"Revert release 3: Adopt edits made with SQL (stage 2)": "回滚版本 3：采纳用 SQL 做的修改（第 2 阶段）",
		"Import a.csv":        "导入 a.csv",
		"Import new features": "Import new features",
	} {
		assert.Equal(t, Title(title).String(), title)
		assert.Equal(t, Chinese().Translate(Title(title)), want)
	}
}

func TestASentenceLeavesANameAsItIs(t *testing.T) {
	aborted := models.Say("%s: %s", models.Say("%s aborted it", "bob"), "why")
	assert.Equal(t, Sentence(t.Context(), aborted), "bob aborted it: why")
	assert.Equal(t, Sentence(t.Context(), models.Say("%s is deprecated.", models.Ref{Kind: models.Feature, ID: 7})),
		"Feature 7 is deprecated.")
}
