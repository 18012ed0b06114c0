package registry

// DropCaches frees the changes, releases and past catalogs that were read lately. They are loaded again when needed.
func (r *Registry) DropCaches() { r.caches.clear() }
