// Package fleetstore reads and writes the tables of routers' and nodes' reports. It decides nothing.
package fleetstore
