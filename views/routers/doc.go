// Package routers renders the Fleet page, and the panels that other pages use to show routers: how far a release or
// a canary has spread, and which rollouts and freezes are coming.
package routers
