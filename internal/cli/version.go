package cli

import (
	"fmt"
	"runtime"

	"github.com/featreg/featreg/internal/server"
)

type versionCommand struct{}

func (versionCommand) Run(con *console) error {
	_, err := fmt.Fprintf(con.out, "featreg %s %s %s/%s\n", server.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
