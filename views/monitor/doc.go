// Package monitor renders the Monitor page: graph loads, feature nodes and routers' reads, with their charts.
package monitor
