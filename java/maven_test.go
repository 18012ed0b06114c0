package java_test

import (
	"archive/zip"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/jvm"
)

func TestMavenRunsTheLibrarysTestsAndBuildsAJarForJava8(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "mvn")
	jvm.Jar(t, "junit4")
	target := t.TempDir()
	maven := exec.Command("../scripts/mvn", "package", "-Dbuild.folder="+target, "-Djvm="+jvm.Program(t))
	built := testkit.Run(t, maven)
	passed := regexp.MustCompile(`Tests run: \d\d+, Failures: 0, Errors: 0, Skipped: 0\n`).MatchString(built.Stdout)
	assert.True(t, built.Code == 0 && passed, "Maven failed:\n%s%s", built.Stdout, built.Stderr)

	jars := assert.Must(filepath.Glob(target + "/featreg-java-*.jar"))(t)
	assert.Len(t, jars, 1)
	jar := assert.Must(zip.OpenReader(jars[0]))(t)
	defer jar.Close()
	const java8 = 52 // the major version of a class file, in its eighth byte
	assert.Equal(t, assert.Must(fs.ReadFile(jar, "io/github/featreg/Featreg.class"))(t)[7], java8)
}
