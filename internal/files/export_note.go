package files

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// exportNote says where an export came from, so that applying it later cannot undo
// what was published in between, nor prune what it was never meant to list.
type exportNote struct {
	Registry string
	Revision int64
	// Stamp is the start of that revision's stamp. The first release wrote none.
	Stamp string
	models.Scope
	// Partial marks an export that holds less than its scope, such as a search's results.
	Partial bool
}

const (
	// noteKey holds the note in YAML and JSON.
	noteKey = "exported_from"
	// noteHeading starts the last heading of a table. There the note survives sorting
	// and filtering, and leaves the file a plain table for other programs.
	noteHeading = "# exported from"
)

func (n *exportNote) object() models.Object {
	object := models.Object{
		{Key: "registry", Value: models.Quote(n.Registry)},
		{Key: "revision", Value: models.Integer(n.Revision)},
	}
	if n.Stamp != "" {
		object = object.With("stamp", models.Quote(n.Stamp))
	}
	if n.Team != "" {
		object = object.With("team", models.Quote(n.Team))
	}
	if n.Tag != "" {
		object = object.With("tag", models.Quote(n.Tag))
	}
	if n.Partial {
		object = object.With("partial", "true")
	}
	return object
}

// noteOf is the inverse of object. It returns nil if the note is damaged.
func noteOf(object models.Object) *exportNote {
	registry := object.Get("registry").Text()
	digits := strings.TrimSuffix(object.Get("revision").Text(), ".0") // some tools rewrite 5 as 5.0
	revision, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || revision < 0 || registry == "" {
		return nil
	}
	partial, _ := object.Get("partial").Bool()
	return &exportNote{
		Registry: strings.ToUpper(registry), // a spreadsheet may have changed the case of a heading
		Revision: revision,
		Stamp:    object.Get("stamp").Text(),
		Scope:    models.Scope{Team: object.Get("team").Text(), Tag: object.Get("tag").Text()},
		Partial:  partial,
	}
}

func (n *exportNote) heading() string {
	parts := []string{noteHeading}
	for _, member := range n.object() {
		parts = append(parts, member.Key+"="+url.QueryEscape(member.Value.Text()))
	}
	return strings.Join(parts, " ")
}

// noteInHeading returns the parts of the note that a heading holds, if it holds one. They are nil if it is damaged.
func noteInHeading(heading string) (object models.Object, found bool) {
	heading = strings.TrimSpace(heading)
	if len(heading) < len(noteHeading) || !strings.EqualFold(heading[:len(noteHeading)], noteHeading) {
		return nil, false
	}
	for part := range strings.FieldsSeq(heading[len(noteHeading):]) {
		key, escaped, _ := strings.Cut(part, "=")
		value, err := url.QueryUnescape(escaped)
		if err != nil {
			return nil, true
		}
		object = append(object, models.Member{Key: strings.ToLower(key), Value: models.Quote(value)})
	}
	return object, true
}

func (r *reader) readNote(sec *section, object models.Object, place models.Place) {
	sec.note = noteOf(object)
	if sec.note == nil {
		r.fail(place, models.Say(
			"the note of where this file was exported from is damaged; export it again, or remove the note"))
	}
}
