// Package router reads feature values: it groups features by source, reads the sources in
// parallel, and merges what they hold. It never adds or strips a prefix or a suffix; that is
// the work of package caller.
package router

import (
	"cmp"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/dgraph"
	"github.com/featreg/featreg/router/internal/sample"
	"github.com/featreg/featreg/router/node"
	"github.com/featreg/featreg/router/persona"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/store"
	"github.com/featreg/featreg/router/wlist"
	"github.com/featreg/featreg/router/wtable"
)

// Stores lists every source type with its usual drivers.
func Stores(cache redis.Cache) []store.Type {
	return []store.Type{
		wlist.Type(wlist.Open),
		wtable.Type(wtable.Open),
		redis.Type(redis.Open, cache),
		persona.Type(persona.Open),
		node.Type(),
		dgraph.Type(),
	}
}

// Options configure a [Router]. Only Clients is required.
type Options struct {
	// Clients holds the client files, as from [os.DirFS].
	Clients fs.FS
	// Stores defaults to [Stores] without a cache. Of two with one number, the later is used.
	Stores []store.Type
	// Assumptions default to [models.DefaultAssumptions].
	Assumptions models.Assumptions
	// RescanInterval is how soon a changed client file is noticed. It defaults to 2 s.
	RescanInterval time.Duration
	Logger         *slog.Logger
}

// Router is safe for concurrent use. Give it items with [Router.Follow] or [Router.Apply].
type Router struct {
	assumptions models.Assumptions
	clients     *clients

	applying sync.Mutex
	index    atomic.Pointer[index]
	ready    atomic.Bool
	sampler  atomic.Pointer[sample.Sampler] // nil until [Router.StartSampling]

	conversions conversions

	usageMu             sync.Mutex // guards the counters of all features
	registrations, sets tally
}

// New returns a router without items. It connects to a store when it first reads from it.
func New(options Options) *Router {
	if options.Stores == nil {
		options.Stores = Stores(redis.Cache{})
	}
	options.RescanInterval = cmp.Or(options.RescanInterval, 2*time.Second)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	options.Assumptions = cmp.Or(options.Assumptions, models.DefaultAssumptions())
	r := &Router{assumptions: options.Assumptions, clients: newClients(options)}
	r.index.Store(emptyIndex())
	return r
}

// Close waits for the reads under way, and disconnects from the stores.
func (r *Router) Close() { r.clients.close() }

// Apply makes some edits take effect, all at one moment. Only their After matters.
func (r *Router) Apply(edits []models.Edit) { r.applyAt(models.Cursor{}, edits) }

func (r *Router) applyAt(cursor models.Cursor, edits []models.Edit) {
	r.applying.Lock()
	defer r.applying.Unlock()
	next := r.index.Load().with(r.assumptions, edits)
	next.cursor = cursor
	r.index.Store(next)
	r.ready.Store(true)
}

// Ready reports whether the router has been given its items.
func (r *Router) Ready() bool { return r.ready.Load() }

// ClientFiles lists the files that the router has, by name.
func (r *Router) ClientFiles() ([]string, error) { return r.clients.list() }

// View reads with the items of one moment, whatever is published meanwhile.
type View struct {
	router *Router
	index  *index
	trial  bool // its reads bypass the cache, and are not counted
	// sampler is nil if the ids that it reads are not sampled.
	sampler *sample.Sampler
}

// View returns the items as they are now.
func (r *Router) View() View {
	return View{router: r, index: r.index.Load(), sampler: r.sampler.Load()}
}

// Trial returns a view of the given items alone, which need not be published. Its reads
// bypass the cache, and do not count as usage. Nil items are left out.
func (r *Router) Trial(items ...*models.Item) View {
	var edits []models.Edit
	for _, item := range items {
		if item != nil {
			edits = append(edits, models.EditOf(nil, item))
		}
	}
	return View{router: r, index: emptyIndex().with(r.assumptions, edits), trial: true}
}

// Trial returns the view as it would be after some edits, which need not be published. Its reads
// bypass the cache, and do not count as usage. With no edits it reads the view's own items that way.
func (v View) Trial(edits []models.Edit) View {
	v.router.applying.Lock() // copying an index writes to it
	copied := v.index.with(v.router.assumptions, nil)
	v.router.applying.Unlock()
	return View{router: v.router, index: copied.with(v.router.assumptions, edits), trial: true}
}

// IsTrial reports whether the view's reads are a trial, and not an application's.
func (v View) IsTrial() bool { return v.trial }

// Parameters returns those that a feature takes from a batch's context. Callers must not modify them.
func (v View) Parameters(featureID int64) models.Parameters {
	f, s, err := v.index.resolve(v.router.assumptions, featureID)
	if err != nil {
		return nil
	}
	return f.checkConfig(v.router.assumptions, s.sourceType).parameters
}

// Recipe returns a registration, or nil. Callers must not modify it.
func (v View) Recipe(registerID int64) *models.Recipe {
	recipe, _ := v.index.recipes.Get(registerID)
	return recipe
}
