package models

import (
	"slices"
	"strconv"
	"strings"
)

// Meta is what featreg knows about an item beyond its row. Routers never see it.
type Meta struct {
	Name        string
	Description string
	Team        string
	Owner       string
	Tags        []string
	Deprecated  bool
	ReplacedBy  int64 // an item of the same kind, or 0
}

// The fields that stand beside an item's columns in REST and in files.
const (
	FieldName        = "name"
	FieldDescription = "description"
	FieldTeam        = "team"
	FieldOwner       = "owner"
	FieldTags        = "tags"
	FieldDeprecated  = "deprecated"
	FieldReplacedBy  = "replaced_by"
	FieldRevision    = "revision" // read-only
)

// metaField reads and writes one field of [Meta]. set returns why it refuses a value.
type metaField struct {
	name     string
	appendTo func([]byte, *Meta) []byte
	set      func(*Meta, JSON) Message
}

func (f *metaField) get(m *Meta) JSON { return JSON(f.appendTo(nil, m)) }

var metaFields = []metaField{
	textField(FieldName, MaxNameChars, func(m *Meta) *string { return &m.Name }),
	textField(FieldDescription, MaxDescriptionChars, func(m *Meta) *string { return &m.Description }),
	{name: FieldTeam, appendTo: appendTeam, set: setTeam},
	textField(FieldOwner, MaxNameChars, func(m *Meta) *string { return &m.Owner }),
	{name: FieldTags, appendTo: appendTags, set: setTags},
	{name: FieldDeprecated, appendTo: appendDeprecated, set: setDeprecated},
	{name: FieldReplacedBy, appendTo: appendReplacedBy, set: setReplacedBy},
}

// MetaFields lists the names of the metadata fields that a change can set.
func MetaFields() []string {
	names := make([]string, len(metaFields))
	for i, field := range metaFields {
		names[i] = field.name
	}
	return names
}

func metaFieldNamed(name string) *metaField {
	for i := range metaFields {
		if metaFields[i].name == name {
			return &metaFields[i]
		}
	}
	return nil
}

// FieldForColumn is the name under which items show a site's column. One that is
// called like a metadata field, such as "owner", becomes "column:owner".
func FieldForColumn(sqlName string) string {
	if lower := strings.ToLower(sqlName); metaFieldNamed(lower) != nil || lower == FieldRevision {
		return "column:" + sqlName
	}
	return sqlName
}

// Equal reports whether two items have the same metadata.
func (m Meta) Equal(other Meta) bool {
	return m.Name == other.Name && m.Description == other.Description && m.Team == other.Team &&
		m.Owner == other.Owner && slices.Equal(m.Tags, other.Tags) &&
		m.Deprecated == other.Deprecated && m.ReplacedBy == other.ReplacedBy
}

func textField(name string, maxChars int, in func(*Meta) *string) metaField {
	return metaField{
		name:     name,
		appendTo: func(out []byte, m *Meta) []byte { return appendQuoted(out, *in(m)) },
		set: func(m *Meta, value JSON) Message {
			if !value.IsString() && !value.IsNull() {
				return Say("%s must be text", name)
			}
			*in(m) = value.Text()
			return CheckText(name, *in(m), maxChars)
		},
	}
}

func appendTeam(out []byte, m *Meta) []byte { return appendQuoted(out, m.Team) }

func setTeam(m *Meta, value JSON) Message {
	if !value.IsString() && !value.IsNull() {
		return Say("%s must be text", FieldTeam)
	}
	if value.Text() == "" {
		return Message{} // every item has a team, so it stays where it is
	}
	team, ok := Handle(value.Text())
	if !ok {
		return NotAHandle(value.Text())
	}
	m.Team = team
	return Message{}
}

func appendTags(out []byte, m *Meta) []byte {
	out = append(out, '[')
	for i, tag := range m.Tags {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendQuoted(out, tag)
	}
	return append(out, ']')
}

func setTags(m *Meta, value JSON) Message {
	if !value.IsArray() && !value.IsNull() {
		return Say("%s must be a list of texts", FieldTags)
	}
	m.Tags = nil
	for element := range value.Elements() {
		if !element.IsString() {
			return Say("%s must be a list of texts", FieldTags)
		}
		tag := strings.TrimSpace(element.Text())
		if why := CheckText(FieldTags, tag, MaxTagChars); !why.IsZero() {
			return why
		}
		if strings.ContainsAny(tag, ",，") {
			return Say("the tag %q holds a comma, which separates tags in forms and sheets", tag)
		}
		if tag != "" && !slices.Contains(m.Tags, tag) {
			m.Tags = append(m.Tags, tag)
		}
		if len(m.Tags) > MaxTags {
			return Say("an item can have up to %s tags", MaxTags)
		}
	}
	return Message{}
}

func appendDeprecated(out []byte, m *Meta) []byte { return strconv.AppendBool(out, m.Deprecated) }

func setDeprecated(m *Meta, value JSON) Message {
	deprecated, ok := value.Bool()
	if !ok && !value.IsNull() {
		return Say("%s must be true or false", FieldDeprecated)
	}
	m.Deprecated = deprecated
	return Message{}
}

func appendReplacedBy(out []byte, m *Meta) []byte {
	if m.ReplacedBy == 0 {
		return append(out, jsonNull...)
	}
	return strconv.AppendInt(out, m.ReplacedBy, 10)
}

func setReplacedBy(m *Meta, value JSON) Message {
	id, ok := value.Int()
	if !ok && !value.IsNull() {
		return Say("%s must be a whole number", FieldReplacedBy)
	}
	m.ReplacedBy = id
	return Message{}
}
