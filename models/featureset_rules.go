package models

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// checkSetName admits what can stand in a URL's path and in a folder's name.
func (c *checker) checkSetName() {
	name := c.item.Meta.Name
	switch {
	case name == "":
		c.Fail(CodeRequired, FieldName, Say("a feature set needs a name, by which callers ask for it"))
	case !isWord(name, "._-") || utf8.RuneCountInString(name) > MaxSetNameChars:
		c.Fail(CodeInvalid, FieldName, Say(
			"%q cannot name a feature set: use up to %s letters, digits and . _ -, starting with a letter or digit",
			name, MaxSetNameChars))
	}
}

func (c *checker) checkMembers() {
	members := c.item.Members()
	if len(members) == 0 {
		c.Warn(CodeRequired, ColMembers, Say("it has no registrations, so its callers get no columns"))
	}
	if len(members) > MaxSetMembers {
		c.Fail(CodeInvalid, ColMembers, tooManyMembers())
	}
	var missing, repeated []int64
	counts := make(map[int64]int, len(members))
	for _, id := range members {
		counts[id]++
		if counts[id] == 2 {
			repeated = append(repeated, id)
		}
		if counts[id] > 1 {
			continue
		}
		if member := c.catalog.Item(Ref{Kind: Registration, ID: id}); member != nil {
			c.checkMemberIsCurrent(member)
		} else {
			missing = append(missing, id)
		}
	}
	if len(missing) > 0 {
		c.Fail(CodeMissingParent, ColMembers, Say("it holds registrations that do not exist: %s", ListIDs(missing)))
	}
	if len(repeated) > 0 {
		c.Fail(CodeDuplicate, ColMembers, Say("it holds these registrations more than once: %s", ListIDs(repeated)))
	}
}

// checkMemberIsCurrent warns if a member is deprecated, or reads through a feature or a source that is.
func (c *checker) checkMemberIsCurrent(member *Item) {
	for item := member; item != nil; {
		if item.Meta.Deprecated {
			why := item.Deprecation()
			if item != member {
				why = Say("for its member %s, %s", member.ID, why)
			}
			c.Warn(CodeDeprecated, ColMembers, why)
			return
		}
		parent, ok := item.Parent(c.site)
		if !ok {
			return
		}
		item = c.catalog.Item(parent)
	}
}

// Deprecation warns whoever uses a deprecated item.
func (it *Item) Deprecation() Message {
	if it.Meta.ReplacedBy == 0 {
		return Say("%s is deprecated", it.Ref())
	}
	return Say("%s is deprecated; use %s instead", it.Ref(), Ref{Kind: it.Kind, ID: it.Meta.ReplacedBy})
}

// idsInMessage is as many ids as a person will read.
const idsInMessage = 20

// ListIDs joins ids or names for a message. It cuts a long list short, and adds how many there are in all.
func ListIDs[ID int64 | string](ids []ID) string {
	names := make([]string, 0, idsInMessage+1)
	for _, id := range ids[:min(len(ids), idsInMessage)] {
		names = append(names, fmt.Sprint(id))
	}
	if len(ids) > idsInMessage {
		names = append(names, fmt.Sprintf("… (%d)", len(ids)))
	}
	return strings.Join(names, ", ")
}
