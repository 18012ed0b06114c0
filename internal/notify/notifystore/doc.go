// Package notifystore reads and writes the queues of deliveries, and the leases by which one sender at a time
// has an endpoint. It decides nothing.
package notifystore
