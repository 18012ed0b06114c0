package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestALongConversationComesInPagesOrAsAStream(t *testing.T) {
	t.Parallel()
	const comments = 130
	s := rest.New(t)
	id, token := s.Proposed(site.Clicks()...).ID, s.Token(s.Viewer)
	for i := range comments {
		comment := fmt.Sprintf("%03d", i) + strings.Repeat("字", models.MaxCommentChars-3)
		assert.Must(s.Comment(t.Context(), s.Owner, id, comment))(t)
	}
	read := func(query string) (models.Page[models.ChangeEvent], int) {
		return getPage[models.ChangeEvent](t, fmt.Sprintf("%s/api/v1/changes/%d/conversation?%s", s.URL, id, query),
			token)
	}

	whole, _ := read("")
	assert.Len(t, whole.Items, whole.Total)
	assert.Equal(t, whole.Next, "")
	assert.HasPrefix(t, whole.Items[whole.Total-1].Comment, "129")

	first, status := read("limit=3")
	assert.Equal(t, status, http.StatusOK)
	assert.Equal(t, first.Items, whole.Items[:3])
	assert.Equal(t, first.Total, whole.Total)
	second, _ := read("limit=1000&cursor=" + first.Next)
	assert.Equal(t, second.Items[0], whole.Items[3])
	assert.True(t, len(second.Items) < 50 && second.Next != "", "a page holds %d of the longest comments",
		len(second.Items))

	_, status = read("cursor=yesterday")
	assert.Equal(t, status, http.StatusUnprocessableEntity)
	assert.Equal(t, assert.Must(s.Client(s.Viewer).Conversation(t.Context(), id))(t), whole.Items)
}

func TestAConversationSpellsTextAsOtherAnswersDo(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	change := s.Proposed(site.Clicks()...)
	assert.Must(s.Comment(t.Context(), s.Owner, change.ID, "<b>&</b>"))(t)
	curl(t, s, s.Token(s.Viewer), "GET /changes/1/conversation", "").holds(t, `"comment":"<b>&</b>"`)
}

func TestTheChangesThatAwaitReviewComeByThePage(t *testing.T) {
	t.Parallel()
	const changes = 205
	s := rest.New(t)
	for id := range int64(changes) {
		s.Proposed(site.Put(models.Datasource, id+1, `{"source_type": 3, "source_config": {"clientId": "c"}}`))
	}
	address, token := s.URL+"/api/v1/reviews?", s.Token(s.Reviewer)
	whole, _ := getPage[models.Change](t, address, token)
	assert.Len(t, whole.Items, changes)
	first, _ := getPage[models.Change](t, address+"limit=200", token)
	assert.Equal(t, first.Total, changes)
	last, _ := getPage[models.Change](t, address+"limit=200&cursor="+first.Next, token)
	assert.Equal(t, append(first.Items, last.Items...), whole.Items)
	assert.Equal(t, last.Next, "")
}

func getPage[Item any](t *testing.T, address, token string) (page models.Page[Item], status int) {
	t.Helper()
	request := assert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))(t)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	assert.NoError(t, err)
	defer response.Body.Close()
	assert.NoError(t, json.NewDecoder(response.Body).Decode(&page))
	return page, response.StatusCode
}
