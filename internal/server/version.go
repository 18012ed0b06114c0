package server

import "runtime/debug"

// Version is the tag or commit that the go command stamped into this binary.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
