// Package notifystore reads and writes the queues of deliveries. It decides nothing.
package notifystore
