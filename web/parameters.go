package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/form"
)

// id reads a number in the path.
func (r *request) id(name string) (int64, error) {
	id, err := strconv.ParseInt(r.Param(name), 10, 64)
	if err != nil {
		return 0, errNoPage()
	}
	return id, nil
}

// ref reads the item in the path.
func (r *request) ref(kind models.Kind) (models.Ref, error) {
	id, err := r.id("id")
	return models.Ref{Kind: kind, ID: id}, err
}

// nameInPath reads the name of a user or a team. echo leaves it escaped if the browser escaped it in an unusual way.
func (r *request) nameInPath() string {
	name, _ := url.PathUnescape(r.Param("name")) // a broken one names nobody
	return asHandle(name)
}

// number reads a whole number in the query or the form, full-width or not. It is 0 if there is none.
func (r *request) number(name string) (int64, error) {
	text := models.Narrow(strings.TrimSpace(r.FormValue(name)))
	if text == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, models.RefuseField(name, "%s must be a whole number, not %q", name, text)
	}
	return number, nil
}

// ticked reads a checkbox.
func (r *request) ticked(name string) bool { return r.FormValue(name) == "true" }

// tickedIDs reads the checkboxes that share a name.
func (r *request) tickedIDs(name string) ([]int64, error) {
	var ids []int64
	for _, text := range r.Request().PostForm[name] {
		id, ok := models.ParseID(text)
		if !ok {
			return nil, models.RefuseField(name, "%s must be a whole number, not %q", name, text)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// prose reads a text area.
func (r *request) prose(name string) string { return form.Lines(r.FormValue(name)) }

// trimmedQuery reads a parameter of the address, without the blanks at its ends.
func (r *request) trimmedQuery(name string) string { return strings.TrimSpace(r.QueryParam(name)) }

// asHandle spells a typed name as it is stored. What is no name stays as it is, and so matches nothing.
func asHandle(name string) string {
	if handle, ok := models.Handle(name); ok {
		return handle
	}
	return strings.TrimSpace(name)
}
