package web

import (
	"net/url"
	"strings"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// orByName lets a page of an item be asked for by the item's name. It leads on to the address with the id, so that
// the page's forms stay with that item whatever becomes of the name. Any other handler is returned as it is.
func (s *server) orByName(path string, h handler) handler {
	for _, kind := range models.AllKinds() {
		if rest, isOfItem := strings.CutPrefix(path, paths.List(kind)+"/:id"); isOfItem {
			return func(r *request) error {
				if _, err := r.id("id"); err == nil {
					return h(r)
				}
				return s.leadToID(r, kind, rest)
			}
		}
	}
	return h
}

func (s *server) leadToID(r *request, kind models.Kind, rest string) error {
	name := r.Param("id")
	if r.Request().URL.RawPath != "" { // echo then leaves it escaped
		name, _ = url.PathUnescape(name) // net/http has checked it
	}
	b, err := s.browse(r)
	if err != nil {
		return err
	}
	ref, err := b.Resolve(kind, name)
	if err != nil {
		return err
	}
	address := url.URL{Path: paths.Item(ref) + rest, RawQuery: r.QueryString()}
	return r.redirect(address.String())
}

// itemCalled returns the one item that an id or a name stands for, or nil.
func itemCalled(in *catalog.Masked, kind models.Kind, idOrName string) *models.Item {
	ref, err := in.Resolve(kind, idOrName)
	if err != nil {
		return nil
	}
	return in.Item(ref)
}
