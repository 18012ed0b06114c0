package fleet

import (
	"sync"
	"time"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// roster holds each router's last report, in up to maxFleetBytes. Those that came to this
// replica are saved together, and those that came to others are loaded when someone asks.
type roster struct {
	mu    sync.Mutex
	known map[string]*contact
	files map[string]*fileList // by digest
	bytes int

	unsaved map[string]bool
	// haveNews is set if something unsaved should reach other replicas soon.
	haveNews bool
	// claims are the unsaved names that were free as far as this replica knew, each with the time
	// of the report that it replaced. Another replica may have given the name away since then.
	claims map[string]database.Millis
	// forgotten are the names that lost their room, and whose rows have yet to be deleted.
	forgotten map[string]bool

	// syncing keeps a load from missing the reports that a save has just taken.
	syncing sync.Mutex
	savedAt time.Time

	routers cache.SharedLoad[[]models.Router]
}

func newRoster() *roster {
	return &roster{
		known:     map[string]*contact{},
		files:     map[string]*fileList{},
		unsaved:   map[string]bool{},
		claims:    map[string]database.Millis{},
		forgotten: map[string]bool{},
	}
}

// fileList is one list of client files, shared by all the routers that have it.
type fileList struct {
	names   []string // nil until they are loaded
	routers int
}

// note keeps a report, and returns the one before it, if any. Other replicas hear of it soon if
// it is urgent or says something new.
func (ro *roster) note(c *contact, files []string, urgent bool, v *state.View) (last *contact, err error) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	now := c.seenAt.Time()
	last = ro.known[c.Name]
	_, claimed := ro.claims[c.Name]
	switch {
	case last == nil:
		ro.claims[c.Name] = 0
	case last.keepsNameFrom(c.Token, v, now):
		return nil, errNameTaken(c.Name)
	case !claimed && (last.Token != c.Token || !last.isInContact(now)):
		ro.claims[c.Name] = last.seenAt
	}
	if last != nil {
		c.FirstSeenAt = last.FirstSeenAt
	}
	c.measure()
	ro.put(c, files)
	ro.unsaved[c.Name] = true
	if urgent || last == nil || last.sum != c.sum {
		ro.haveNews = true
	}

	ro.makeRoom(v, now)
	if ro.known[c.Name] == nil {
		return nil, models.Refuse(models.TooLarge,
			"the fleet has room for %s routers or %s MiB of reports, and this token has used up its share",
			MaxRouters, maxFleetBytes>>20)
	}
	return last, nil
}

// replace keeps a contact that is stored already, whoever had the name.
func (ro *roster) replace(c *contact) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	ro.remove(c.Name)
	ro.put(c, nil)
}

// holderOf returns the token that last reported under a name, and whether the database is known to agree.
func (ro *roster) holderOf(name string) (token string, known, confirmed bool) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	c := ro.known[name]
	if c == nil {
		return "", false, false
	}
	_, claimed := ro.claims[name]
	return c.Token, true, !claimed
}

// each visits every contact, with its client files. visit must not use the roster.
func (ro *roster) each(visit func(c *contact, files []string)) {
	ro.mu.Lock()
	defer ro.mu.Unlock()
	for _, c := range ro.known {
		var files []string
		if list := ro.files[c.Files.Digest]; list != nil {
			files = list.names
		}
		visit(c, files)
	}
}

// The methods below are called with ro.mu held.

// put adds or replaces a contact. files may be nil if they are to be loaded.
func (ro *roster) put(c *contact, files []string) {
	if c.Files.Digest != "" {
		list := ro.files[c.Files.Digest]
		if list == nil {
			list = &fileList{}
			ro.files[c.Files.Digest] = list
			ro.bytes += c.Files.Bytes
		}
		if list.names == nil {
			list.names = files
		}
		list.routers++
	}
	if last := ro.known[c.Name]; last != nil {
		ro.release(last)
	}
	ro.known[c.Name] = c
	ro.bytes += c.bytes
	delete(ro.forgotten, c.Name)
}

func (ro *roster) remove(name string) {
	if c := ro.known[name]; c != nil {
		ro.release(c)
	}
	delete(ro.known, name)
	delete(ro.unsaved, name)
	delete(ro.claims, name)
}

// release gives back the room that a contact took.
func (ro *roster) release(c *contact) {
	ro.bytes -= c.bytes
	list := ro.files[c.Files.Digest]
	if list == nil {
		return
	}
	list.routers--
	if list.routers == 0 {
		delete(ro.files, c.Files.Digest)
		ro.bytes -= c.Files.Bytes
	}
}

// makeRoom forgets routers until the others fit. It may need several rounds, because a list
// of client files is freed only with the last router that has it.
func (ro *roster) makeRoom(v *state.View, now time.Time) {
	for ro.bytes > MaxRouters*leastContactBytes {
		occupants := make([]occupant, 0, len(ro.known))
		for _, c := range ro.known {
			bytes := c.bytes
			if list := ro.files[c.Files.Digest]; list != nil {
				bytes += c.Files.Bytes / list.routers
			}
			occupants = append(occupants, occupant{
				name: c.Name, token: c.Token, bytes: bytes, worth: c.worth(bytes, v, now), seenAt: c.seenAt,
			})
		}
		for _, name := range crowdedOut(occupants, maxFleetBytes) {
			replacedAt, claimed := ro.claims[name]
			neverStored := claimed && replacedAt == 0
			if !neverStored {
				ro.forgotten[name] = true
				ro.haveNews = true
			}
			ro.remove(name)
		}
	}
}
