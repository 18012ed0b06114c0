package counting_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/graph/counting"
	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

func TestEachLogCountsOnceHoweverOftenItsDayIsCounted(t *testing.T) {
	out := t.TempDir()
	expect := func(again counting.Again, want string, logs ...string) {
		t.Helper()
		assert.Must(countInto(t, out, inZone(t, "UTC"), again, logs...))(t)
		assert.Equal(t, interactions.Counts(t, out), []string{"2027-01-01 a x b " + want})
	}
	refuse := func(want string, logs ...string) {
		t.Helper()
		before := interactions.Counts(t, out)
		_, err := countInto(t, out, inZone(t, "UTC"), counting.Recognise, logs...)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, interactions.Counts(t, out), before)
	}
	const grown = "1798761600,a,x,b\n1798761602,a,x,b\n"
	morning := newLog(t, "1798761600,a,x,b\n")
	evening := newLog(t, "1798840000,a,x,b\n")

	expect(counting.Recognise, "1", morning)
	expect(counting.Recognise, "1", morning)
	expect(counting.Recognise, "2", evening)
	expect(counting.Recognise, "3", writeLog(t, morning, grown))
	archived := newLog(t, packed(t, grown))
	expect(counting.Recognise, "3", archived)
	refuse("have the same lines", morning, archived)
	refuse("start with the same event", morning, newLog(t, "1798761600,a,x,b\n")) // a copy from before it grew
	expect(counting.Recognise, "3", morning, evening)
	expect(counting.Recognise, "3", evening)
	refuse("cannot be told apart", writeLog(t, evening, "1798840000,a,x,b\n1798840001,a,x,b\n"))

	// The log was rotated, or else written anew.
	writeLog(t, evening, "1798845000,a,x,b\n")
	refuse("pass --add", evening)
	expect(counting.Add, "4", evening)
	expect(counting.Recognise, "4", evening)
	expect(counting.Replace, "1", evening)

	_, err := countInto(t, out, inZone(t, "+01:00"), counting.Recognise, morning)
	assert.ErrorContains(t, err, "it was cut in the zone UTC")
}

func TestDaysAppearAllOrNotAtAll(t *testing.T) {
	world := interactions.SmallWorld()
	out := t.TempDir()
	log := world.WriteLog(t, filepath.Join(t.TempDir(), "log"), 0, 1, 2)
	foreign := interactions.FileAt(t, filepath.Join(out, "date="+world.Date(2), "part-0"), interactions.Row{})
	_, err := countInto(t, out, inZone(t, "+08:00"), counting.Replace, log)
	assert.ErrorContains(t, err, "did not write "+foreign)
	assert.Len(t, assert.Must(dataset.Find([]string{out}))(t), 1)

	assert.NoError(t, os.Remove(foreign))
	assert.Must(countInto(t, out, inZone(t, "+08:00"), counting.Recognise, log))(t)
	assert.Equal(t, interactions.Counts(t, out), world.Counts(0, 1, 2))

	// This is what a kill leaves while the days are being moved into place.
	folder := "date=" + world.Date(1)
	publishing := filepath.Join(out, dataset.PublishingFolder)
	assert.NoError(t, os.Mkdir(publishing, 0o777))
	assert.NoError(t, os.Rename(filepath.Join(out, folder, "counts.parquet"), filepath.Join(publishing, folder)))
	assert.ErrorContains(t, assert.ErrorOf(dataset.Find([]string{out})), "run it again")
	next := world.WriteLog(t, filepath.Join(t.TempDir(), "log"), 3)
	assert.Must(countInto(t, out, inZone(t, "+08:00"), counting.Recognise, next))(t)
	assert.Equal(t, interactions.Counts(t, out), world.Counts(0, 1, 2, 3))
}

func TestAMendedLogLeavesNoCountsOnADayThatItLost(t *testing.T) {
	const first, second, third = "1798761600,a,x,b\n", "1798848000,a,x,b\n", "1798934400,a,x,b\n" // a day apart
	var out string
	expect := func(again counting.Again, logs []string, want ...string) {
		t.Helper()
		assert.Must(countInto(t, out, inZone(t, "UTC"), again, logs...))(t)
		assert.Equal(t, interactions.Counts(t, out), want)
	}
	const onFirst, onSecond = "2027-01-01 a x b 1", "2027-01-02 c x d 1"
	other := newLog(t, "1798848001,c,x,d\n")

	for _, again := range []counting.Again{counting.Recognise, counting.Add, counting.Replace} {
		out = t.TempDir()
		log := newLog(t, first+second+third)
		assert.Must(countInto(t, out, inZone(t, "UTC"), counting.Recognise, log))(t)
		assert.Must(countInto(t, out, inZone(t, "UTC"), counting.Recognise, other))(t)
		expect(again, []string{writeLog(t, log, first)}, onFirst, onSecond)
		assert.ErrorIs(t, assert.ErrorOf(os.Stat(filepath.Join(out, "date=2027-01-03"))), os.ErrNotExist)
		// After a rotation, the path has another log, which takes nothing away.
		expect(again, []string{writeLog(t, log, third)}, onFirst, onSecond, "2027-01-03 a x b 1")
	}

	out = t.TempDir()
	log := newLog(t, first+second)
	expect(counting.Recognise, []string{log, other}, onFirst, "2027-01-02 a x b 1", onSecond)
	_, err := countInto(t, out, inZone(t, "UTC"), counting.Recognise, writeLog(t, log, first))
	assert.ErrorContains(t, err, "cannot be told apart")
	expect(counting.Recognise, []string{log, other}, onFirst, onSecond)

	// In another zone, the same lines lose a day too.
	assert.Must(countInto(t, out, inZone(t, "-01:00"), counting.Replace, log, other))(t)
	assert.Equal(t, interactions.Counts(t, out), []string{"2026-12-31 a x b 1", "2027-01-01 c x d 1"})
}
