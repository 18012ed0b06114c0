// Package admin renders the administration: people, service accounts, teams, tokens, map_func names, freeze
// windows, the hold after a restore, and the audit log. It also has a person's own account, which shares their
// parts.
package admin
