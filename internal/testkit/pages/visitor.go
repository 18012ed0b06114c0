package pages

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/web"
)

// Visitor is a browser without scripts. It keeps cookies and follows redirects.
type Visitor struct {
	Client *http.Client
	// Header goes with every request.
	Header http.Header

	t    testing.TB
	root string
}

// Visit returns a visitor, who has not signed in, to the featreg at an address.
func Visit(t testing.TB, root string) *Visitor {
	jar, err := cookiejar.New(nil)
	assert.NoError(t, err)
	return &Visitor{Client: &http.Client{Jar: jar}, Header: http.Header{}, t: t, root: root}
}

// Anonymous returns a visitor who has not signed in.
func (s *Server) Anonymous() *Visitor { return Visit(s.t, s.URL) }

// As returns a visitor who has signed in.
func (s *Server) As(actor state.Actor) *Visitor {
	s.t.Helper()
	v := s.Anonymous()
	home, err := url.Parse(s.URL + "/")
	assert.NoError(s.t, err)
	session := &http.Cookie{Name: web.SessionCookie, Value: s.session(actor)}
	v.Client.Jar.SetCookies(home, []*http.Cookie{session})
	return v
}

// Get opens a page.
func (v *Visitor) Get(path string) *Page {
	v.t.Helper()
	return v.get(v.root + path)
}

// Post sends a form with fields given as names and values in turn, as a browser does
// from one of the site's own pages. [Page.Submit] also tests the form itself.
func (v *Visitor) Post(path string, fields ...string) *Page {
	v.t.Helper()
	return v.PostBody(path, formEncoded, valuesOf(fields).Encode())
}

// PostBody is [Visitor.Post] for any body, such as an upload.
func (v *Visitor) PostBody(path, contentType, body string) *Page {
	v.t.Helper()
	request := v.newPost(v.root+path, contentType, body)
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	return v.send(request)
}

const formEncoded = "application/x-www-form-urlencoded"

func valuesOf(pairs []string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Add(pairs[i], pairs[i+1])
	}
	return values
}

func (v *Visitor) send(request *http.Request) *Page {
	v.t.Helper()
	maps.Copy(request.Header, v.Header)
	response, err := v.Client.Do(request)
	assert.NoError(v.t, err)
	defer response.Body.Close()
	html := string(assert.Must(io.ReadAll(response.Body))(v.t))
	return &Page{
		Document: assert.Must(goquery.NewDocumentFromReader(strings.NewReader(html)))(v.t),
		Status:   response.StatusCode,
		Header:   response.Header,
		Body:     html,
		Path:     strings.TrimPrefix(response.Request.URL.String(), v.root),
		address:  response.Request.URL,
		visitor:  v,
	}
}

func (v *Visitor) get(address string) *Page {
	v.t.Helper()
	return v.send(assert.Must(http.NewRequestWithContext(v.t.Context(), http.MethodGet, address, nil))(v.t))
}

func (v *Visitor) newPost(address, contentType, body string) *http.Request {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), http.MethodPost, address, strings.NewReader(body))
	assert.NoError(v.t, err)
	request.Header.Set("Content-Type", contentType)
	return request
}
