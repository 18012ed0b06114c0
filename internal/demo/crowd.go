package demo

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
)

// The crowd is the users of the demo's traffic. They are enough for a replay.
const (
	firstOfCrowd = 1000
	crowdSize    = 300
	// visitsPerTick is how many of them come each [trafficInterval].
	visitsPerTick = 3
)

// newProfileFile is the client file of the cluster to which the user profiles are being copied.
const newProfileFile = "user-profile-v2.json"

// addCrowd invents the crowd's profiles and histories. One user in twenty is new, and has neither.
func addCrowd(counters hashes, histories lists) {
	dice := rand.New(rand.NewPCG(2, 2))
	categories := []string{"cars|flats", "jobs", "pets|cars", "flats|jobs|pets"}
	for user := firstOfCrowd; user < firstOfCrowd+crowdSize; user++ {
		if user%20 == 0 {
			continue
		}
		histories[fmt.Sprint("3/h_", user)] = models.JSON(fmt.Sprintf(`[{"nid":%d}]`, 9000+dice.IntN(300)))
		clicks := dice.IntN(40)
		counters[fmt.Sprint("u_", user)] = map[string]string{
			"clk7":   strconv.Itoa(clicks),
			"clk30":  strconv.Itoa(clicks + dice.IntN(100)),
			"clk90":  strconv.Itoa(clicks + 100 + dice.IntN(200)),
			"ord30":  strconv.Itoa(dice.IntN(6)),
			"act30":  strconv.Itoa(1 + dice.IntN(30)),
			"dwell7": fmt.Sprintf("%.1f", 5+60*dice.Float64()),
			"favcat": categories[dice.IntN(len(categories))],
		}
	}
}

// partlyCopied lacks every third user of the crowd.
func partlyCopied(counters hashes) hashes {
	copied := maps.Clone(counters)
	for user := firstOfCrowd; user < firstOfCrowd+crowdSize; user += 3 {
		delete(copied, fmt.Sprint("u_", user))
	}
	return copied
}

// serveCrowd asks the models for the next users of the crowd.
func (r *Router) serveCrowd(ctx context.Context, visits int) {
	for range visits {
		user := strconv.Itoa(firstOfCrowd + r.visits%crowdSize)
		r.visits++
		// The stores have devices and items only for the keys that a visitor is told to try.
		request := caller.Request{UID: user, DID: "42", NIDs: []string{"42", "43"}, EntityType: "1"}
		for _, set := range []string{"feed_rank_v6", "ads_ctr_v3"} {
			_, _ = r.GetSet(ctx, set, caller.SetRequest{Request: request}) // it only has to be counted and sampled
		}
	}
}
