// Package static holds the stylesheets, scripts and icons of the pages.
//
// There is no build step. Every file in css/ is joined, in name order, into one
// stylesheet; every file directly in js/ is loaded as a module on every page; and
// every file in icons/ can be inlined by name.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// Prefix starts the URL of every asset.
const Prefix = "/static/"

const stylesheet = "app.css"

//go:embed css js icons logo.svg
var embedded embed.FS

// assets is the embedded tree as it is served. One hash covers all of it, so that
// modules can import each other by relative paths.
type assets struct {
	root    string
	files   map[string][]byte
	scripts []string
}

var load = sync.OnceValue(func() *assets {
	all, err := readAssets()
	if err != nil {
		panic(err) // the files are part of the binary
	}
	return all
})

func readAssets() (*assets, error) {
	all := &assets{files: map[string][]byte{}}
	hash := sha256.New()
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		if err != nil {
			return err
		}
		hash.Write([]byte(name))
		hash.Write(content)
		all.add(name, content)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the embedded assets: %w", err)
	}
	all.root = Prefix + hex.EncodeToString(hash.Sum(nil)[:6]) + "/"
	return all, nil
}

func (a *assets) add(name string, content []byte) {
	switch path.Dir(name) {
	case "css":
		a.files[stylesheet] = append(a.files[stylesheet], content...)
	case "js":
		a.scripts = append(a.scripts, name)
		a.files[name] = content
	default:
		a.files[name] = content
	}
}

// URL returns the address of a file. It changes whenever any asset does.
func URL(name string) string { return load().root + name }

// Stylesheet returns the address of the joined stylesheets.
func Stylesheet() string { return URL(stylesheet) }

// Scripts names the modules that every page loads. Callers must not modify it.
func Scripts() []string { return load().scripts }

// Icon returns the SVG of an icon, or "" if there is none of that name.
func Icon(name string) string { return string(load().files["icons/"+name+".svg"]) }

// Serve answers a request under [Prefix]. During a rolling upgrade a page may ask for
// another version's hash; it gets this version's file, which must then not be cached.
func Serve(w http.ResponseWriter, r *http.Request) {
	_, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
	content, ok := load().files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.URL.Path == URL(name) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		w.Header().Set("Cache-Control", "no-store")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
