package models

import (
	"hash/fnv"
	"strings"
	"unicode"
)

// View is the catalog as the rules need to see it.
type View interface {
	// Item returns nil if there is no such item.
	Item(Ref) *Item
	// Problems is asked only about an item's parent, which is checked before it.
	Problems(Ref) []Problem
	// FirstTwin returns the lowest id among the items that do what this one does.
	FirstTwin(Ref) int64
}

// Check returns what is wrong with an item in a catalog. The same rules judge every
// change and the whole catalog.
func Check(view View, site Assumptions, item *Item) []Problem {
	check := checker{Report: Report{Ref: item.Ref()}, view: view, site: site, item: item}
	if item.Copies > 0 {
		spec := item.Kind.Spec()
		check.Fail(CodeSharedID, spec.Key, SharedID(item))
	}
	switch item.Kind {
	case Datasource:
		check.datasource()
	case Feature:
		check.feature()
	case Registration:
		check.registration()
	}
	return check.Problems
}

// SharedID says that several rows hold an item's id.
func SharedID(item *Item) Message {
	return Say("%s rows of %s share this id, and featreg shows the first; remove or renumber the others with SQL, then adopt that drift",
		item.Copies+1, item.Kind.Spec().Table)
}

type checker struct {
	Report
	view View
	site Assumptions
	item *Item
}

func (c *checker) datasource() {
	c.choice(ColSourceType)
	sourceType := c.item.SourceType()
	if config, ok := c.config(sourceType != nil); ok && sourceType != nil {
		checkSettings(&c.Report, c.site, config, sourceType.SourceSettings, func(key string) Message {
			return Say("it is a %s source, so %q is required", sourceType.Name, key)
		})
	}
	if twin, ok := c.twin(); ok {
		c.Warn(CodeDuplicate, ColSourceConfig, Say("it has the same type and config as %s", twin))
	}
}

func (c *checker) feature() {
	source := c.parent()
	sourceType := source.SourceType()
	if config, ok := c.config(true); ok && sourceType != nil {
		checkSettings(&c.Report, c.site, config, sourceType.FeatureSettings, func(key string) Message {
			return Say("source %s is a %s source, so %q is required", source.ID, sourceType.Name, key)
		})
		if sourceType.checkFeature != nil {
			sourceType.checkFeature(&c.Report, config)
		}
	}
	if twin, ok := c.twin(); ok {
		c.Warn(CodeDuplicate, ColFeatureConfig+"."+KeyField, Say("it reads the same source and field as %s", twin))
	}
}

func (c *checker) registration() {
	c.choice(ColRegisterType)
	c.choice(ColKeyType)
	c.mapFunc()
	rule := c.item.KeyRule()
	c.affixes(rule)
	if config, ok := c.config(false); ok {
		c.dynamicPrefix(config, rule)
		c.extensions(config, rule)
	}
	if !c.item.IsLocalFill(c.site) {
		if feature := c.parent(); feature != nil {
			c.readThrough(feature)
		}
	}
	if twin, ok := c.twin(); ok {
		c.Warn(CodeDuplicate, "", Say("it builds the same key and value as %s", twin))
	}
}

func (c *checker) choice(column string) {
	if why := checkChoice(column, c.item.Row.Get(column), c.site.Choices(column)); !why.IsZero() {
		c.Fail(CodeUnknownType, column, why)
	}
}

// config returns the JSON column, and whether its keys are worth judging.
func (c *checker) config(required bool) (Object, bool) {
	column := c.item.Kind.Spec().Config
	text := strings.TrimSpace(c.item.Text(column))
	if text == "" || text == string(jsonNull) {
		if required {
			c.Fail(CodeRequired, column, Say("it has no %s", column))
		}
		return nil, false
	}
	document, err := ParseJSON(c.item.Text(column))
	if err != nil {
		c.Fail(CodeInvalidJSON, column, Say("%s is not valid JSON: %s", column, err))
		return nil, false
	}
	if !document.IsObject() {
		c.Fail(CodeInvalidJSON, column, Say("%s must be a JSON object", column))
		return nil, false
	}
	config := document.Object()
	if key, repeated := config.repeatedKey(); repeated {
		c.Fail(CodeInvalidJSON, column+"."+key, Say("%s has the key %q twice; keep one", column, key))
	}
	return config, true
}

func (c *checker) parent() *Item {
	column := c.item.Kind.Spec().ParentColumn
	ref, ok := c.item.Parent(c.site)
	if !ok {
		c.Fail(CodeRequired, column, Say("%s is required", column))
		return nil
	}
	parent := c.view.Item(ref)
	if parent == nil {
		c.Fail(CodeMissingParent, column, Say("it refers to %s, which does not exist", ref))
	}
	return parent
}

