package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// nginxConfig is one process, which writes only below its prefix.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	server {
		listen %s ssl;
		ssl_certificate %s;
		ssl_certificate_key %s;
		%s
	}
}`

// Nginx serves HTTPS on a loopback address, with locations as the rest of its server block.
func Nginx(t testing.TB, address string, certificate Certificate, locations string) {
	t.Helper()
	dir := t.TempDir()
	config := filepath.Join(dir, "nginx.conf")
	text := fmt.Appendf(nil, nginxConfig, address, certificate.File, certificate.KeyFile, locations)
	assert.NoError(t, os.WriteFile(config, text, 0o600))
	Background(t, exec.Command(Program(t, "nginx", "/usr/sbin/nginx"), "-p", dir, "-c", config, "-e", "stderr"))
	awaitListener(t, address)
}
