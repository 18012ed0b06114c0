// Package backend reads the .properties file of an in-house store, which says whether
// Redis stands in for the store or an HTTP gateway stands in front of it.
package backend

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/magiconair/properties"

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
func Open[Driver any](folder store.Folder, file string, onRedis func(*redisson.Conn) Driver, onGateway func(*Gateway) Driver) (none Driver, err error) {
	settings, err := load(folder, file)
	if err != nil {
		return none, err
	}
	redisFile, address := setting(settings, keyRedis), setting(settings, keyGateway)
	switch {
	case (redisFile == "") == (address == ""):
		return none, fmt.Errorf("it needs either %s or %s", keyGateway, keyRedis)
	case redisFile != "":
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
	settings, err := load(folder, file)
	if err != nil {
		return nil, err
	}
	return newGateway(settings, name)
}

func load(folder store.Folder, file string) (*properties.Properties, error) {
	content, err := folder.ReadFile(file)
	if err != nil {
		return nil, err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	settings, err := loader.LoadBytes(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if err != nil {
		return nil, errors.New("not a properties file") // the parser's words would quote the file
	}
	return settings, nil
}

func setting(settings *properties.Properties, key string) string {
	return strings.TrimSpace(settings.GetString(key, ""))
}
