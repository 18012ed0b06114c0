package web_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestImportShowsHowEachRowWasMatched(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	const sheet = "name,source_id,field,key_type,prefix,map_func,team\nmine,12,clk7,did,d_,double,rank\n"
	upload(t, s.As(s.Owner), "a.csv", sheet).
		Shows("#matches header", "1 by content, 1 new").
		Shows("#matches td", "a.csv, row 2", "feature 100231", "by content; reused as it is", "registration 500232")
}
