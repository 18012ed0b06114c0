// Package organise has the page that proposes names, descriptions and teams.
package organise
