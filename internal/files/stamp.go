package files

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// stamp says where an export came from, so that applying it later cannot undo
// what was published in between, nor prune what it was never meant to list.
type stamp struct {
	Registry string
	Revision int64
	models.Scope
	// Partial marks an export that holds less than its scope, such as a search's results.
	Partial bool
}

const (
	// stampKey holds the stamp in YAML and JSON.
	stampKey = "exported_from"
	// stampLead starts the last heading of a table. There the stamp survives sorting
	// and filtering, and leaves the file a plain table for other programs.
	stampLead = "# exported from"
)

func (s *stamp) object() models.Object {
	object := models.Object{{Key: "registry", Value: models.Quote(s.Registry)}, {Key: "revision", Value: models.Integer(s.Revision)}}
	if s.Team != "" {
		object = object.With("team", models.Quote(s.Team))
	}
	if s.Tag != "" {
		object = object.With("tag", models.Quote(s.Tag))
	}
	if s.Partial {
		object = object.With("partial", "true")
	}
	return object
}

// stampOf is the inverse of object. It returns nil if the stamp is damaged.
func stampOf(object models.Object) *stamp {
	s := &stamp{Registry: object.Get("registry").Text()}
	s.Team, s.Tag = object.Get("team").Text(), object.Get("tag").Text()
	s.Partial, _ = object.Get("partial").Bool()
	text, _ := strings.CutSuffix(object.Get("revision").Text(), ".0")
	revision, err := strconv.ParseInt(text, 10, 64)
	if s.Revision = revision; err != nil || revision < 0 || s.Registry == "" {
		return nil
	}
	return s
}

func (s *stamp) heading() string {
	parts := []string{stampLead}
	for _, member := range s.object() {
		parts = append(parts, member.Key+"="+url.QueryEscape(member.Value.Text()))
	}
	return strings.Join(parts, " ")
}

// stampInHeading returns the stamp's parts if the heading is one.
func stampInHeading(heading string) (object models.Object, found bool) {
	heading = strings.TrimSpace(heading)
	if len(heading) < len(stampLead) || !strings.EqualFold(heading[:len(stampLead)], stampLead) {
		return nil, false
	}
	for part := range strings.FieldsSeq(heading[len(stampLead):]) {
		key, escaped, _ := strings.Cut(part, "=")
		value, err := url.QueryUnescape(escaped)
		if err != nil {
			return nil, true
		}
		object = append(object, models.Member{Key: strings.ToLower(key), Value: models.Quote(value)})
	}
	return object, true
}

func (r *reader) readStamp(src *source, object models.Object, place models.Place) {
	if src.stamp = stampOf(object); src.stamp == nil {
		r.fail(place, models.Say("the note of where this file was exported from is damaged; export it again, or remove the note"))
	}
}

// base returns the revision that a source's author saw, or nil if the source
// was not exported from this registry.
func (r *reader) base(src *source) *int64 {
	if src.stamp == nil || r.options.Overwrite || !strings.EqualFold(src.stamp.Registry, r.catalog.Registry) {
		return nil
	}
	return &src.stamp.Revision
}
