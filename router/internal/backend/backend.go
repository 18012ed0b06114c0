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
	keyRedis   = "featreg.redis"
	keyGateway = "featreg.gateway"
	keyToken   = "featreg.gateway.token"
	keyTimeout = "featreg.gateway.timeout"
)

// Open returns the driver that a client file chooses.
func Open[Driver any](folder store.Folder, file string, onRedis func(*redisson.Conn) Driver, onGateway func(*Gateway) Driver) (none Driver, err error) {
	content, err := folder.ReadFile(file)
	if err != nil {
		return none, err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	settings, err := loader.LoadBytes(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if err != nil {
		return none, errors.New("not a properties file") // the parser's words would quote the file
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
	gateway, err := newGateway(address, setting(settings, keyToken), setting(settings, keyTimeout))
	if err != nil {
		return none, err
	}
	return onGateway(gateway), nil
}

func setting(settings *properties.Properties, key string) string {
	return strings.TrimSpace(settings.GetString(key, ""))
}
