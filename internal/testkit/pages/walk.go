package pages

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Walk opens some paths, and every page of the site that their links lead to. Of the addresses that differ only
// in the values of their parameters it opens the first. It leaves out those that skip reports.
func (v *Visitor) Walk(skip func(path string) bool, starts ...string) []*Page {
	v.t.Helper()
	var opened []*Page
	seen := map[string]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		if err != nil || !strings.HasPrefix(address.Path, "/") || address.Host != "" || skip(address.Path) {
			continue
		}
		shape := fmt.Sprint(address.Path, slices.Sorted(maps.Keys(address.Query())))
		if seen[shape] {
			continue
		}
		seen[shape] = true
		page := v.Get(address.RequestURI())
		opened = append(opened, page)
		for _, link := range page.Document.Find("a[href]").EachIter() {
			queue = append(queue, link.AttrOr("href", ""))
		}
	}
	return opened
}

// Button is one that sends a form by POST.
type Button struct {
	// Selector finds it on its page, for [Page.Submit].
	Selector string
	// Action is where its form goes, and Value what the button itself adds.
	Action, Value string
}

// Buttons lists those in the page's main part that can be pressed, and that send a form by POST.
func (p *Page) Buttons() []Button {
	var buttons []Button
	const pressable = `main form[method=post] button:not([disabled]):not([type=button]):not([formmethod=get])`
	for i, button := range p.Document.Find(pressable).EachIter() {
		button.SetAttr("data-button", fmt.Sprint(i))
		buttons = append(buttons, Button{
			Selector: fmt.Sprintf(`[data-button="%d"]`, i),
			Action:   p.resolve(button.AttrOr("formaction", button.Closest("form").AttrOr("action", ""))).Path,
			Value:    button.AttrOr("value", ""),
		})
	}
	return buttons
}
