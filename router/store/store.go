// Package store is the seam between the router and the stores that it reads. A source
// type is one declaration in models, and one package that returns a [Type].
package store

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Type reads the sources of one source_type.
type Type struct {
	Number int64
	Open   Opener[Client]
	// KeyPrefix, if set, returns what a source puts before each id, to keep its table apart from others in Redis.
	KeyPrefix func(Source) string
	// Close, if set, releases what its clients share.
	Close func()
}

// Opener makes something from a client file. It must not wait for the network: a store
// that is down fails its reads, and works again when it is back.
type Opener[T any] func(folder Folder, file string) (T, error)

// Folder holds the client files. A client is opened anew when a file that it read changes.
type Folder interface {
	ReadFile(name string) ([]byte, error)
}

// Client reads the sources that share one client file. It is used concurrently.
type Client interface {
	// Read fills in the batch. An error fails all of it; [Batch.Fail] fails one value.
	Read(ctx context.Context, batch *Batch) error
	Close()
}

// FieldLister is a [Client] that can tell what an id holds, which explains a miss.
type FieldLister interface {
	// Fields returns some of the fields under an id, and none if it does not exist.
	Fields(ctx context.Context, id string) ([]string, error)
}

// Over returns the [Type] of a store that can be reached through different drivers. open makes
// the driver, which does the raw read, and client wraps it in what is the same for all of them.
func Over[Driver any](number int64, open Opener[Driver], client func(Driver) Client) Type {
	return Type{Number: number, Open: func(folder Folder, file string) (Client, error) {
		driver, err := open(folder, file)
		if err != nil {
			return nil, err
		}
		return client(driver), nil
	}}
}

// Source is a data source's config.
type Source struct {
	Config models.Object
}

// ClientID returns the source's clientId.
func (s Source) ClientID() string { return s.Config.Get(models.KeyClientID).Text() }

// Int returns one of the source's numbers, such as its tableId.
func (s Source) Int(key string) int64 {
	n, _ := s.Config.Get(key).Int()
	return n
}

// Feature is a feature's config. The router has checked it against its source type.
type Feature struct {
	Field  string
	Config models.Object
	// Arguments are the values of its parameters in this read, checked against their declaration.
	Arguments []models.Argument
}
