// Package bench measures the featreg binary over real sockets, beside etcd and a bare
// net/http server in the same run. `make bench` runs it; docs/performance.md has the
// method and the figures.
//
// It is a module of its own so that etcd stays out of featreg's dependencies.
package bench
