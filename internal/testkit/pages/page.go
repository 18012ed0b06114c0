package pages

import (
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Page is what a [Visitor] was answered, after any redirects.
type Page struct {
	Document *goquery.Document
	Status   int
	Header   http.Header
	Body     string
	// Path is the page's address from featreg's root, query included.
	Path string

	address *url.URL
	visitor *Visitor
}

// Text returns the words in the elements that match a selector, with single blanks between them.
func (p *Page) Text(selector string) string { return strings.Join(p.Texts(selector), " ") }

// Texts is [Page.Text] for each element by itself.
func (p *Page) Texts(selector string) []string {
	return p.Document.Find(selector).Map(func(_ int, s *goquery.Selection) string {
		return strings.Join(strings.Fields(s.Text()), " ")
	})
}

// Has reports whether any element matches a selector.
func (p *Page) Has(selector string) bool { return p.Document.Find(selector).Length() > 0 }

// Is ends the test unless the page came with a status.
func (p *Page) Is(status int) *Page {
	p.visitor.t.Helper()
	if p.Status != status {
		p.visitor.t.Fatalf("%s has the status %d, want %d: %s", p.Path, p.Status, status, p.Text("main"))
	}
	return p
}

// Shows fails the test unless the elements that match a selector hold each of the texts.
func (p *Page) Shows(selector string, texts ...string) *Page {
	p.visitor.t.Helper()
	got := p.Text(selector)
	for _, want := range texts {
		if !strings.Contains(got, want) {
			p.visitor.t.Errorf("%s on %s (%d) lacks %q: %s", selector, p.Path, p.Status, want, got)
		}
	}
	return p
}

// Lacks fails the test if the elements that match a selector hold any of the texts.
func (p *Page) Lacks(selector string, texts ...string) *Page {
	p.visitor.t.Helper()
	got := p.Text(selector)
	for _, unwanted := range texts {
		if strings.Contains(got, unwanted) {
			p.visitor.t.Errorf("%s on %s shows %q: %s", selector, p.Path, unwanted, got)
		}
	}
	return p
}

func (p *Page) first(selector string) *goquery.Selection {
	p.visitor.t.Helper()
	found := p.Document.Find(selector).First()
	if found.Length() == 0 {
		p.visitor.t.Fatalf("nothing on %s (%d) matches %s: %s", p.Path, p.Status, selector, p.Text("main"))
	}
	return found
}

func (p *Page) resolve(reference string) *url.URL {
	p.visitor.t.Helper()
	address, err := p.address.Parse(reference)
	assert.NoError(p.visitor.t, err)
	return address
}

// Follow opens the first link that matches a selector, such as `a:contains("Edit")`.
func (p *Page) Follow(selector string) *Page {
	p.visitor.t.Helper()
	link := p.first(selector).AttrOr("href", "")
	return p.visitor.get(p.resolve(link).String())
}

// Value returns what the control with a name would send.
func (p *Page) Value(name string) string {
	p.visitor.t.Helper()
	return formValues(p.first(control(name)).Closest("form")).Get(name)
}

// Submit presses the first button that matches a selector. The form sends what it holds,
// except for the fields that are given, as names and values in turn. Each of those must be in the form.
func (p *Page) Submit(selector string, fields ...string) *Page {
	p.visitor.t.Helper()
	button := p.first(selector)
	form := button.Closest("form")
	if id, ok := button.Attr("form"); ok {
		form = p.first("form#" + id)
	}
	values := formValues(form)
	typed := valuesOf(fields)
	for name := range typed {
		if form.Find("[name='"+name+"']").Length() == 0 {
			p.visitor.t.Fatalf("the form of %s on %s has no field %s", selector, p.Path, name)
		}
	}
	maps.Copy(values, typed)
	if name, ok := button.Attr("name"); ok {
		values.Add(name, button.AttrOr("value", ""))
	}
	address := p.resolve(button.AttrOr("formaction", form.AttrOr("action", "")))
	if button.AttrOr("formmethod", form.AttrOr("method", "get")) == "post" {
		// Like an old browser, this sends no Sec-Fetch-Site, so the post passes only by the form's CSRF token.
		return p.visitor.send(p.visitor.newPost(address.String(), formEncoded, values.Encode()))
	}
	address.RawQuery = values.Encode()
	return p.visitor.get(address.String())
}

// formValues returns what a form would send if nobody touched it.
func formValues(form *goquery.Selection) url.Values {
	values := url.Values{}
	for _, field := range form.Find("input[name], textarea[name], select[name]").Not("[disabled]").EachIter() {
		name := field.AttrOr("name", "")
		switch {
		case field.Is("textarea"):
			values.Add(name, strings.ReplaceAll(field.Text(), "\n", "\r\n"))
		case field.Is("select"):
			first := field.Find("option").AttrOr("value", "")
			values.Add(name, field.Find("option[selected]").AttrOr("value", first))
		case field.Is("[checked]") || !field.Is("[type=checkbox], [type=radio]"):
			values.Add(name, field.AttrOr("value", ""))
		}
	}
	return values
}
