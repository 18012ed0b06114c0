package models_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestTextBesideAMaskThatHidesSeveralValuesIsRefused(t *testing.T) {
	for name, test := range map[string]struct{ stored, given string }{
		"a third cookie":   {stored: `{"h":"Cookie: a=1; b=2"}`, given: `{"h":"Cookie: ********; x=1"}`},
		"one of three":     {stored: `{"h":"Cookie: a=1; b=2; c=3"}`, given: `{"h":"Cookie: ********; b=2"}`},
		"a last semicolon": {stored: `{"h":"Cookie: a=1; b=2"}`, given: `{"h":"Cookie: ********;"}`},
		"another parameter": {
			stored: `{"h":"Authorization: Digest user=a, nonce=b"}`,
			given:  `{"h":"Authorization: ********, qop=auth"}`,
		},
		"a value that is secret as a whole": {
			stored: `{"creds":"user=al;password=pw"}`,
			given:  `{"creds":"password=********"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			saved, problems := saveOver(test.stored, models.JSON(test.given))
			assert.True(t, len(problems) == 1, "it is saved as %s, with %v", saved, problems)
			assert.Contains(t, problems[0].Message.String(), "a mask that hides several values")
		})
	}
}

// The first release showed all but the first value. Those count as typed, so a wrong guess passes like a right one.
func TestAnExportThatShowsSomeValuesOfASecretAppliesWhateverTheyAre(t *testing.T) {
	for _, value := range []string{"2", "guess", "Z3Vlc3M=", "a-long.guess"} {
		given := `{"h":"Cookie: ********; b=` + value + `"}`
		saved, problems := saveOver(`{"h":"Cookie: a=1; b=2"}`, models.JSON(given))
		assert.Len(t, problems, 0)
		assert.Equal(t, saved, `{"h":"Cookie: a=1; b=`+value+`"}`)

		given = `{"h":"Authorization: ******** ` + value + `"}`
		saved, problems = saveOver(`{"h":"Authorization: Basic Z3Vlc3M="}`, models.JSON(given))
		assert.Len(t, problems, 0)
		assert.Equal(t, saved, `{"h":"Authorization: Basic `+value+`"}`)
	}
}

func TestARenamedMaskIsRefusedAlsoBesideANewSecret(t *testing.T) {
	saved, problems := saveOver(`{"password":"pw"}`, `{"word":"********","token":"new"}`)
	assert.True(t, len(problems) > 0, "it is saved as %s", saved)
}

func TestSavingAConfigFullOfSecretsTakesSeconds(t *testing.T) {
	var members []string
	for i := range 60_000 {
		members = append(members, fmt.Sprintf(`"pwd%d":"x"`, i))
	}
	start := time.Now()
	_, problems := saveOver(`{}`, models.JSON("{"+strings.Join(members, ",")+"}"))
	took := time.Since(start)
	assert.Len(t, problems, 0)
	assert.True(t, took <= 30*time.Second, "it took %s", took)
}
