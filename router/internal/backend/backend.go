// Package backend reads the .properties file of an in-house store, which says whether
// Redis stands in for the store or an HTTP gateway stands in front of it.
package backend

import (
	"fmt"

	"github.com/featreg/featreg/router/internal/redisson"
	"github.com/featreg/featreg/router/store"
)

// The keys have a prefix, so that the file can also hold what the store's own client needs.
const (
	keyPrefix   = "featreg."
	gatewayName = "gateway"
	keyRedis    = keyPrefix + "redis"
	keyGateway  = keyPrefix + gatewayName
)

// Open returns the driver that a client file chooses.
func Open[Driver any](
	folder store.Folder, file string, onRedis func(*redisson.Conn) Driver, onGateway func(*Gateway) Driver,
) (Driver, error) {
	var none Driver
	settings, err := LoadSettings(folder, file)
	if err != nil {
		return none, err
	}
	redisFile := settings.Get(keyRedis)
	hasRedis := redisFile != ""
	hasGateway := settings.Get(keyGateway) != ""
	if hasRedis == hasGateway {
		return none, fmt.Errorf("it needs either %s or %s", keyGateway, keyRedis)
	}
	if hasRedis {
		conn, err := redisson.Open(folder, redisFile)
		if err != nil {
			return none, fmt.Errorf("%s: %w", redisFile, err)
		}
		return onRedis(conn), nil
	}
	gateway, err := newGateway(settings, gatewayName)
	if err != nil {
		return none, err
	}
	return onGateway(gateway), nil
}

// OpenHTTP returns the client for a store that speaks HTTP itself. Its file has the keys
// featreg.NAME, featreg.NAME.token and featreg.NAME.timeout.
func OpenHTTP(folder store.Folder, file, name string) (*Gateway, error) {
	settings, err := LoadSettings(folder, file)
	if err != nil {
		return nil, err
	}
	return newGateway(settings, name)
}
