//go:build ruleguard

package bench

// The linter needs this module to read our own rules, in scripts/lintrules.
import _ "github.com/quasilyte/go-ruleguard/dsl"
