package backend

import "github.com/featreg/featreg/router/store"

// Settings reads a client file for a store that has keys of its own. A key that is not set is "".
func Settings(folder store.Folder, file string) (func(key string) string, error) {
	settings, err := load(folder, file)
	return func(key string) string { return setting(settings, key) }, err
}
