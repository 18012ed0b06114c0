//go:build spark

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

// `make test-spark` runs this.
func TestSparkCountsWhatALocalRunCounts(t *testing.T) {
	python := testkit.Program(t, os.Getenv("FEATREG_TEST_SPARK_PYTHON"))
	world := interactions.SmallWorld()
	world.EventsPerDay = 20_000
	logs := t.TempDir()
	world.WriteLog(t, filepath.Join(logs, "split.csv"), 0, 1)
	odd := "1796083200\t钉 子\tclick\t\"[007], \"\"x\"\"\"\r\n" +
		"bad\n1796083201\t\xb6\xa4\tclick\tb\n1796083202\ta\tclick\tb\n"
	assert.NoError(t, os.WriteFile(filepath.Join(logs, "odd.tsv"), []byte(odd), 0o666))
	packed := world.WriteLog(t, filepath.Join(logs, "packed.csv"), 2)
	assert.NoError(t, exec.Command("gzip", packed).Run())

	reduced := filepath.Join(t.TempDir(), "reduced")
	script := assert.Must(filepath.Abs("../../deploy/spark/count.py"))(t)
	job := exec.Command(python, script, testkit.Binary(t), logs, reduced, "--zone", "+08:00")
	job.Dir = t.TempDir()
	job.Env = append(os.Environ(), "PYSPARK_PYTHON="+python, "SPARK_LOCAL_IP=127.0.0.1",
		"PYSPARK_SUBMIT_ARGS=--master local[2] --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 "+
			"--conf spark.hadoop.fs.local.block.size=300000 pyspark-shell")
	outcome := testkit.Run(t, job)
	assert.True(t, outcome.Code == 0, "Spark failed:\n%s", outcome.Stderr)
	parts := assert.Must(filepath.Glob(filepath.Join(reduced, "part-*")))(t)
	assert.True(t, len(parts) > 3, "Spark split no log: %v", parts)

	local, onSpark := t.TempDir(), t.TempDir()
	mustRunGraph(t, "", "count", logs, "--out", local, "--zone", "+08:00")
	mustRunGraph(t, "", "count", reduced, "--out", onSpark, "--zone", "+08:00")
	want := interactions.Counts(t, local)
	assert.Len(t, want, len(world.Counts(0, 1, 2))+2)
	assert.Equal(t, interactions.Counts(t, onSpark), want)
}
