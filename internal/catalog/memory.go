package catalog

import (
	"unsafe"

	"github.com/featreg/featreg/models"
)

// entryBytes is an entry with its link and its name, and with what lists and searches derive from it.
const entryBytes = int(unsafe.Sizeof(Entry{})+unsafe.Sizeof(link{})+unsafe.Sizeof(nameEntry{})) + 96

// BytesBeyond is about what the catalog takes in memory that it does not share with another:
// for its index, and for the items themselves.
func (c *Catalog) BytesBeyond(other *Catalog) (index, items int) {
	for i, kind := range models.AllKinds() {
		for _, id := range unsharedIDs(&c.entries[i], &other.entries[i]) {
			ref := models.Ref{Kind: kind, ID: id}
			entry := c.Entry(ref)
			index += entryBytes + models.ProblemsBytes(entry.Problems)
			if entry.stored == other.Unmasked(ref) {
				continue
			}
			items += entry.stored.Bytes()
			index += len(entry.Item.Members()) * len(c.setLinks) * int(unsafe.Sizeof(link{}))
			if entry.Item != entry.stored {
				index += entry.Item.Bytes()
			}
		}
	}
	return index, items
}

// Bytes is about what the reach takes in memory.
func (r *Reach) Bytes() int {
	return cap(r.items)*int(unsafe.Sizeof(Affected{})) + cap(r.sets)*int(unsafe.Sizeof(models.SetEffect{}))
}
