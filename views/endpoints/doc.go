// Package endpoints renders the administration of notifications: where they go, and the log of their deliveries.
package endpoints
