// Package jvm compiles and runs the repository's Java programs for tests, with Debian's jars.
package jvm

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// Jar returns the path of one of Debian's jars, and skips the test if it is not installed.
func Jar(t testing.TB, name string) string {
	t.Helper()
	path := "/usr/share/java/" + name + ".jar"
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not installed; `make test` installs it", path)
	}
	return path
}

// Compile compiles the Java files below some folders for Java 8. It returns a class path with them, and all of
// the one that it was given.
func Compile(t testing.TB, classPath string, folders ...string) string {
	t.Helper()
	classes := t.TempDir()
	args := []string{"-J-XX:TieredStopAtLevel=1", "--release", "8", "-cp", classPath, "-d", classes}
	for _, folder := range folders {
		assert.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".java") {
				args = append(args, path)
			}
			return err
		}))
	}
	compiled := testkit.Run(t, exec.Command(testkit.Program(t, "javac"), args...))
	assert.True(t, compiled.Code == 0, "javac failed:\n%s%s", compiled.Stdout, compiled.Stderr)
	return classes + ":" + classPath
}

// Program returns the java that FEATREG_TEST_JAVA names, or else the one on the path.
func Program(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("FEATREG_TEST_JAVA"); path != "" {
		return path
	}
	return testkit.Program(t, "java")
}

// Command prepares a run of a Java program that follows a registry.
func Command(t testing.TB, classPath, url, token string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t), append([]string{"-cp", classPath}, args...)...)
	cmd.Env = append(os.Environ(), "FEATREG_URL="+url, "FEATREG_TOKEN="+token)
	return cmd
}

// Deploy writes the client file by which the example router finds a Redis.
func Deploy(t testing.TB, folder, clientID string, redis *testkit.RedisServer) {
	t.Helper()
	config := fmt.Appendf(nil, `{"singleServerConfig": {"address": "redis://%s"}}`, redis.Addr)
	assert.NoError(t, os.WriteFile(filepath.Join(folder, clientID+".json"), config, 0o600))
}
