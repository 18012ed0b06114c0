// Featreg is the control plane for the tables that tell routers where each ML feature lives.
package main

import (
	"os"

	"github.com/featreg/featreg/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
