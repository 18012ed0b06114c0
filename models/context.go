package models

import (
	"errors"
	"fmt"
	"strings"
)

// Context holds a request's values other than its keys. Templates, operators and parameters take them by name.
type Context map[string]string

// UnmarshalJSON takes a number or a boolean as it is written, and leaves out a null.
func (c *Context) UnmarshalJSON(data []byte) error {
	document := JSON(data)
	if document.IsNull() {
		return nil
	}
	if !document.IsObject() {
		return errors.New("context must be an object")
	}
	members := document.Object()
	*c = make(Context, len(members))
	for _, member := range members {
		if member.Value.isContainer() {
			return fmt.Errorf("context: %q must be text, a number or a boolean", Clip(member.Key, maxEchoedChars))
		}
		if !member.Value.IsNull() {
			// Copies, so that a sampled key does not keep the whole document in memory.
			(*c)[strings.Clone(member.Key)] = strings.Clone(member.Value.Text())
		}
	}
	return nil
}
