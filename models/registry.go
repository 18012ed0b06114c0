package models

import "time"

// Info describes a registry.
type Info struct {
	// Identity tells this registry from others, such as test from production.
	Identity    string      `json:"identity"`
	Revision    int64       `json:"revision"`
	Assumptions Assumptions `json:"assumptions"`
	Tables      Schema      `json:"tables"`
	// HeldSince is set while timed work and notifications are on hold after a restore.
	HeldSince time.Time `json:"held_since,omitzero"`
}

// Facets counts the items of one kind by each value that a list can be filtered by.
type Facets struct {
	Teams    map[string]int `json:"teams"`
	Owners   map[string]int `json:"owners"`
	Tags     map[string]int `json:"tags"`
	MapFuncs map[string]int `json:"map_funcs"`
}
