package feed_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheJavaExampleReloadsOnEachReleaseAndReportsBack(t *testing.T) {
	t.Parallel()
	classes := t.TempDir()
	compiled := testkit.Run(t,
		exec.Command(testkit.Program(t, "javac"), "--release", "8", "-Xlint:all,-options", "-Werror", "-d", classes,
			"../../docs/java/FeatregWatcher.java", "testdata/FileRouter.java"))
	assert.Equal(t, fmt.Sprint(compiled.Code, compiled.Stdout, compiled.Stderr), "0")

	s := rest.New(t)
	s.Published(site.Clicks()...)
	viewer := s.Client(s.Viewer)
	broken := filepath.Join(classes, "broken")
	java := testkit.Background(t, exec.Command(testkit.Program(t, "java"), "-XX:TieredStopAtLevel=1", "-cp", classes,
		"FileRouter", s.URL, s.Token(s.Router), broken))
	java.Await("reload 1")
	assert.Equal(t, fleet.AwaitState(t, viewer, "java-1", models.RouterCurrent).Labels["zone"], "east")

	uptake, err := viewer.Uptake(t.Context(), s.Published(fleet.SetField("clk14")).Revision, time.Minute)
	assert.NoError(t, err)
	assert.Equal(t, uptake.Applied, 1)
	java.Await("reload 2")

	// It reads the tables, which a canary never reaches.
	_, err = s.StartCanary(t.Context(), s.Owner, s.Approved(s.Proposed(fleet.SetField("clk21"))).ID,
		models.NewCanary{Audience: models.Audience{Percent: 100}})
	assert.Equal(t, models.CodeOf(err), models.Invalid)

	assert.NoError(t, os.WriteFile(broken, nil, 0o600))
	s.Published(fleet.SetField("clk30"))
	refused := fleet.AwaitState(t, viewer, "java-1", models.RouterRefused)
	assert.Equal(t, fmt.Sprint(refused.Revision, refused.Refused.Reason),
		"2java.lang.IllegalStateException: no \"client\"\nfile")

	assert.NoError(t, os.Remove(broken))
	s.Published(fleet.SetField("clk60"))
	assert.Equal(t, fleet.AwaitState(t, viewer, "java-1", models.RouterCurrent).Revision, 4)

	java.Stop()
	left, err := viewer.Fleet(t.Context(), models.RouterFilter{}, client.Window{})
	assert.NoError(t, err)
	assert.Equal(t, left.Total, 0)
}
