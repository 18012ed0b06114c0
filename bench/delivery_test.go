package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const (
	// watchedFeatures is small, since this one process holds every watcher's copy of the catalog.
	watchedFeatures = 5
	deliveryRounds  = 5
	reconnectRounds = 3
	missedReleases  = 10
)

// pauseBeforeWrite lets earlier work end. It varies, so that writes do not fall into step with a server's timers.
func pauseBeforeWrite() time.Duration { return 50*time.Millisecond + rand.N(50*time.Millisecond) }

// broadcaster publishes on f, for the followers of a replica that may be f too.
func (f *featreg) broadcaster(followed *featreg) broadcaster {
	viewer := followed.client(models.RoleViewer)
	return broadcaster{
		process: followed.Process,
		follow:  followed.follow,
		prepare: func(field string) func() { return f.approved(editField(field)) },
		settle: func() { // every follower reports each release
			info, err := viewer.Info(f.b.Context())
			assert.NoError(f.b, err)
			uptake, err := viewer.Uptake(f.b.Context(), info.Revision, time.Minute)
			assert.NoError(f.b, err)
			assert.Equal(f.b, uptake.Applied, uptake.Total)
		},
	}
}

func (f *featreg) follow(ctx context.Context, w watcher) error {
	ownConnections := client.WithHTTPClient(&http.Client{Transport: w.transport()})
	router, err := client.New(f.URL, f.tokens[models.RoleRouter], ownConnections)
	if err != nil {
		return err
	}
	follower, err := router.Follow(client.FollowOptions{Name: w.name, Apply: func(update client.Update) error {
		w.apply(update.Next.Item(watchedFeature()))
		return nil
	}})
	if err != nil {
		return err
	}
	follower.Run(ctx)
	return nil
}

// fanOut is what was measured of one server with some number of watchers.
type fanOut struct {
	delivery, reconnect time.Duration
	// These are the server's peak, before and after the reconnects.
	memory, reconnectMemory float64
}

// measureFanOut ends the server afterwards.
func measureFanOut(b *testing.B, server broadcaster, watchers int) (result fanOut) {
	a := gather(b, server, watchers)
	defer a.disperse()
	result.delivery = median(deliveryRounds, a.deliver)
	result.memory = peakMemory(b, server.process)
	result.reconnect = median(reconnectRounds, func() time.Duration { return a.reconnect(missedReleases) })
	result.reconnectMemory = peakMemory(b, server.process)
	return result
}

func BenchmarkDelivery(b *testing.B) {
	var items []*models.Item
	row := table("Watchers", "Server", "Publish to the last watcher", "etcd ÷ this", "Peak memory",
		"All reconnect", "etcd ÷ this", "Peak memory then")
	for _, watchers := range []int{1000, 5000} {
		var ours []fanOut
		for _, db := range databases() {
			f := startFeatreg(b, db, site.Many(watchedFeatures))
			items = f.snapshot().items(b)
			ours = append(ours, measureFanOut(b, f.broadcaster(f), watchers))
		}
		peer := measureFanOut(b, startEtcd(b).broadcaster(b, items), watchers)
		show := func(server string, d fanOut) {
			row(fmt.Sprint(watchers), server,
				millis(d.delivery), ratio(peer.delivery, d.delivery), mebibytes(d.memory),
				millis(d.reconnect), ratio(peer.reconnect, d.reconnect), mebibytes(d.reconnectMemory))
		}
		show("floor", measureFanOut(b, startFloor(b).broadcaster(), watchers))
		show("etcd", peer)
		for i, db := range databases() {
			show("featreg, "+db.name, ours[i])
		}
	}
}

// BenchmarkAcrossReplicas publishes on one process, for the followers of another on the same MariaDB.
func BenchmarkAcrossReplicas(b *testing.B) {
	const followers, publishes = 200, 50
	first := startFeatreg(b, database{name: "MariaDB", open: durableMySQL}, site.Many(watchedFeatures))
	second := *first
	second.start()
	idleAlone := first.idleQueries()
	a := gather(b, first.broadcaster(&second), followers)
	defer a.disperse()
	took := make([]time.Duration, publishes)
	for i := range took {
		took[i] = a.deliver()
	}
	slices.Sort(took)
	row := table("Followers", "Publish to the last follower", fmt.Sprint("Worst of ", publishes),
		"Idle queries a second, both replicas", "Without the followers")
	row(fmt.Sprint(followers), millis(took[publishes/2]), millis(took[publishes-1]),
		fmt.Sprintf("%.0f", first.idleQueries()), fmt.Sprintf("%.0f", idleAlone))
}

// idleQueries counts the statements a second that MariaDB gets while nobody writes.
func (f *featreg) idleQueries() float64 {
	const window = 2 * time.Second
	questions := func() (count float64) {
		var name string
		status := f.db.SQL.QueryRowContext(f.b.Context(), "SHOW GLOBAL STATUS LIKE 'Questions'")
		assert.NoError(f.b, status.Scan(&name, &count))
		return count
	}
	before := questions()
	time.Sleep(window)
	return (questions() - before) / window.Seconds()
}
