package interactions

import (
	"bufio"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// The actions of generated logs. A load needs --interactions click,message.
const (
	Click    = "click"
	Message  = "message"
	Purchase = "purchase"
)

// World generates logs. The same World always gives the same events.
type World struct {
	Users, Products, EventsPerDay int
	// Start is midnight of day 0, in the zone in which days are cut.
	Start time.Time
	// BothDirections is for the brute-force answers, as the load's flag is.
	BothDirections bool
}

// SmallWorld is quick to load, and dense enough that most products have risky contacts.
func SmallWorld() World {
	start := time.Date(2026, time.December, 1, 0, 0, 0, 0, time.FixedZone("+08:00", 8*60*60))
	return World{Users: 150, Products: 20, EventsPerDay: 600, Start: start}
}

// Event is a line of a log.
type Event struct {
	At                   time.Time
	User, Action, Target string
}

// User returns the id of the nth user.
func User(n int) string { return "u" + strconv.Itoa(n) }

// Product returns the id of the nth product.
func Product(n int) string { return "p" + strconv.Itoa(n) }

// Date returns a day as its folder names it.
func (w World) Date(day int) string { return w.Start.AddDate(0, 0, day).Format(time.DateOnly) }

// Events yields a day's events in order of time. Some users are far busier than others, and each keeps to a few
// others, so that counts differ.
func (w World) Events(day int) iter.Seq[Event] {
	const contacts = 8
	return func(yield func(Event) bool) {
		random := rand.New(rand.NewPCG(uint64(day), 1))
		skewed := func(n int) int { return int(float64(n) * random.Float64() * random.Float64()) }
		midnight := w.Start.AddDate(0, 0, day)
		for i := range w.EventsPerDay {
			user := skewed(w.Users)
			e := Event{
				At:     midnight.Add(24 * time.Hour / time.Duration(w.EventsPerDay) * time.Duration(i)),
				User:   User(user),
				Action: []string{Click, Click, Message}[random.IntN(3)],
				Target: User((user*31 + 7919*(1+skewed(contacts))) % w.Users),
			}
			if random.IntN(20) == 0 {
				e.Action = Purchase
				e.Target = Product(skewed(w.Products))
			}
			if !yield(e) {
				return
			}
		}
	}
}

// WriteLog writes some days as CSV with a header and milliseconds, and returns the path.
func (w World) WriteLog(t testing.TB, path string, days ...int) string {
	t.Helper()
	file := assert.Must(os.Create(path))(t)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "timestamp,userId,action,targetId")
	for _, day := range days {
		for e := range w.Events(day) {
			fmt.Fprintf(out, "%d,%s,%s,%s\n", e.At.UnixMilli(), e.User, e.Action, e.Target)
		}
	}
	assert.NoError(t, out.Flush())
	assert.NoError(t, file.Close())
	return path
}

// Risk returns the nth user's score. No two users of a World have the same.
func (w World) Risk(user int) float64 { return float64(user+1) / float64(w.Users+1) }

// RiskRow is a row of a file of risk scores.
type RiskRow struct {
	User string  `parquet:"user_id"`
	Risk float64 `parquet:"risk_score"`
}

// RiskFile writes every user's score, and returns the path.
func (w World) RiskFile(t testing.TB) string {
	t.Helper()
	rows := make([]RiskRow, w.Users)
	for user := range rows {
		rows[user] = RiskRow{User: User(user), Risk: w.Risk(user)}
	}
	return File(t, rows...)
}

// Counts returns what [Counts] must find once some days are counted.
func (w World) Counts(days ...int) []string {
	sums := map[string]int64{}
	for _, day := range days {
		for e := range w.Events(day) {
			sums[w.Date(day)+" "+e.User+" "+e.Action+" "+e.Target]++
		}
	}
	return linesOf(sums)
}

// Window is what the days from one to another say, both included.
type Window struct {
	world        World
	interactions map[[2]string]int64 // by user and target
	purchases    map[[2]string]bool  // by user and product
}

// Window goes through every event of some days.
func (w World) Window(first, last int) Window {
	window := Window{world: w, interactions: map[[2]string]int64{}, purchases: map[[2]string]bool{}}
	for day := first; day <= last; day++ {
		for e := range w.Events(day) {
			if e.Action == Purchase {
				window.purchases[[2]string{e.User, e.Target}] = true
				continue
			}
			window.interactions[[2]string{e.User, e.Target}]++
			if w.BothDirections && e.User != e.Target {
				window.interactions[[2]string{e.Target, e.User}]++
			}
		}
	}
	return window
}

// Edges returns what the graph must hold, as the double's Edges writes it.
func (w Window) Edges() []string {
	var edges []string
	for pair, count := range w.interactions {
		edges = append(edges, fmt.Sprintf("User:%s interacts_with User:%s %d", pair[0], pair[1], count))
	}
	for pair := range w.purchases {
		edges = append(edges, fmt.Sprintf("User:%s purchased Product:%s", pair[0], pair[1]))
	}
	slices.Sort(edges)
	return edges
}

// RiskScores answers the users' question: the scores, highest first, of those who interacted at least so often with
// any one buyer of a product. The documented query gives the first 100.
func (w Window) RiskScores(product string, minInteractions int64) []float64 {
	isRisky := map[string]bool{}
	for pair, count := range w.interactions {
		if count >= minInteractions && w.purchases[[2]string{pair[1], product}] {
			isRisky[pair[0]] = true
		}
	}
	var scores []float64
	for user := w.world.Users - 1; user >= 0; user-- {
		if isRisky[User(user)] {
			scores = append(scores, w.world.Risk(user))
		}
	}
	return scores
}