// twin returns the earlier item that this one repeats.
func (c *checker) twin() (Ref, bool) {
	first := c.view.FirstTwin(c.Ref)
	return Ref{Kind: c.Ref.Kind, ID: first}, first != c.Ref.ID
}

func (c *checker) mapFunc() {
	name := c.item.Text(ColMapFunc)
	switch why := suspectText(Verbatim(ColMapFunc), name); {
	case name == "" && c.item.IsLocalFill(c.site):
		c.Fail(CodeRequired, ColMapFunc, Say("it is LOCAL_FILL, so map_func must name the loader class"))
	case name == "":
		c.Warn(CodeRequired, ColMapFunc, Say("it has no map_func, so the calling app cannot convert its value"))
	case !why.IsZero():
		c.Warn(CodeSuspectText, ColMapFunc, why)
	}
}

func (c *checker) affixes(rule KeyRule) {
	if why := suspectText(Say("its prefix"), rule.Prefix); !why.IsZero() {
		c.Warn(CodeSuspectText, ColKeyPrefix, why)
	}
	if why := suspectText(Say("its suffix"), rule.Suffix); !why.IsZero() {
		c.Warn(CodeSuspectText, ColKeySuffix, why)
	} else if rule.Type == KeyTypeNID && !rule.ByBucket() && strings.EqualFold(rule.Suffix, BucketSuffix) {
		c.Warn(CodeSuspectText, ColKeySuffix, Say("only the exact suffix %q builds the key from a bucket; %q does not", BucketSuffix, rule.Suffix))
	}
}

func (c *checker) dynamicPrefix(config Object, rule KeyRule) {
	const field = ColRegisterConfig + "." + KeyDyprefix
	switch dyprefix := config.Get(KeyDyprefix).Text(); {
	case dyprefix == "":
		if misspelt := misspelling(config, KeyDyprefix); misspelt != "" {
			c.Fail(CodeMisspeltKey, field, Say("it has %q where %q is meant", misspelt, KeyDyprefix))
		}
	case dyprefix != EntityTypePrefix:
		c.Warn(CodeDynamicPrefix, field, Say("dyprefix has no effect unless it is %q", EntityTypePrefix))
	case rule.Type != KeyTypeNID || rule.ByBucket():
		c.Warn(CodeDynamicPrefix, field, Say("dyprefix has no effect unless the key is a nid"))
	}
}

// readThrough checks a registration against the feature and the source behind it.
func (c *checker) readThrough(feature *Item) {
	if HasError(c.view.Problems(feature.Ref())) {
		c.Warn(CodeUnreadable, ColFeatureID, Say("%s cannot be read until its own problem is fixed", feature.Ref()))
	}
	if ref, ok := feature.Parent(c.site); ok {
		source := c.view.Item(ref)
		if sourceType := source.SourceType(); sourceType != nil && sourceType.checkRegistration != nil {
			sourceType.checkRegistration(&c.Report, c.item, feature, source)
		}
	}
}

// suspectText finds what people cannot see, and a byte-for-byte comparison can.
func suspectText(subject Message, text string) Message {
	switch {
	case strings.TrimRightFunc(text, unicode.IsSpace) != text:
		return Say("%s ends in a blank: %q", subject, text)
	case strings.TrimLeftFunc(text, unicode.IsSpace) != text:
		return Say("%s starts with a blank: %q", subject, text)
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return Say("%s holds an invisible character: %q", subject, text)
	case Narrow(text) != text:
		return Say("%s holds a full-width character: %q, not %q", subject, text, Narrow(text))
	case strings.EqualFold(text, "null"):
		return Say("%s is the word %q, not an empty value", subject, text)
	}
	return Message{}
}

// Signature is equal for two items of one kind and parent that do the same thing.
// It is 0 for an item that says too little to compare.
func (it *Item) Signature() uint64 {
	config := it.Config()
	parts := make([]string, 0, 16)
	switch it.Kind {
	case Datasource:
		if config == nil {
			return 0
		}
		parts = []string{it.Text(ColSourceType), string(config.JSON().Canonical())}
	case Feature:
		if config.Get(KeyField).Text() == "" {
			return 0
		}
		for _, sourceType := range sourceTypes {
			for i := range sourceType.FeatureSettings {
				parts = append(parts, config.Get(sourceType.FeatureSettings[i].Key).Text())
			}
		}
	case Registration:
		parts = []string{
			it.Text(ColRegisterType), it.Text(ColKeyType), it.Text(ColKeyPrefix), it.Text(ColKeySuffix),
			it.Text(ColMapFunc), string(config.JSON().Canonical()),
		}
	}
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return hash.Sum64() | 1
}
