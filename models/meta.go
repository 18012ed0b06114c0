package models

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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
	{FieldTeam, func(out []byte, m *Meta) []byte { return appendQuoted(out, m.Team) }, setTeam},
	textField(FieldOwner, MaxNameChars, func(m *Meta) *string { return &m.Owner }),
	{FieldTags, appendTags, setTags},
	{FieldDeprecated, func(out []byte, m *Meta) []byte { return strconv.AppendBool(out, m.Deprecated) }, setDeprecated},
	{FieldReplacedBy, appendReplacedBy, setReplacedBy},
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

// CheckText returns why text cannot go in a field of featreg's own, or the zero Message.
func CheckText(field, text string, maxChars int) Message {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Say("%s holds bytes that are not text", field)
	}
	if chars := utf8.RuneCountInString(text); chars > maxChars {
		return Say("%s has %s characters, and the limit is %s", field, chars, maxChars)
	}
	return Message{}
}

// CheckField is [CheckText] as a refusal of the field, or nil.
func CheckField(field, text string, maxChars int) error {
	if why := CheckText(field, text, maxChars); !why.IsZero() {
		return RefuseField(field, "%s", why)
	}
	return nil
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

// Handle returns the one spelling of a person's, service account's or team's name,
// so that Alice and alice are the same on every database.
func Handle(name string) (string, bool) {
	name = strings.ToLower(strings.ToUpper(Narrow(strings.TrimSpace(name))))
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("._-@", r)) {
			return "", false
		}
	}
	return name, name != "" && utf8.RuneCountInString(name) <= MaxHandleChars
}

// NotAHandle says why [Handle] refused a name.
func NotAHandle(name string) Message {
	return Say("%q is not a name: use up to %s letters, digits and . _ - @, starting with a letter or digit", name, MaxHandleChars)
}

// Narrow turns the full-width letters, digits and signs of a Chinese keyboard into ASCII.
func Narrow(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '！' && r <= '～' {
			return r - '！' + '!'
		}
		return r
	}, text)
}

// ParseID reads a whole number as people type it: with stray blanks or full-width digits.
func ParseID(text string) (int64, bool) {
	id, err := strconv.ParseInt(Narrow(strings.TrimSpace(text)), 10, 64)
	return id, err == nil
}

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
