package models

import (
	"cmp"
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

// The values of personasType.
const (
	PersonaFaceTag        = 1
	PersonaRealtime       = 2
	PersonaOneServiceFrom = 100
	// PersonaPrefix is what FaceTagADSvc puts before each id by itself.
	PersonaPrefix = "wimei"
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
	// describeRead says in words what reading one id does.
	describeRead func(id string, source, feature Object) Message
	// checkFeature adds what no one setting can tell of a feature's config.
	checkFeature func(report *Report, config Object)
	// checkRegistration adds what this store expects of a registration.
	checkRegistration func(report *Report, registration, feature, source *Item)
}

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
	return strings.Replace(t.clientFile, "{}", source.Get(KeyClientID).Text(), 1)
}

// RouterFile names the file from which featreg's own router learns where a source is.
func (t *SourceType) RouterFile(source Object) string {
	return cmp.Or(t.routerFile, t.ClientFile(source))
}

// DescribeRead says what a router does to read one id, as in "HGET u_42 clk7 on user-profile".
func (t *SourceType) DescribeRead(id string, source, feature Object) Message {
	return t.describeRead(id, source, feature)
}

var (
	clientIDSetting = Setting{
		Key: KeyClientID, Type: SettingText, Required: true, Label: Say("Client id"),
		Help: Say("Names the client file that is deployed beside the routers."), check: checkClientID,
	}
	tableIDSetting = Setting{
		Key: KeyTableID, Type: SettingInteger, Required: true, Label: Say("Table id"),
		Help: Say("Each table needs a data source of its own."),
	}

	sourceTypes = []*SourceType{&wlistType, &wtableType, &redisType, &personaType, &nodeType, &dgraphType}
)

func fieldSetting(label, help Message) Setting {
	return Setting{Key: KeyField, Type: SettingText, Required: true, Label: label, Help: help}
}

var wlistType = SourceType{
	Number: SourceWList, Code: "WLIST", Name: "WList",
	Summary:        Say("Ordered rows under a key. One field of each row is read, joined with |."),
	SourceSettings: []Setting{clientIDSetting, tableIDSetting},
	FeatureSettings: []Setting{
		fieldSetting(Say("Field"), Say("The field to take from each row.")),
		{Key: KeyFilter, Type: SettingOpaque, Label: Say("Filter"), Help: Say("Passed to WList as it is.")},
		{Key: KeyIsAsc, Type: SettingBool, Label: Say("Ascending"), Help: Say("The order in which rows are scanned.")},
		{Key: KeyLimit, Type: SettingInteger, Label: Say("Limit"), Help: Say("The most rows to read.")},
		{Key: KeyFieldType, Type: SettingOpaque, Label: Say("Field type"), Help: Say("Passed to WList as it is.")},
		rowFieldsSetting,
	},
	clientFile:        "wlist_{}.properties",
	checkRegistration: checkListFields,
	describeRead: func(id string, source, feature Object) Message {
		return Say("scan %s for %s in table %s on %s",
			id, cmp.Or(feature.Get(KeyRowFields).Text(), feature.Get(KeyField).Text()), source.Get(KeyTableID).Text(), source.Get(KeyClientID).Text())
	},
}

var wtableType = SourceType{
	Number: SourceWTable, Code: "WTABLE", Name: "WTable",
	Summary:        Say("A value under a row key and a column key, perhaps compressed."),
	SourceSettings: []Setting{clientIDSetting, tableIDSetting},
	FeatureSettings: []Setting{
		fieldSetting(Say("Column key"), Say("The column that holds the value.")),
		{
			Key: KeyCompressID, Type: SettingInteger, Label: Say("Compression"),
			Help: Say("How the writer packed the value."), Choices: Assumptions.Compressions,
		},
	},
	clientFile: "wtable_{}.properties",
	describeRead: func(id string, source, feature Object) Message {
		return Say("get row %s, column %s, in table %s on %s",
			id, feature.Get(KeyField).Text(), source.Get(KeyTableID).Text(), source.Get(KeyClientID).Text())
	},
}

var redisType = SourceType{
	Number: SourceRedis, Code: "REDIS_CLUSTER", Name: "Redis",
	Summary:         Say("A field of a Redis hash. The id is the hash's whole key."),
	SourceSettings:  []Setting{clientIDSetting},
	FeatureSettings: []Setting{fieldSetting(Say("Hash field"), Say("The field of the hash that holds the value."))},
	clientFile:      "{}.json",
	describeRead: func(id string, source, feature Object) Message {
		return Say("HGET %s %s on %s", id, feature.Get(KeyField).Text(), source.Get(KeyClientID).Text())
	},
}

var personaType = SourceType{
	Number: SourcePersona, Code: "FACETAGADSVC", Name: "Persona",
	Summary: Say("A tag from the persona service. The id is an IMEI."),
	SourceSettings: []Setting{{
		Key: KeyPersonasType, Type: SettingInteger, Required: true, Label: Say("Persona service"),
		Help: Say("1 is FaceTagADSvc, 2 is RealtimeFaceSvc, 100 and up is OneService."),
		check: func(value JSON) Message {
			if n, _ := value.Int(); PersonaService(n) == "" {
				return Say("personasType must be 1, 2, or 100 and up")
			}
			return Message{}
		},
	}},
	FeatureSettings: []Setting{fieldSetting(Say("Tag"), Say("The persona tag to read."))},
	describeRead: func(id string, source, feature Object) Message {
		personasType, _ := source.Get(KeyPersonasType).Int()
		return Say("ask %s for %s of %s", PersonaService(personasType), feature.Get(KeyField).Text(), PersonaKey(personasType, id))
	},
	routerFile:        "persona.properties",
	checkRegistration: checkPersonaKey,
}

// PersonaService names the service behind a personasType, or "" if there is none.
func PersonaService(personasType int64) string {
	switch {
	case personasType == PersonaFaceTag:
		return "FaceTagADSvc"
	case personasType == PersonaRealtime:
		return "RealtimeFaceSvc"
	case personasType >= PersonaOneServiceFrom:
		return "OneService"
	}
	return ""
}

// PersonaKey is the key that the persona service is asked for, given an id.
func PersonaKey(personasType int64, id string) string {
	if personasType == PersonaFaceTag {
		return PersonaPrefix + id
	}
	return id
}

func checkPersonaKey(report *Report, registration, _, source *Item) {
	rule := registration.KeyRule()
	personasType, _ := source.Config().Get(KeyPersonasType).Int()
	switch {
	case personasType == PersonaFaceTag && strings.HasPrefix(rule.Prefix, PersonaPrefix):
		report.Warn(CodePersonaKey, ColKeyPrefix,
			Say("its prefix repeats the %q that the persona service adds itself; remove it", PersonaPrefix))
	case rule.Prefix != "":
		report.Warn(CodePersonaKey, ColKeyPrefix,
			Say("it has the prefix %q, but persona features normally have none", rule.Prefix))
	}
	if rule.Type != KeyTypeDID {
		report.Warn(CodePersonaKey, ColKeyType, Say("the persona service is keyed by IMEI, so key_type is normally 2 (did)"))
	}
}

func checkClientID(value JSON) Message {
	if id := value.Text(); strings.ContainsAny(id, `/\`) || strings.HasPrefix(id, ".") {
		return Say("clientId becomes part of a file name, so it cannot hold a slash or start with a dot")
	}
	return Message{}
}
