// Package auditlog writes the details of audit entries, and puts stored entries into words.
//
// An entry that edits a record has a line for each field, with its values in JSON: `roles: ["viewer"] → ["owner"]`.
// That text is what the hash chain covers and what REST returns, and the words are worked out from it alone.
package auditlog

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

const arrow = " → "

// Fields is the detail of an entry that adds or removes a record. It lists the fields that are set.
// The record must hold no secret.
func Fields(record any) string {
	fields := fieldsOf(record)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		lines = append(lines, name+": "+fields[name])
	}
	return strings.Join(lines, "\n")
}

// Changes is the detail of an entry that edits a record. It lists the fields that differ.
func Changes[Record any](before, after Record) string {
	was, is := fieldsOf(before), fieldsOf(after)
	either := maps.Clone(was)
	maps.Copy(either, is)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if was[name] != is[name] {
			lines = append(lines, name+": "+orUnset(was[name], is[name])+arrow+orUnset(is[name], was[name]))
		}
	}
	return strings.Join(lines, "\n")
}

// orUnset spells out a value that is not set, going by the other value of its field.
func orUnset(value, other string) string {
	switch {
	case value != "":
		return value
	case other == "true":
		return "false"
	}
	return "null"
}

// fieldsOf returns the JSON of a record's fields that are set, by names such as "policy.approvals".
func fieldsOf(record any) map[string]string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(record) // records are wire types, which always encode
	fields := map[string]string{}
	addFields(fields, "", models.JSON(strings.TrimSpace(encoded.String())))
	delete(fields, "id")         // the entry's subject has it
	delete(fields, "created_at") // and so does its time
	return fields
}

func addFields(fields map[string]string, prefix string, object models.JSON) {
	for _, field := range object.Object() {
		value := string(field.Value)
		if strings.HasPrefix(value, "{") {
			addFields(fields, prefix+field.Key+".", field.Value)
		} else if !slices.Contains([]string{"null", "false", `""`, "[]"}, value) {
			fields[prefix+field.Key] = value
		}
	}
}
