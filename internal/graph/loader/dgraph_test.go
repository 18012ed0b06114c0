package loader_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

func TestTextThatMeansSomethingToDgraphStaysText(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	var (
		rows []productRow
		want []string
	)
	for _, odd := range []string{
		"[007]", "[7]", "[1, 2.50]", "uid(n0)", " v al(x)", "_STAR_ALL", "*", "_:a", "0x1", "$id", "a", "A", " a ",
		`"} } \ #<b>@en`, "2027-01-04", "钉\u2028😀", `{"type":"Point"}`,
	} {
		rows = append(rows, productRow{Product: odd, Name: odd})
		want = append(want, "Product:"+odd+" "+odd)
	}
	slices.Sort(want)
	for range 2 {
		assert.Must(load(t, alpha, 10, interactions.File(t, rows...)))(t)
		assert.Equal(t, alpha.Facts(), want)
	}
}

func TestTwoLoadsAtOnceCreateEachNodeOnce(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	path := interactions.File(t, interactions.Row{User: "a", Target: "b", Count: 1})
	var otherErr error
	// The other load runs between this one's lookup and its creation of the nodes.
	alpha.Fail(alpha.Serve, func(w http.ResponseWriter, r *http.Request) {
		_, otherErr = load(t, alpha, 10, path)
		alpha.Serve(w, r)
	})
	loaded := assert.Must(load(t, alpha, 10, path))(t)
	assert.NoError(t, otherErr)
	assert.Equal(t, loaded.Retries, 1)
	assert.Equal(t, alpha.Facts(), []string{"User:a", "User:a interacts_with User:b 1", "User:b"})
}

func TestARefusedAlterSaysWhatToAddAndHidesTheToken(t *testing.T) {
	alpha := graph.NewDgraph(t)
	path := interactions.File(t, interactions.Many(1, 1, 1)...)
	client := assert.Must(dgraph.New(dgraph.Config{URL: alpha.URL, AdminToken: "hunter2"}))(t)
	alpha.RefuseAlter("Provided auth token [hunter2] does not match. Permission denied.")
	_, err := loadWith(t, alpha, loader.Options{Dgraph: client}, path)
	assert.ErrorContains(t, err, "Permission denied", "whitelist", "user_id: string @index(hash) @upsert .")
	assert.NotContains(t, err.Error(), "hunter2")

	// Once the schema is whole, a load does not ask again.
	alpha.RefuseAlter("")
	assert.Must(load(t, alpha, 10, path))(t)
	alpha.RefuseAlter("unauthorized ip address: 10.0.0.7")
	assert.Must(load(t, alpha, 10, path))(t)
}

func TestAPredicateThatACLsHideIsNotTakenForAMissingOne(t *testing.T) {
	alpha := graph.NewDgraph(t)
	path := interactions.File(t, interactions.Many(2, 1, 1)...)
	alpha.Alter("user_id: string @index(exact) @upsert .")
	assert.Must(load(t, alpha, 10, path))(t)
	before := alpha.Facts()

	alpha.Hide("user_id")
	client := assert.Must(dgraph.New(dgraph.Config{URL: alpha.URL, AccessToken: "jwt"}))(t)
	_, err := loadWith(t, alpha, loader.Options{Dgraph: client}, path)
	assert.ErrorContains(t, err, "do not let this token read user_id")
	alpha.Hide()
	assert.Equal(t, alpha.Facts(), before)
	assert.Equal(t, alpha.Schema()["user_id"], "string @index(exact) @upsert")
}
