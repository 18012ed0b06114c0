package models

// Limits on what one request may hold. docs/limits.md lists them for users.
const (
	MaxOps              = 250_000 // operations in a change
	MaxConfigBytes      = 1 << 20 // one JSON column, if the column itself allows that much
	MaxConfigDepth      = 32      // nesting inside a JSON column
	MaxTitleChars       = 200
	MaxCommentChars     = 10_000
	MaxNameChars        = 200 // an item's name or owner
	MaxDescriptionChars = 10_000
	MaxTags             = 50
	MaxTagChars         = 64
	MaxHandleChars      = 64 // the name of a person, service account or team
	MaxSetNameChars     = 64
	MaxSetMembers       = 2000 // as many as a router reads in one call
	MaxQueryChars       = 500
	MaxPageSize         = 1000
	DefaultPageSize     = 50
)
