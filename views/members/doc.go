// Package members shows the registrations of a feature set, alike on its page and in its editor.
package members
