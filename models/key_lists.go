package models

import "slices"

// IsUserKey reports whether a name is one of the ids by which a user is known.
func IsUserKey(name string) bool { return name == VarUID || name == VarDID || name == VarUniqueID }

// list returns the list that stands in for a single value, if the request has one.
func (r *KeyRequest) list(name string) []string {
	switch name {
	case VarUID:
		return r.UIDs
	case VarDID:
		return r.DIDs
	case VarUniqueID:
		return r.UniqueIDs
	case VarEntityType:
		return r.EntityTypes
	}
	return nil
}

func (r *KeyRequest) hasLists() bool {
	return len(r.UIDs)+len(r.DIDs)+len(r.UniqueIDs)+len(r.EntityTypes) > 0
}

// CheckLists refuses a request whose lists of users or of entity types have no clear meaning.
func (r *KeyRequest) CheckLists() error {
	singles := [...]struct{ name, value string }{
		{name: VarUID, value: r.UID},
		{name: VarDID, value: r.DID},
		{name: VarUniqueID, value: r.UniqueID},
		{name: VarEntityType, value: r.EntityType},
	}
	for _, single := range singles {
		list := r.list(single.name)
		if len(list) > 0 && single.value != "" {
			return Refuse(Invalid, "give %s or %s, not both", single.name, single.name+"s")
		}
		if slices.Contains(list, "") {
			return Refuse(Invalid, "%s holds an empty value", single.name+"s")
		}
	}
	if len(r.EntityTypes) > 0 && len(r.EntityTypes) != len(r.NIDs) {
		return Refuse(Invalid, "entityTypes needs one value for each nid: it has %s, and nids has %s",
			len(r.EntityTypes), len(r.NIDs))
	}
	return nil
}

// Ambiguous returns the first of the names that has several values which do not line up with
// the keys under keyName, or "". Entity types line up with nids, and lists of users of one length
// line up with each other.
func (r *KeyRequest) Ambiguous(keyName string, names []string) string {
	for _, name := range names {
		count := len(r.list(name))
		sameUsers := IsUserKey(name) && IsUserKey(keyName) && count == len(r.list(keyName))
		typesOfNIDs := name == VarEntityType && keyName == VarNID
		if count > 1 && !sameUsers && !typesOfNIDs {
			return name
		}
	}
	return ""
}

// Inputs returns what a request that passes [KeyRequest.CheckLists] contributes to the id of each of its keys.
func (r KeyRule) Inputs(request *KeyRequest) []KeyInput {
	keyName := r.KeyName()
	keys := request.Values(keyName)
	inputs := make([]KeyInput, len(keys))
	for i, key := range keys {
		inputs[i] = r.Input(request, key)
		if keyName == VarNID && len(request.EntityTypes) > 0 {
			inputs[i].EntityType = request.EntityTypes[i]
		} else if len(request.EntityTypes) == 1 {
			inputs[i].EntityType = request.EntityTypes[0]
		}
		if IsUserKey(keyName) && len(keys) > 1 {
			inputs[i].Request = request.forUser(i, len(keys))
		}
	}
	return inputs
}

// forUser narrows the lists that have a value for each of the users to those of one.
func (r *KeyRequest) forUser(position, users int) *KeyRequest {
	narrowed := *r
	for _, list := range [...]*[]string{&narrowed.UIDs, &narrowed.DIDs, &narrowed.UniqueIDs} {
		if len(*list) == users {
			*list = (*list)[position : position+1]
		}
	}
	return &narrowed
}
