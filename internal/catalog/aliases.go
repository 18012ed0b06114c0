package catalog

import "github.com/featreg/featreg/models"

// alias is what the pages call one of a chunk's entries that has no name, as [models.NameKey] spells it.
type alias struct {
	key string
	at  int
}

// aliasesOf lists each unnamed entry under what the site's own columns say of it, and a feature under its field too.
func aliasesOf(c *entryChunk) []alias {
	return c.memo.aliases.get(func() []alias {
		var aliases []alias
		for at := range c.values {
			item := c.values[at].Item
			if item.Meta.Name != "" {
				continue
			}
			remark := models.NameKey(item.Remark())
			if remark != "" {
				aliases = append(aliases, alias{key: remark, at: at})
			}
			if item.Kind != models.Feature {
				continue
			}
			if field := models.NameKey(item.Title()); field != remark {
				aliases = append(aliases, alias{key: field, at: at})
			}
		}
		return aliases
	})
}

// ByAlias finds, in one pass, the unnamed items of a kind that the pages show under any of some texts. The texts,
// and the keys of the result, are spelled as [models.NameKey] spells them.
func (m *Masked) ByAlias(kind models.Kind, keys map[string]bool) map[string][]*models.Item {
	found := map[string][]*models.Item{}
	for _, chunk := range m.full.entries[kind.Index()].chunks {
		for _, alias := range aliasesOf(chunk) {
			if keys[alias.key] {
				found[alias.key] = append(found[alias.key], chunk.values[alias.at].Item)
			}
		}
	}
	return found
}
