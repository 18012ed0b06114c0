package models

import (
	"slices"
	"strings"
)

// The keys that routers read inside the JSON columns.
const (
	KeyClientID     = "clientId"
	KeyTableID      = "tableId"
	KeyPersonasType = "personasType"
	KeyField        = "field"
	KeyFilter       = "filter"
	KeyIsAsc        = "isAsc"
	KeyLimit        = "limit"
	KeyFieldType    = "fieldType"
	KeyCompressID   = "compressId"
	KeyDyprefix     = "dyprefix"
)

// The values of source_type.
const (
	SourceWList   = 1
	SourceWTable  = 2
	SourceRedis   = 3
	SourcePersona = 4
	SourceNode    = 5
	SourceDgraph  = 6
)

// SourceType declares one sort of store. Rules, forms and previews all work from it.
type SourceType struct {
	Number  int64
	Code    string
	Name    string
	Summary Message
	// UnknownToJava is set for a type that featreg added, which only its own router reads.
	UnknownToJava bool

	SourceSettings  []Setting // in source_config
	FeatureSettings []Setting // in feature_config

	// clientFile is the file deployed beside routers, with {} for the clientId.
	clientFile string
	// routerFile replaces clientFile for a store that only featreg's router needs a file for.
	routerFile string
	// describeRead implements [SourceType.DescribeRead].
	describeRead func(id string, source, feature Object) Message
	// checkFeature checks a feature's settings against each other.
	checkFeature func(report *Report, config Object)
	// checkRegistration checks what this store expects of a registration.
	checkRegistration func(report *Report, registration, feature, source *Item)
}

var sourceTypes = []*SourceType{&wlistType, &wtableType, &redisType, &personaType, &nodeType, &dgraphType}

// SourceTypes lists the stores that featreg knows. Callers must not modify them.
func SourceTypes() []*SourceType { return sourceTypes }

// SourceTypeOf returns the type with a number, or nil.
func SourceTypeOf(number int64) *SourceType {
	for _, sourceType := range sourceTypes {
		if sourceType.Number == number {
			return sourceType
		}
	}
	return nil
}

// SourceType returns a data source's type, or nil if it is unknown or the item is nil.
func (it *Item) SourceType() *SourceType {
	if it == nil {
		return nil
	}
	return SourceTypeOf(it.Int(ColSourceType))
}

// ClientFile names the file that routers need for a source, or "" if they need none.
func (t *SourceType) ClientFile(source Object) string {
	return strings.Replace(t.clientFile, "{}", clientIDOf(source), 1)
}

// RouterFile names the file from which featreg's own router learns where a source is.
func (t *SourceType) RouterFile(source Object) string {
	if t.routerFile != "" {
		return t.routerFile
	}
	return t.ClientFile(source)
}

// DescribeRead says what a router does to read one id, as in "HGET u_42 clk7 on user-profile".
func (t *SourceType) DescribeRead(id string, source, feature Object) Message {
	return t.describeRead(id, source, feature)
}

// Parameters returns those that a feature declares. It has none if the type, which may be nil, takes none, or if
// the declaration is faulty.
func (t *SourceType) Parameters(feature Object) Parameters {
	declares := func(s Setting) bool { return s.Key == KeyQueryParameters }
	if t == nil || !slices.ContainsFunc(t.FeatureSettings, declares) {
		return nil
	}
	parameters, _ := ParseParameters(feature.Get(KeyQueryParameters).Text()) // its setting says why not
	return parameters
}

// The settings that several source types share.
var (
	clientIDSetting = Setting{
		Key:      KeyClientID,
		Type:     SettingText,
		Required: true,
		Label:    Say("Client id"),
		Help:     Say("Names the client file that is deployed beside the routers."),
		check:    checkClientID,
	}
	tableIDSetting = Setting{
		Key:      KeyTableID,
		Type:     SettingInteger,
		Required: true,
		Label:    Say("Table id"),
		Help:     Say("Each table needs a data source of its own."),
	}
)

func fieldSetting(label, help Message) Setting {
	return Setting{Key: KeyField, Type: SettingText, Required: true, Label: label, Help: help}
}

func clientIDOf(source Object) string { return source.Get(KeyClientID).Text() }

func tableIDOf(source Object) string { return source.Get(KeyTableID).Text() }

func fieldOf(feature Object) string { return feature.Get(KeyField).Text() }

func checkClientID(value JSON) Message {
	if id := value.Text(); strings.ContainsAny(id, `/\`) || strings.HasPrefix(id, ".") {
		return Say("clientId becomes part of a file name, so it cannot hold a slash or start with a dot")
	}
	return Message{}
}
