package files

import (
	"strings"

	"github.com/featreg/featreg/models"
)

// origin says whose ids a section holds.
type origin uint8

const (
	// byHand is a section with no export's note. Its ids are taken for this registry's, with some care.
	byHand origin = iota
	// probablyHere is an export that names this registry but has no stamp, so it may be from a copy of the database.
	probablyHere
	here
	// elsewhere is an export of another registry, or of a copy of this one that has gone its own way.
	elsewhere
)

// stampChars is how much of a release's stamp a note holds.
const stampChars = 10

func (p Published) shortStampAt(revision int64) (string, error) {
	stamp, err := p.StampAt(revision)
	return stamp[:min(len(stamp), stampChars)], err
}

// findOrigins works out where each section came from.
func (r *reader) findOrigins() {
	known := map[exportNote]origin{}
	for _, sec := range r.sections {
		if sec.note == nil {
			sec.origin = byHand
			continue
		}
		if _, isKnown := known[*sec.note]; !isKnown {
			known[*sec.note] = r.originOf(sec)
		}
		sec.origin = known[*sec.note]
	}
}

func (r *reader) originOf(sec *section) origin {
	note := sec.note
	if !strings.EqualFold(note.Registry, r.catalog.Registry) {
		return elsewhere
	}
	if note.Revision <= r.catalog.Revision {
		if note.Stamp == "" {
			return probablyHere
		}
		stamp, err := r.catalog.shortStampAt(note.Revision)
		if err != nil {
			r.exceed(err)
		}
		if strings.EqualFold(stamp, note.Stamp) {
			return here
		}
	}
	r.warn(sec.place(0), models.Say(
		"this was exported from a copy of this registry's database that has other releases, so its items are matched by name and content"))
	return elsewhere
}

// base returns the revision that a section's author saw, or nil if the section
// was not exported from this registry.
func (r *reader) base(sec *section) *int64 {
	if sec.note == nil || sec.origin == elsewhere || r.options.Overwrite {
		return nil
	}
	return &sec.note.Revision
}

// foreignRef names an item of another registry.
type foreignRef struct {
	registry string
	models.Ref
}

func (s *section) foreignRef(kind models.Kind, id int64) foreignRef {
	return foreignRef{registry: s.note.Registry, Ref: models.Ref{Kind: kind, ID: id}}
}
