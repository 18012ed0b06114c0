package localtime

import (
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
)

// zoneName leaves out the endless other spellings of a path, which would each take a place among the loaded zones.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Za-z][\w+-]*){0,2}$`)

var loaded sync.Map // name → *time.Location

// Zone returns the zone with an IANA name, such as "Asia/Shanghai".
func Zone(name string) (zone *time.Location, exists bool) {
	if known, ok := loaded.Load(name); ok {
		return known.(*time.Location), true
	}
	if !zoneName.MatchString(name) || name == "Local" {
		return nil, false
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, false
	}
	loaded.Store(name, zone)
	return zone, true
}

// Name is the inverse of [Zone]. It is empty for a machine's own zone whose name is not known.
func Name(zone *time.Location) string {
	if _, exists := Zone(zone.String()); !exists {
		return ""
	}
	return zone.String()
}

// OfMachine returns this machine's zone, under its name if that can be found out.
func OfMachine() *time.Location {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		link, _ := os.Readlink("/etc/localtime") // a copy of a zone's file has no name
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	if zone, exists := Zone(name); exists {
		return zone
	}
	return time.Local
}
