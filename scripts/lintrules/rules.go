//go:build ruleguard

// Package lintrules holds our own rules for golangci-lint, in the language of go-ruleguard.
package lintrules

import "github.com/quasilyte/go-ruleguard/dsl"

func errorsInCmpOr(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Is("error")).
		Report("cmp.Or runs every call, even after one has failed; check each error in turn")
}
