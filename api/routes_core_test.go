package api_test

import (
	"bytes"
	"fmt"
	"mime/multipart"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func catalogCases() []routeCase {
	cases := []routeCase{
		{"GET /registry", readers, nil},
		{"GET /facets", readers, just("/facets?kind=feature", "")},
		{"GET /problems", readers, nil},
		{"GET /activity", readers, nil},
		{"GET /map-funcs", readers, nil},
		{"POST /map-funcs", admins, just("/map-funcs", `{"name":"double","description":"A number"}`)},
		{"GET /releases", readers, nil},
		{"GET /releases/{revision}", readers, just("/releases/2", "")},
		{"GET /releases/{revision}/edits", readers, just("/releases/1/edits", "")},
		{"GET /compare", readers, just("/compare?from=1", "")},
		{"GET /revision", readers, just("/revision?at=2100-01-01T00:00:00Z", "")},
		{"POST /releases/{revision}/revert", owners, just("/releases/2/revert", "")},
		{"POST /releases/{revision}/sign-off", reviewers, func(w *world) asked {
			emergency := models.Publication{Emergency: true, Reason: "An outage"}
			release := assert.Must(w.Publish(w.t.Context(), w.Person("on-call", "admin"), w.open().ID, emergency))(w.t)
			return asked{path: fmt.Sprintf("/releases/%d/sign-off", release.Revision), body: `{"comment":"Seen"}`}
		}},
		{"GET /drift", readers, drifted("/drift")},
		{"POST /drift/adopt", owners, drifted("/drift/adopt")},
		{"POST /drift/put-back", owners, drifted("/drift/put-back")},
	}
	clicksSet := models.Ref{Kind: models.FeatureSet, ID: 1}
	for _, ref := range []models.Ref{clicksSource, clicksFeature, clicksRegistration, clicksSet} {
		all := "/" + ref.Kind.Spec().Plural
		one := fmt.Sprintf("%s/%d", all, ref.ID)
		cases = append(cases,
			routeCase{"GET " + all, readers, nil},
			routeCase{"GET " + all + "/{id}", readers, just(one, "")},
			routeCase{"GET " + all + "/{id}/problems", readers, just(one+"/problems", "")},
			routeCase{"GET " + all + "/{id}/versions", readers, just(one+"/versions", "")},
			routeCase{"POST " + all + "/{id}/revert", owners, func(w *world) asked {
				w.Published(site.Put(ref.Kind, ref.ID, fmt.Sprintf(`{"description":"Edit %d"}`, w.next())))
				return asked{path: one + "/revert", body: `{"revision":1}`}
			}})
		if ref != clicksSet {
			cases = append(cases, routeCase{"GET " + all + "/{id}/featuresets", readers, just(one+"/featuresets", "")})
		}
	}
	return cases
}

// drifted adds a row with SQL, to a source that no other case uses.
func drifted(path string) func(*world) asked {
	return func(w *world) asked {
		w.DB.Exec(w.t, "REPLACE INTO t_feature_datasource (source_id, source_type, source_config) VALUES (13, 3, ?)",
			w.secretConfig())
		return asked{path: path}
	}
}

// newSource is an operation that conflicts with no other, and holds a secret.
func (w *world) newSource() models.Op {
	return site.Put(models.Datasource, 1000+w.next(),
		fmt.Sprintf(`{"source_type":3,"source_config":{"clientId":"c%d","password":%q}}`, w.next(), plantedSecret))
}

// open returns a new change by the owner.
func (w *world) open() *models.ChangeDetail { return w.Proposed(w.newSource()) }

// draft returns a new draft by the caller, or by the owner if the caller cannot write one.
func (w *world) draft() *models.ChangeDetail {
	author := w.caller
	if author == w.Viewer || author == w.Router {
		author = w.Owner
	}
	return assert.Must(w.Propose(w.t.Context(), author, models.Proposal{
		Title: "A draft", Draft: true, Ops: []models.Op{w.newSource()},
	}))(w.t)
}

func (w *world) approved() *models.ChangeDetail { return w.Approved(w.open()) }

// onChange asks for a path below a change of its own.
func onChange(change func(*world) *models.ChangeDetail, below, body string) func(*world) asked {
	return func(w *world) asked {
		return asked{path: fmt.Sprintf("/changes/%d%s", change(w).ID, below), body: body}
	}
}

func changeCases() []routeCase {
	const ops = `"ops":[{"op":"put","kind":"datasource","id":12,` +
		`"value":{"source_config":{"clientId":"c","password":"` + plantedSecret + `"}}}]`
	return []routeCase{
		{"GET /changes", readers, nil},
		{"POST /changes", owners, just("/changes", `{"title":"A change",`+ops+`}`)},
		{"POST /plan", readers, just("/plan", `{`+ops+`}`)},
		{"GET /changes/{id}", readers, just("/changes/3", "")}, // in conflict by now, so it shows three versions
		{"GET /changes/{id}/edits", readers, just("/changes/3/edits", "")},
		{"GET /changes/{id}/conversation", readers, just("/changes/3/conversation", "")},
		{"GET /changes/{id}/impact", readers, just("/changes/3/impact", "")},
		{"GET /changes/{id}/reviewers", readers, just("/changes/3/reviewers", "")},
		{"GET /changes/{id}/consumers", readers, just("/changes/3/consumers", "")},
		{"GET /reviews", readers, nil},
		{"PUT /changes/{id}", owners, onChange((*world).open, "", `{"version":1,"title":"Another",`+ops+`}`)},
		{"POST /changes/{id}/rebase", owners, onChange((*world).open, "/rebase", `{"version":1}`)},
		{"POST /changes/{id}/submit", owners, onChange((*world).draft, "/submit", "")},
		{"POST /changes/{id}/comment", owners, just("/changes/3/comment", `{"comment":"Why?"}`)},
		{"POST /changes/{id}/approve", reviewers, onChange((*world).open, "/approve", `{"version":1}`)},
		{"POST /changes/{id}/reject", reviewers, onChange((*world).open, "/reject", `{"version":1,"comment":"No"}`)},
		{"POST /changes/{id}/withdraw", "owner admin", onChange((*world).open, "/withdraw", "")},
		{"POST /changes/{id}/publish", owners, onChange((*world).approved, "/publish", "")},
		{"POST /draft", owners, just("/draft", `{"title":"A draft",`+ops+`}`)},
		{"GET /draft", readers, func(w *world) asked {
			if w.caller == w.Viewer { // who was an owner once
				w.setRoles("owner")
				defer w.setRoles("viewer")
				assert.Must(w.AddToDraft(w.t.Context(), w.caller, models.Proposal{Title: "A draft"}))(w.t)
			}
			w.draft()
			return asked{path: "/draft"}
		}},
	}
}

func (w *world) setRoles(roles ...models.Grant) {
	assert.Must(w.UpdateUser(w.t.Context(), state.Operator(), w.caller.Name, models.UserUpdate{Roles: roles}))(w.t)
}

func accessCases() []routeCase {
	const policy = `{"policy":{"approvals":1,"risky_approvals":2}}`
	return []routeCase{
		{"GET /me", everyone, nil},
		{"PUT /me/password", readers, func(w *world) asked {
			if w.caller != w.Router {
				assert.Must(w.UpdateUser(w.t.Context(), state.Operator(), w.caller.Name, models.UserUpdate{
					Password: new("the old " + plantedSecret),
				}))(w.t)
			}
			return asked{
				path: "/me/password",
				body: `{"current_password":"the old ` + plantedSecret + `","password":"the new ` + plantedSecret + `"}`,
			}
		}},
		{"GET /tokens", readers, nil},
		{"POST /tokens", readers, just("/tokens", `{"label":"CI","expires_at":"2100-01-01T00:00:00Z"}`)},
		{"DELETE /tokens/{id}", readers, func(w *world) asked {
			token := assert.Must(w.AddToken(w.t.Context(), state.Operator(), models.NewToken{User: w.caller.Name}))(w.t)
			return asked{path: fmt.Sprintf("/tokens/%d", token.ID)}
		}},
		{"GET /users", readers, nil},
		{"POST /users", admins, just("/users", `{"name":"newcomer","roles":["owner@ads"]}`)},
		{"GET /users/{name}", readers, just("/users/owner", "")},
		{"PATCH /users/{name}", admins, just("/users/owner", `{"display_name":"An owner"}`)},
		{"GET /teams", readers, nil},
		{"PUT /teams/{name}", admins, just("/teams/ads", policy)},
		{"DELETE /teams/{name}", admins, func(w *world) asked {
			assert.Must(w.SaveTeam(w.t.Context(), w.Admin, models.Team{
				Name: "empty", Policy: models.DefaultPolicy(),
			}))(w.t)
			return asked{path: "/teams/empty"}
		}},
		{"GET /audit", admins, just("/audit?limit=1000", "")},
		{"GET /audit.csv", admins, nil},
	}
}

func fileCases() []routeCase {
	upload := func(path string) func(*world) asked {
		return func(w *world) asked {
			var body bytes.Buffer
			form := multipart.NewWriter(&body)
			fmt.Fprintf(assert.Must(form.CreateFormFile("file", "sources.json"))(w.t),
				`{"datasources":[{"source_id":12,"source_config":%s}]}`, w.secretConfig())
			assert.NoError(w.t, form.Close())
			return asked{path: path, body: body.String(), contentType: form.FormDataContentType()}
		}
	}
	return []routeCase{
		{"GET /export", readers, nil},
		{"POST /files/plan", readers, upload("/files/plan")},
		{"POST /files/apply", owners, upload("/files/apply")},
	}
}
