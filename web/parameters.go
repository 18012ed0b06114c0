package web

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/ui"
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

// midnight returns the start of the day in a parameter, or of some days after it. It is zero if there is none.
func (r *request) midnight(name string, daysLater int) (time.Time, error) {
	text := r.QueryParam(name)
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.ParseInLocation(time.DateOnly, text, r.frame.Now.Location())
	if err != nil {
		return time.Time{}, models.RefuseField(name, "%q is not a date such as 2026-01-31", text)
	}
	return day.AddDate(0, 0, daysLater), nil
}

// moment reads a [ui.MomentInput].
func (r *request) moment(name string) (time.Time, error) {
	if instant, err := time.Parse(time.RFC3339, r.FormValue(name+ui.InstantSuffix)); err == nil {
		return instant, nil
	}
	typed := strings.Replace(r.FormValue(name), " ", "T", 1)
	at, err := time.ParseInLocation(ui.MomentLayout, typed, r.frame.Now.Location())
	if err != nil {
		return time.Time{}, models.RefuseField(name, "%s must be a time such as 2030-01-31 09:00", name)
	}
	return at, nil
}
