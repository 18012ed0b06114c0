package models

import "strings"

// Match is [KeyRule.Parse] that also takes a filled template apart. fixed is how many bytes of the id
// the rule itself supplies. The more there are, the less likely it is that the rule matches by chance.
func (r KeyRule) Match(id string) (input KeyInput, fixed int, ok bool) {
	input, ok = r.Parse(id)
	if !ok {
		return input, 0, false
	}
	fixed = len(id) - len(input.Key) - len(input.Bucket) - len(input.EntityType)
	if r.Template == "" {
		return input, fixed, true
	}

	// There is a literal, perhaps empty, before each name and after the last.
	literals := templateName.Split(string(r.Template), -1)
	names := templateName.FindAllString(string(r.Template), -1)
	rest, hasStart := strings.CutPrefix(input.Key+input.Bucket, literals[0])
	if len(names) == 0 || !hasStart {
		return input, fixed + len(r.Template), hasStart && rest == ""
	}
	rest, ok = strings.CutSuffix(rest, literals[len(names)])
	for i, braced := range names {
		value := rest
		if i < len(names)-1 {
			value, rest, _ = strings.Cut(rest, literals[i+1])
		}
		ok = ok && value != ""
		r.Set(&input, unbraced(braced), value)
	}
	fixed += len(strings.Join(literals, ""))
	return input, fixed, ok && r.Build(input) == id
}

// Set is the inverse of [KeyRule.Value].
func (r KeyRule) Set(input *KeyInput, name, value string) {
	switch name {
	case VarBucket:
		input.Bucket = value
	case VarEntityType:
		input.EntityType = value
	case r.KeyName():
		input.Key = value
	default:
		if input.Request == nil {
			input.Request = &KeyRequest{}
		}
		input.Request.set(name, value)
	}
}

func (r *KeyRequest) set(name, value string) {
	switch name {
	case VarNID:
		r.NIDs = []string{value}
	case VarUID:
		r.UID = value
	case VarDID:
		r.DID = value
	case VarUniqueID:
		r.UniqueID = value
	default:
		if r.Context == nil {
			r.Context = map[string]string{}
		}
		r.Context[name] = value
	}
}
