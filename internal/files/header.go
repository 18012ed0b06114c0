package files

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

const (
	// kindHeading heads the column that tells the rows of a mixed table apart.
	kindHeading = "item_kind"
	// setHeading heads the column that names the feature sets which hold a row's registration.
	setHeading = "feature set"
	// headerSearchRows is how many rows of titles and notes may stand above a header.
	headerSearchRows = 50
	// leastHeadings keeps a title such as "Name" from passing for a header.
	leastHeadings = 2
)

// otherHeadings lists what people call each field, besides its own name.
var otherHeadings = map[string][]string{
	kindHeading:              {"kind", "类别", "种类"},
	setHeading:               {setHeading, "特征集", "特征集名称"},
	models.ColSetID:          {"特征集ID", "特征集编号"},
	models.ColSourceID:       {"source", "data source", "data source id", "数据源", "数据源ID", "数据源编号"},
	models.ColSourceType:     {"data source type", "数据源类型"},
	models.ColSourceConfig:   {"data source config", "数据源配置"},
	models.ColFeatureID:      {"特征ID", "特征编号"},
	models.ColFeatureConfig:  {"特征配置"},
	models.ColRegisterID:     {"registration id", "注册ID", "注册编号", "注册项ID", "注册项编号"},
	models.ColRegisterType:   {"registration type", "注册类型"},
	models.ColKeyType:        {"键类型", "key类型", "主键类型"},
	models.ColKeyPrefix:      {"prefix", "前缀", "键前缀", "key前缀"},
	models.ColKeySuffix:      {"suffix", "后缀", "键后缀", "key后缀"},
	models.ColMapFunc:        {"map function", "映射函数", "转换函数"},
	models.ColRegisterConfig: {"registration config", "注册配置", "注册项配置"},
	models.KeyField:          {"字段", "字段名"},
	models.KeyClientID:       {"客户端ID"},
	models.KeyTableID:        {"表ID"},
	models.FieldName:         {"feature name", "名称", "特征名", "特征名称"},
	models.FieldDescription:  {"描述", "说明", "特征描述"},
	models.FieldTeam:         {"团队"},
	models.FieldOwner:        {"负责人"},
	models.FieldTags:         {"tag", "标签"},
	models.FieldDeprecated:   {"已弃用", "已废弃"},
	models.FieldReplacedBy:   {"替代项"},
}

// headingNames indexes field names by the headings that stand for them. A
// site's own columns win over [otherHeadings].
func headingNames(targets [models.KindCount]map[string]*target) map[string]string {
	names := map[string]string{fold(kindHeading): kindHeading}
	for name, others := range otherHeadings {
		for _, other := range others {
			names[fold(other)] = name
		}
	}
	var own []string
	for _, ofKind := range targets {
		for name := range ofKind {
			own = append(own, name)
		}
	}
	slices.Sort(own) // two names may fold alike, and the winner must not depend on a map's order
	for _, name := range own {
		names[fold(name)] = name
	}
	for _, name := range own {
		names[name] = name
	}
	return names
}

// nameOf returns the field that a heading stands for, or "". A remark in brackets does not count.
func (r *reader) nameOf(heading string) string {
	if name := r.names[heading]; name != "" || len(heading) > models.MaxNameChars {
		return name
	}
	bare, _, _ := strings.Cut(fold(heading), "(")
	return r.names[bare]
}

// findHeader returns the index of the row near the top that names the most fields, and how many it names.
// mostNamed is 0 if no row is a header.
func (r *reader) findHeader(rows []row) (at, mostNamed int) {
	for i, candidate := range rows[:min(len(rows), headerSearchRows)] {
		named := 0
		for _, c := range candidate.cells[:min(len(candidate.cells), maxColumns)] {
			if r.nameOf(c.text) != "" {
				named++
			}
		}
		if named >= leastHeadings && named > mostNamed {
			at = i
			mostNamed = named
		}
	}
	return at, mostNamed
}

func noHeader() models.Message {
	return models.Say("no row is a header; one must name columns such as source_id, field and key_type")
}

// kindNamed reads a kind's name, in the singular or the plural.
func kindNamed(name string) (models.Kind, bool) {
	chinese := [...]string{"数据源", "特征", "注册项", "特征集"}
	for i, kind := range models.AllKinds() {
		spellings := []string{string(kind), kind.Spec().Plural, chinese[i]}
		if name == string(kind) || slices.Contains(spellings, fold(name)) {
			return kind, true
		}
	}
	return "", false
}

// layout is what a table's rows hold.
type layout struct {
	// columns gives the position of each field that has one.
	columns map[string]int
	// kinds has one kind, or all that kindHeading may name, or a feature and its registration.
	kinds []models.Kind
}

// hasAny reports whether there is a column for any of the fields.
func (l layout) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, has := l.columns[name]
		return has
	})
}

// inferKinds tells what a table holds from its headings.
func (l layout) inferKinds() []models.Kind {
	reads := l.hasAny(models.KeyField, models.ColFeatureConfig)
	registers := l.hasAny(models.ColRegisterID, models.ColRegisterType, models.ColKeyType,
		models.ColKeyPrefix, models.ColKeySuffix, models.ColMapFunc, models.ColRegisterConfig)
	switch {
	case l.hasAny(kindHeading):
		all := models.AllKinds()
		return all[:]
	case registers && (reads || l.hasAny(models.ColSourceID)):
		return []models.Kind{models.Feature, models.Registration}
	case registers:
		return []models.Kind{models.Registration}
	case reads, l.hasAny(models.ColFeatureID):
		return []models.Kind{models.Feature}
	case l.hasAny(models.ColSourceID, models.ColSourceType, models.ColSourceConfig):
		return []models.Kind{models.Datasource}
	case l.hasAny(models.ColSetID, models.ColMembers):
		return []models.Kind{models.FeatureSet}
	case l.hasAny(setHeading) && l.hasAny(models.FieldName):
		return []models.Kind{models.Feature}
	}
	return nil
}
