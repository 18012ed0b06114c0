package web_test

import (
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/PuerkitoBio/goquery"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/models"
)

// notPages are the addresses that answer with a file, or with nothing until something happens.
func notPages() []string {
	return []string{
		paths.Activity, paths.FleetVersion, paths.MonitorVersion, paths.AuditExport, api.Prefix + "/openapi.json",
	}
}

func isNotAPage(path string) bool { return slices.Contains(notPages(), path) }

// unlinkedPages are those that only a form, a script or a bookmark leads to.
func unlinkedPages() []string {
	list := []string{
		paths.Home, paths.Search + "?q=u_42", paths.Hold, paths.SignIn, paths.Setup, paths.Monitor, "/nowhere",
		"/datasources/12/live", "/features/100231/live", "/registrations/500231/live",
		paths.ChangeTab(changeOfAKey, paths.ConsumersTab),
		paths.ChangeTab(changeOfAKey, paths.ReplayTab),
	}
	for _, kind := range models.AllKinds() {
		list = append(list, paths.List(kind)+"/bulk?do=owner&all=true")
	}
	return list
}

var (
	latinToken = regexp.MustCompile(`[A-Za-z0-9_$][-A-Za-z0-9_$./:@=+']*`)
	plainWord  = regexp.MustCompile(`^[A-Z]?[a-z][a-z']+[.:]?$`)
)

// proseFinder finds English words in a Chinese page.
type proseFinder struct {
	// names are the words that stay as they are: those that the translators kept, such as Redis, and users' names.
	names map[string]bool
	// reference has the Chinese of the API reference, which names many parameters.
	reference map[string]bool
}

func translationsIn(t *testing.T, folder string) []string {
	var all []string
	for _, file := range assert.Must(filepath.Glob("../internal/i18n/" + folder + "/*.toml"))(t) {
		var translations map[string]string
		assert.Must(toml.DecodeFile(file, &translations))(t)
		all = slices.AppendSeq(all, maps.Values(translations))
	}
	return all
}

func newProseFinder(t *testing.T) proseFinder {
	finder := proseFinder{names: map[string]bool{}, reference: map[string]bool{}}
	for _, translation := range translationsIn(t, "zh/reference") {
		finder.reference[translation] = true
	}
	kept := []string{"viewer owner reviewer admin router", models.DefaultTeam, "English", "uid did nid vector"}
	kept = append(kept, translationsIn(t, "zh")...)
	for _, sourceType := range models.SourceTypes() {
		kept = append(kept, sourceType.Name)
	}
	for _, token := range latinToken.FindAllString(strings.Join(kept, " "), -1) {
		finder.names[token] = true
	}
	return finder
}

var (
	wordsInARow = regexp.MustCompile(`(^|[^-\w])[A-Za-z][a-z]+,? [a-z]+,? [a-z]{2,}($|[^-\w])`)
	// fieldOfAForm is how a refusal names a field that is missing: by its key, as REST does.
	fieldOfAForm = regexp.MustCompile(`^[a-z_]+ 必填`)
)

// isProse is true of a plain word that is not a name, and of any three in a row that are not a command.
func (f proseFinder) isProse(text string) bool {
	if f.reference[text] {
		return false
	}
	isEnglish := func(token string) bool { return plainWord.MatchString(token) && !f.names[token] }
	text = fieldOfAForm.ReplaceAllString(text, "")
	if slices.ContainsFunc(latinToken.FindAllString(text, -1), isEnglish) {
		return true
	}
	isCommand := strings.Contains(text, "featreg ") || strings.Contains(text, " | ")
	return wordsInARow.MatchString(text) && !isCommand
}

// proseOn lists the English on a page. Code, and what is marked as not to be translated, may be in any language.
func (f proseFinder) proseOn(page *pages.Page) []string {
	const verbatim = "code, pre, kbd, textarea, datalist, script, .mono, .exact, [translate=no]"
	var texts []string
	for _, element := range page.Document.Find("*").EachIter() {
		for _, attribute := range []string{"title", "aria-label", "alt", "label"} {
			texts = append(texts, element.AttrOr(attribute, ""))
		}
		if element.Closest(verbatim).Length() > 0 {
			continue
		}
		texts = append(texts, element.AttrOr("placeholder", ""))
		for _, child := range element.Contents().EachIter() {
			if goquery.NodeName(child) == "#text" {
				texts = append(texts, strings.TrimSpace(child.Text()))
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return !f.isProse(text) })
}

func TestEveryPageIsInChinese(t *testing.T) {
	t.Parallel()
	s := newBusySite(t)
	finder := newProseFinder(t)
	inChinese := func(visitor *pages.Visitor) *pages.Visitor {
		visitor.Header.Set("Accept-Language", "zh-CN")
		return visitor
	}
	reported := map[string]bool{}
	shown := map[string]bool{}
	check := func(page *pages.Page) {
		if !strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
			return
		}
		for _, text := range finder.proseOn(page) {
			if !reported[text] {
				t.Errorf("%s has English: %q", page.Path, text)
			}
			reported[text] = true
		}
	}

	admin := inChinese(s.As(s.Admin))
	walked := admin.Walk(isNotAPage, unlinkedPages()...)
	for _, page := range walked {
		check(page)
		shown[s.routeOf(page.Path)] = true
	}
	shown[paths.Admin] = true // it only leads on to the first tab
	for _, route := range pageRoutes(s.Server) {
		if route.Method == http.MethodGet && !shown[route.Path] && !isNotAPage(route.Path) {
			t.Errorf("no link leads to %s: give busySite what it shows, or add it to unlinkedPages", route.Path)
		}
	}

	check(inChinese(s.Anonymous()).Get(paths.SignIn).Submit(mainButton, "name", "张三", "password", "错"))
	check(inChinese(s.As(s.Viewer)).Get(paths.Audit))
	check(inChinese(s.As(s.Person("新人"))).Get(paths.Home))
	check(inChinese(s.As(s.Owner)).Get(paths.Home))
	for _, sheet := range []string{"name,source_id,field\n订单,12,ord1\n", "name,source_id,数量\n订单,99,1\n"} {
		check(upload(t, inChinese(s.As(s.Owner)), "订单.csv", sheet))
	}
	// Each kind of form is sent as it stands, which shows a refusal or what it did.
	pressed := map[string]bool{}
	for _, page := range walked {
		for _, button := range page.Buttons() {
			kind := anyNumber.ReplaceAllString(button.Action+" "+button.Value, "")
			if !pressed[kind] {
				check(page.Submit(button.Selector))
			}
			pressed[kind] = true
		}
	}
	assert.NoError(t, s.SetHold(t.Context(), state.Operator()))
	for _, path := range []string{paths.Hold, paths.Fleet, paths.Changes, paths.Audit} {
		check(inChinese(s.As(s.Person("李四", "admin"))).Get(path).Is(http.StatusOK))
	}
}

var anyNumber = regexp.MustCompile(`\d+`)

func TestTheFinderOfProseTellsItFromNames(t *testing.T) {
	finder := newProseFinder(t)
	for _, text := range []string{"Withdrawn", "已中止：the change was edited", "skipped by 张三"} {
		assert.True(t, finder.isProse(text), "%q passes for Chinese", text)
	}
	for _, text := range []string{"key_prefix 必填", "Redis 数据源", "clientId", "HTTP 403", "张三"} {
		assert.True(t, !finder.isProse(text), "%q is taken for English", text)
	}
}
