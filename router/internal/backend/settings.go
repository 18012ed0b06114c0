package backend

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/magiconair/properties"

	"github.com/featreg/featreg/router/store"
)

// Settings are the keys of a .properties client file.
type Settings struct {
	properties *properties.Properties
}

// LoadSettings reads a client file.
func LoadSettings(folder store.Folder, file string) (Settings, error) {
	content, err := folder.ReadFile(file)
	if err != nil {
		return Settings{}, err
	}
	const byteOrderMark = "\uFEFF"
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes(bytes.TrimPrefix(content, []byte(byteOrderMark)))
	if err != nil {
		return Settings{}, errors.New("not a properties file") // the parser's error would quote the file's secrets
	}
	return Settings{properties: loaded}, nil
}

// Get returns "" for a key that is not set.
func (s Settings) Get(key string) string {
	return strings.TrimSpace(s.properties.GetString(key, ""))
}

// Millis reads a number of milliseconds, which must be above 0.
func (s Settings) Millis(key string, ifUnset time.Duration) (time.Duration, error) {
	text := s.Get(key)
	if text == "" {
		return ifUnset, nil
	}
	millis, err := strconv.ParseInt(text, 10, 64)
	if err != nil || millis <= 0 {
		return 0, fmt.Errorf("%s must be a number of milliseconds", key)
	}
	return time.Duration(millis) * time.Millisecond, nil
}
