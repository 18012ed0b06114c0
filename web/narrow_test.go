package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestLongNamesAndPhonesLeavePagesReadableInChromium(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	long := strings.Repeat("w", models.MaxHandleChars)
	tab := s.Browse(s.Person(long, "admin"))
	assert.NoError(t, s.ReportNode(t.Context(), s.Router, models.NodeStatus{Name: long + long, Ready: true}))
	overflow := func(path, selector string) {
		t.Helper()
		tab.Open(path)
		if extra := tab.On(selector, "e.scrollWidth - e.clientWidth"); extra != "0" {
			t.Errorf("%s on %s is %s pixels wider than its room", selector, path, extra)
		}
	}
	overflow(paths.Audit, "#audit .table-scroll")
	overflow(paths.Monitor, "#monitor .table-scroll")
	overflow(paths.Audit, "html")

	phone := emulation.SetDeviceMetricsOverrideParams{Width: 375, Height: 800, DeviceScaleFactor: 1}
	_, err := chromedp.Call(tab.Context, emulation.SetDeviceMetricsOverride, phone)
	assert.NoError(t, err)
	overflow(paths.Audit, "#audit .table-scroll")
	for _, path := range []string{paths.Audit, paths.Monitor, paths.Account, paths.Releases, "/features/100231"} {
		overflow(path, "html")
	}
	const isReadable = `link => link.getBoundingClientRect().right <= innerWidth`
	const visibleLinks = `[...e.querySelectorAll(".picture a, .picture-list a")].filter(a => a.getClientRects().length)`
	assert.Equal(t, tab.On("main", visibleLinks+".map("+isReadable+")"), "true,true,true")
}
