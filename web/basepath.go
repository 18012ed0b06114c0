package web

import (
	"cmp"
	"io"
	"net/url"
	"strings"

	"github.com/featreg/featreg/views"
)

// basePath is the one place that knows of a reverse proxy's prefix. Views and handlers
// write addresses from featreg's own root, and scripts take theirs from the page.
type basePath struct {
	prefix string
	links  *strings.Replacer
}

func newBasePath(prefix string) basePath {
	var pairs []string
	// These also cover formaction. Users' text cannot match, since views escape its quotes.
	for _, attribute := range []string{"href", "src", "action", "data-url"} {
		pairs = append(pairs, attribute+`="/`, attribute+`="`+prefix+"/")
	}
	return basePath{prefix: prefix, links: strings.NewReplacer(pairs...)}
}

// address returns one of featreg's addresses as the browser knows it. Any other stays as it is.
func (b basePath) address(address string) string {
	if strings.HasPrefix(address, "/") {
		return b.prefix + address
	}
	return address
}

// writeHTML writes markup with the prefix before each of its addresses.
func (b basePath) writeHTML(w io.Writer, html []byte) (err error) {
	if b.prefix == "" {
		_, err = w.Write(html)
	} else {
		_, err = io.WriteString(w, b.links.Replace(string(html)))
	}
	return err
}

func (b basePath) cookiePath() string { return cmp.Or(b.prefix, "/") }

// localAddress returns an address that a request supplied if it is one of featreg's, or else Home.
func localAddress(address string) string {
	_, err := url.Parse(address) // refuses control characters, which browsers would skip
	path, _, _ := strings.Cut(address, "?")
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return views.HomeURL
	}
	return address
}
