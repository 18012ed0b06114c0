// Package store reads and writes featreg's own record of the registry: its state, changes, releases,
// rollouts and audit log. It decides nothing, and each function runs on the caller's transaction.
//
// A table that only one package of use cases touches has a package below that one, such as
// notify/notifystore. Those share this package's helpers, such as [First], [ReadPage] and [Upsert].
package store
