package models

import "strings"

// The values of personasType.
const (
	PersonaFaceTag        = 1
	personaRealtime       = 2
	personaOneServiceFrom = 100
	// PersonaPrefix is what FaceTagADSvc puts before each id by itself.
	PersonaPrefix = "wimei"
)

var personaType = SourceType{
	Number:  SourcePersona,
	Code:    "FACETAGADSVC",
	Name:    "Persona",
	Summary: Say("A tag from the persona service. The id is an IMEI."),
	SourceSettings: []Setting{{
		Key:      KeyPersonasType,
		Type:     SettingInteger,
		Required: true,
		Label:    Say("Persona service"),
		Help:     Say("1 is FaceTagADSvc, 2 is RealtimeFaceSvc, 100 and up is OneService."),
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
		return Say("ask %s for %s of %s", PersonaService(personasType), fieldOf(feature), PersonaKey(personasType, id))
	},
	routerFile:        "persona.properties",
	checkRegistration: checkPersonaKey,
}

// PersonaService names the service behind a personasType, or "" if there is none.
func PersonaService(personasType int64) string {
	switch {
	case personasType == PersonaFaceTag:
		return "FaceTagADSvc"
	case personasType == personaRealtime:
		return "RealtimeFaceSvc"
	case personasType >= personaOneServiceFrom:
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
		report.Warn(CodePersonaKey, ColKeyPrefix, RepeatsPersonaPrefix())
	case rule.Prefix != "":
		report.Warn(CodePersonaKey, ColKeyPrefix,
			Say("it has the prefix %q, but persona features normally have none", rule.Prefix))
	}
	if rule.Type != KeyTypeDID {
		report.Warn(CodePersonaKey, ColKeyType,
			Say("the persona service is keyed by IMEI, so key_type is normally 2 (did)"))
	}
}

// RepeatsPersonaPrefix is the problem of a registration that adds what its persona service adds too.
func RepeatsPersonaPrefix() Message {
	return Say("its prefix repeats the %q that the persona service adds itself; remove it", PersonaPrefix)
}
