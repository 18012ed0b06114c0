package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// floodsOfReports come from router tokens that make up names.
func (r *rig) floodsOfReports() []func() {
	flood := func(user string, names, clientFiles int) func() {
		sender := r.caller(user, "router").client()
		return func() {
			for name := range names {
				var report models.RouterReport
				report.Name = fmt.Sprint(user, "-", name)
				for file := range clientFiles {
					report.ClientFiles = append(report.ClientFiles, fmt.Sprintf("%0190d-%d.json", name, file))
				}
				err := sender.Report(r.t.Context(), report)
				if code := models.CodeOf(err); err != nil && code != models.Throttled && code != models.TooLarge {
					r.t.Errorf("report as %s: %v", report.Name, err)
					return
				}
			}
		}
	}
	return []func(){flood("hoarder", scaled(5, 200), 5000), flood("namer", scaled(200, 50_000), 0)}
}

// longConversation has many readers open a change with many of the longest comments.
func (r *rig) longConversation() []func() {
	change := assert.Must(r.propose(site.Put(models.Feature, 100231, `{"description":"Much discussed"}`)))(r.t)
	comment := strings.Repeat("长", models.MaxCommentChars)
	for range scaled(20, 1000) {
		assert.Must(r.owner.Comment(r.t.Context(), change.ID, comment))(r.t)
	}
	reader := r.caller("listener", "viewer")
	open := func(path string) []func() {
		return times(scaled(2, 20), func() {
			reader.expect(http.MethodGet, path, "", nil, http.StatusOK, http.StatusTooManyRequests)
		})
	}
	return slices.Concat(
		open(fmt.Sprintf("/api/v1/changes/%d/conversation", change.ID)),
		open(fmt.Sprintf("/changes/%d", change.ID)),
	)
}
