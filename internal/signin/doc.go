// Package signin asks OIDC and LDAP providers who someone is, and turns their groups into
// roles. Package accounts decides whether that person gets in, and as which user.
package signin
