package faults_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	replicaBytes int64 = 1 << 30
	// slowestAllowed leaves a loaded machine time for a few large writes, behind which a small one must queue.
	slowestAllowed = 90 * time.Second
)

func TestAReplicaWith1GiBServesOthersThroughEveryMemoryFaultAtOnce(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	r := newRig(t, db, db.URL)
	r.restartWithMemoryCap()
	assert.NoError(t, r.publish(r.approved(r.propose(site.Clicks()...))))
	features := scaled(1000, 100_000)
	imported := assert.Must(r.owner.ApplyFiles(t.Context(), sheetOf("first", features), models.ImportOptions{}))(t)
	assert.Equal(t, imported.Change.Tally.Total(), 2*features)
	assert.NoError(t, r.publish(r.approved(&models.ChangeDetail{Change: *imported.Change}, nil)))
	r.checkPeakMemory("to import the catalog")

	r.restartWithMemoryCap() // so that no large answer is in a cache yet
	router := r.follow("real", false)
	loads := r.memoryFaults(imported.Change.ID)
	var running sync.WaitGroup
	defer running.Wait()
	for _, load := range loads {
		running.Go(load)
	}
	ended := make(chan struct{})
	go func() {
		running.Wait()
		close(ended)
	}()

	var slowest time.Duration
	for writes, lastOne := 1, false; !lastOne; writes++ {
		select {
		case <-ended: // the callers that stall are still connected
			lastOne = true
		case <-time.After(200 * time.Millisecond):
		}
		start := time.Now()
		field := fmt.Sprint("field", writes)
		assert.NoError(t, r.publish(r.approved(r.propose(fleet.SetField(field)))))
		router.AwaitField(field)
		slowest = max(slowest, time.Since(start))
	}
	r.follow("late", false)
	fleet.AwaitState(t, r.admin, "late", models.RouterCurrent)
	t.Logf("the slowest small change reached the router in %s", slowest)
	assert.True(t, slowest < slowestAllowed, "that is over %s", slowestAllowed)
	r.checkPeakMemory("under all faults")
}

// restartWithMemoryCap has the binary find that it has 1 GiB, as it would in a container. A test cannot make
// one, so it sets a limit on addresses, of which featreg takes half, and checks the memory itself.
func (r *rig) restartWithMemoryCap() {
	r.kill()
	cmd := testkit.Command(r.t, "serve", "--listen", "127.0.0.1:0", "--db", r.dbURL, "--log-requests", "none")
	cmd.Path = testkit.Program(r.t, "prlimit")
	cmd.Args = append([]string{cmd.Path, fmt.Sprint("--data=", 2*replicaBytes)}, cmd.Args...)
	r.process = testkit.StartWith(r.t, cmd)
	r.address.Store(strings.TrimPrefix(r.process.URL, "http://"))
}

// checkPeakMemory fails if the binary's resident memory has ever passed what a container would allow.
func (r *rig) checkPeakMemory(when string) {
	status := assert.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.PID())))(r.t)
	kibibytes := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1]
	peak := assert.Must(strconv.ParseInt(string(kibibytes), 10, 64))(r.t) << 10
	r.t.Logf("it took %d MiB %s", peak>>20, when)
	assert.True(r.t, peak < replicaBytes, "that is over 1 GiB")
}

// sheetOf lists new features on the source of [site.Clicks], each with a registration.
func sheetOf(prefix string, features int) []models.File {
	data := []byte("name,description,source_id,field,key_type,prefix,map_func\n")
	for i := range features {
		data = fmt.Appendf(data, "%s_%d,用户近%d天点击次数,12,%[1]s%[2]d,uid,u_,double\n", prefix, i, i%90+1)
	}
	return []models.File{{Name: prefix + ".csv", Data: data}}
}
