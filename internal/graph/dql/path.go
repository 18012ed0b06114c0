package dql

import (
	"slices"
	"strings"
)

// Path is the name of one of a query's blocks, and then the keys that lead to a value in its answer.
type Path []string

// SplitPath splits a path at its dots.
func SplitPath(text string) Path { return strings.Split(text, ".") }

// Block is the name of the block where the path starts.
func (p Path) Block() string { return p[0] }

// Keys are the names after the block's.
func (p Path) Keys() []string { return p[1:] }

// Check refuses a path that could fit no query.
func (p Path) Check() error {
	if slices.Contains(p, "") {
		return &Error{Reason: EmptyPathPart}
	}
	if slices.ContainsFunc(p, func(key string) bool { return strings.Contains(key, "val(") }) {
		return &Error{Reason: VariableInPath}
	}
	return nil
}

// CheckPath refuses a path that leads to nothing in the query's answer.
func (q *Query) CheckPath(path Path) error {
	if !slices.Contains(q.blocks, path.Block()) {
		return &Error{Reason: PathOutOfBlocks, Subject: path.Block(), Blocks: q.blocks}
	}
	return nil
}
