package site

import (
	"fmt"

	"github.com/featreg/featreg/models"
)

// Clicks registers one feature on a new Redis source: source 12, feature 100231 and
// registration 500231.
func Clicks() []models.Op {
	return []models.Op{
		Put(models.Datasource, 12, `{"source_type": 3, "source_config": {"clientId": "user-clicks"}}`),
		Put(models.Feature, 100231, `{"name": "clicks_7d", "source_id": 12, "feature_config": {"field": "clk7"}}`),
		Put(models.Registration, 500231, `{"feature_id": 100231, "register_type": 0, "key_type": 1,
			"key_prefix": "u_", "key_suffix": "", "map_func": "double", "register_config": {}}`),
	}
}

// The first ids that [Many] gives.
const (
	FirstSource       = 1001
	FirstFeature      = 1_000_001
	FirstRegistration = 5_000_001
)

// Many registers n features, each with one registration, on 20 Redis sources and in 10 teams.
func Many(n int) []models.Op {
	const sources = 20
	const teams = 10
	const sourceJSON = `{"source_type":3,"source_config":{"clientId":"store-%d"}}`
	const featureJSON = `{"name":"%s_%dd_%d","description":"用户近%d天%s次数","team":"team-%d","tags":["%s"],` +
		`"source_id":%d,"feature_config":{"field":"f%d"}}`
	const registrationJSON = `{"team":"team-%d","feature_id":%d,"key_type":1,"key_prefix":"u%d_",` +
		`"map_func":"double","register_config":{}}`
	subjects := []struct{ english, chinese string }{
		{english: "click", chinese: "点击"},
		{english: "order", chinese: "下单"},
		{english: "view", chinese: "浏览"},
		{english: "trip", chinese: "行程"},
		{english: "search", chinese: "搜索"},
	}
	ops := make([]models.Op, 0, sources+2*n)
	for i := range int64(sources) {
		ops = append(ops, Put(models.Datasource, FirstSource+i, fmt.Sprintf(sourceJSON, i)))
	}
	for i := range int64(n) {
		subject := subjects[i%int64(len(subjects))]
		days := i%90 + 1
		team := i % teams
		feature := fmt.Sprintf(featureJSON,
			subject.english, days, i, days, subject.chinese, team, subject.english, FirstSource+i%sources, i)
		registration := fmt.Sprintf(registrationJSON, team, FirstFeature+i, i%sources)
		ops = append(ops,
			Put(models.Feature, FirstFeature+i, feature),
			Put(models.Registration, FirstRegistration+i, registration))
	}
	return ops
}

// Set puts a feature set of a team, with registrations in order.
func Set(id int64, name, team string, registrations ...int64) models.Op {
	return models.PutOp(models.Ref{Kind: models.FeatureSet, ID: id}, models.Object{
		{Key: models.FieldName, Value: models.Quote(name)},
		{Key: models.FieldTeam, Value: models.Quote(team)},
		{Key: models.ColMembers, Value: models.MemberList(registrations)},
	})
}
