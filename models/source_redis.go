package models

var redisType = SourceType{
	Number:          SourceRedis,
	Code:            "REDIS_CLUSTER",
	Name:            "Redis",
	Summary:         Say("A field of a Redis hash. The id is the hash's whole key."),
	SourceSettings:  []Setting{clientIDSetting},
	FeatureSettings: []Setting{fieldSetting(Say("Hash field"), Say("The field of the hash that holds the value."))},
	clientFile:      "{}.json",
	describeRead: func(id string, source, feature Object) Message {
		return Say("HGET %s %s on %s", id, fieldOf(feature), clientIDOf(source))
	},
}
