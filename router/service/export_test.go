package service

import "github.com/featreg/featreg/models"

// Patterns lists the routes of a service with these options.
func Patterns(options Options) []string {
	var patterns []string
	for _, route := range new(service).routes(options) {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}

// Bodies has what the calls decode their bodies into, by the name of its schema.
func Bodies() map[string]any {
	return map[string]any{
		"FeaturesRequest":      featuresBody{},
		"GroupsRequest":        groupsBody{},
		"RegistrationsRequest": registrationsBody{},
		"FeatureSetRequest":    featureSetBody{},
		"GraphQLRequest":       graphQLBody{},
		"TrialRequest":         models.Trial{},
		"Chain":                models.Chain{},
	}
}
