// Package signin renders the pages for someone who has not signed in: the sign-in form, and the one that makes the
// first admin.
package signin
