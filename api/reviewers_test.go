package api_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestRESTNamesWhoCanApproveAChange(t *testing.T) {
	s := rest.New(t)
	s.Proposed(site.Clicks()...)
	address := s.URL + api.Prefix + "/changes/1/reviewers"
	request := assert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))(t)
	request.Header.Set("Authorization", "Bearer "+s.Token(s.Viewer))
	response, err := http.DefaultClient.Do(request)
	assert.NoError(t, err)
	defer response.Body.Close()

	var answer struct{ Teams map[string][]string }
	assert.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	assert.Equal(t, answer.Teams, map[string][]string{"default": {"admin", "reviewer"}})

	throughClient := assert.Must(s.Client(s.Viewer).Reviewers(t.Context(), 1))(t)
	assert.Equal(t, throughClient, answer.Teams)
}
