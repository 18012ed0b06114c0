package loader

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Actions says what each action means. Case and blanks around a name do not matter.
type Actions struct {
	// Interactions are with a user, unless a row's target_type says product.
	Interactions []string
	// ProductInteractions are with a product, unless a row's target_type says user.
	ProductInteractions []string
	Purchases           []string
	// Ignored actions make no edge and no node.
	Ignored []string
}

type meaning int

const (
	interaction meaning = iota
	productInteraction
	purchase
	ignored
)

// foldAction also takes full-width letters, which Chinese input methods type, for plain ones.
func foldAction(name string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(name)))
}

// meanings also knows the words of the schema itself, unless the user gives them another meaning.
func (a Actions) meanings() (map[string]meaning, error) {
	lists := map[meaning][]string{
		interaction:        a.Interactions,
		productInteraction: a.ProductInteractions,
		purchase:           a.Purchases,
		ignored:            a.Ignored,
	}
	given := map[string]meaning{}
	for meant, names := range lists {
		for _, name := range names {
			if other, ok := given[foldAction(name)]; ok && other != meant {
				return nil, fmt.Errorf("the action %q is given two meanings", foldAction(name))
			}
			given[foldAction(name)] = meant
		}
	}
	all := map[string]meaning{
		"": interaction, "interact": interaction, "interaction": interaction, "interacts_with": interaction,
		"purchase": purchase, "purchased": purchase,
	}
	maps.Copy(all, given)
	return all, nil
}

// unknownActions holds where each was first seen. They are gathered, so that one message names them all.
type unknownActions map[string]string

const maxUnknownActions = 20

func (u unknownActions) err() error {
	if len(u) == 0 {
		return nil
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(u)) {
		lines = append(lines, u[name]+": the action "+strconv.Quote(name)+" is unknown")
	}
	return fmt.Errorf("%s\nsay what each is with --interactions, --product-interactions, --purchases or --ignore",
		strings.Join(lines[:min(len(lines), maxUnknownActions)], "\n"))
}
