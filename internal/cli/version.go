package cli

import (
	"fmt"
	"runtime"

	"github.com/featreg/featreg/internal/server"
)

type versionCommand struct{}

func (versionCommand) Run(con *console) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	_, err := fmt.Fprintln(con.out, "featreg", server.Version(), runtime.Version(), platform)
	return err
}
