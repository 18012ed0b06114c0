package loader_test

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

// beforeFirstEdge holds up the next request that writes an interaction.
func beforeFirstEdge(alpha *graph.Dgraph, meanwhile func(*http.Request)) {
	var watch http.HandlerFunc
	watch = func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails the load
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.Contains(string(body), "(interaction_count=") {
			meanwhile(r)
		} else {
			alpha.Fail(watch)
		}
		alpha.Serve(w, r)
	}
	alpha.Fail(watch)
}

// Only a real Dgraph reads from the transaction's snapshot, in which the slow load still has its claim.
func TestABatchThatIsUnderWayWhenItsLoadIsOvertakenIsNotCommitted(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	slow, quick := t.TempDir(), t.TempDir()
	writeCounts(t, slow, "2027-01-01", interactions.Row{User: "a", Target: "old", Count: 1})
	writeCounts(t, quick, "2027-01-02", interactions.Row{User: "a", Target: "new", Count: 1})
	client := clientOf(t, alpha)
	var beginErr, quickErr error
	beforeFirstEdge(alpha, func(r *http.Request) {
		_, txn, err := client.Begin(t.Context(), "{ nodes(func: has(user_id), first: 1) { uid } }")
		beginErr = err
		r.URL.RawQuery += "&startTs=" + strconv.FormatUint(txn.StartTS, 10)
		_, quickErr = loadWith(t, alpha, loader.Options{Days: 1}, quick)
	})
	_, err := loadWith(t, alpha, loader.Options{Days: 1}, slow)
	assert.ErrorContains(t, err, "another load")
	assert.NoError(t, beginErr)
	assert.NoError(t, quickErr)
	assert.Equal(t, alpha.Edges(), []string{"User:a interacts_with User:new 1"})
}

func TestAWindowNoticesAPlainLoadThatOutlastedIt(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	root := t.TempDir()
	writeCounts(t, root, "2027-01-01", interactions.Row{User: "a", Target: "b", Count: 1})
	var windowErr error
	beforeFirstEdge(alpha, func(*http.Request) {
		_, windowErr = loadWith(t, alpha, loader.Options{Days: 1}, root)
	})
	assert.Must(load(t, alpha, 10, interactions.File(t, interactions.Row{User: "a", Target: "b", Count: 9})))(t)
	assert.NoError(t, windowErr)

	assert.ErrorIs(t, assert.ErrorOf(loadWith(t, alpha, loader.Options{Days: 1}, root)), loader.ErrNotTakenOver)
	assert.Must(loadWith(t, alpha, loader.Options{Days: 1, TakeOver: agree}, root))(t)
	assert.Equal(t, alpha.Edges(), []string{"User:a interacts_with User:b 1"})
}
