package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// sheet writes a CSV file of n features, each with its registration.
func sheet(b *testing.B, n int) (path string) {
	var rows strings.Builder
	rows.WriteString("name,description,source_id,field,key_type,prefix,map_func\n")
	for i := range n {
		fmt.Fprintf(&rows, "orders_%d,用户近%d天下单次数,%d,o%d,uid,u_,double\n", i, i%90+1, site.FirstSource+i%20, i)
	}
	path = filepath.Join(b.TempDir(), "features.csv")
	assert.NoError(b, os.WriteFile(path, []byte(rows.String()), 0o600))
	return path
}

// BenchmarkImport takes a file through the command line into an empty registry on MariaDB.
func BenchmarkImport(b *testing.B) {
	row := table("Features", "`plan`", "`apply`", "`approve`", "`publish`", "In all")
	for _, features := range []int{10_000, 100_000} {
		f := startFeatreg(b, databases()[0], site.Many(0))
		file := sheet(b, features)
		cells := []string{fmt.Sprint(features)}
		var total time.Duration
		step := func(role models.Role, exitCode int, args ...string) {
			took := timed(func() { f.command(role, exitCode, args...) })
			cells = append(cells, millis(took))
			total += took
		}
		step(models.RoleOwner, 2, "plan", file)
		step(models.RoleOwner, 0, "apply", file)
		step(models.RoleReviewer, 0, "approve", "2")
		step(models.RoleOwner, 0, "publish", "2")
		row(append(cells, millis(total))...)
		f.Stop()
	}
}
