package models

import (
	"strings"
	"unicode"
)

// ItemFinder is what the rules ask of a catalog about the items around the one that they check.
type ItemFinder interface {
	// Item returns nil if there is no such item.
	Item(Ref) *Item
	// Problems is asked only about an item's parent, which is checked before it.
	Problems(Ref) []Problem
	// FirstDuplicate returns the lowest id among the item and the others that do the same as it does.
	FirstDuplicate(Ref) int64
	// Namesake returns the first other item of its kind that has the item's name, in any case.
	Namesake(Ref) (Ref, bool)
}

// Check returns what is wrong with an item in a catalog. The same rules judge every
// change and the whole catalog.
func Check(catalog ItemFinder, site Assumptions, item *Item) []Problem {
	c := checker{Report: Report{Ref: item.Ref()}, catalog: catalog, site: site, item: item}
	if item.Copies > 0 {
		c.Fail(CodeSharedID, item.Kind.Spec().Key, SharedID(item))
	}
	switch item.Kind {
	case Datasource:
		c.checkDatasource()
	case Feature:
		c.checkFeature()
	case Registration:
		c.checkRegistration()
	case FeatureSet:
		c.checkSetName()
		c.checkMembers()
	}
	c.checkName()
	return c.Problems
}

// SharedID says that several rows hold an item's id.
func SharedID(item *Item) Message {
	return Say(
		"%s rows of %s share this id, and featreg shows the first; remove or renumber the others with SQL, then adopt that drift",
		item.Copies+1, item.Kind.Spec().Table)
}

// checker collects the problems of one item.
type checker struct {
	Report
	catalog ItemFinder
	site    Assumptions
	item    *Item
}

func (c *checker) checkDatasource() {
	c.checkChoice(ColSourceType)
	sourceType := c.item.SourceType()
	config, ok := c.checkConfig(sourceType != nil)
	if ok && sourceType != nil {
		checkSettings(&c.Report, c.site, config, sourceType.SourceSettings, func(key string) Message {
			return Say("it is a %s source, so %q is required", sourceType.Name, key)
		})
	}
	if original, isDuplicate := c.original(); isDuplicate {
		why := Say("it has the same type and config as %s", original)
		if c.item.HasMask() { // secrets are never compared
			why = Say("apart from any secrets, it has the same type and config as %s", original)
		}
		c.Warn(CodeDuplicate, ColSourceConfig, why)
	}
}

func (c *checker) checkFeature() {
	source := c.checkParent()
	sourceType := source.SourceType()
	config, ok := c.checkConfig(true)
	if ok && sourceType != nil {
		checkSettings(&c.Report, c.site, config, sourceType.FeatureSettings, func(key string) Message {
			return Say("source %s is a %s source, so %q is required", source.ID, sourceType.Name, key)
		})
		if sourceType.checkFeature != nil {
			sourceType.checkFeature(&c.Report, config)
		}
	}
	if original, isDuplicate := c.original(); isDuplicate {
		c.Warn(CodeDuplicate, ColFeatureConfig+"."+KeyField, Say("it reads the same source and field as %s", original))
	}
}

func (c *checker) checkRegistration() {
	c.checkChoice(ColRegisterType)
	c.checkChoice(ColKeyType)
	c.checkMapFunc()
	rule := c.item.KeyRule()
	c.checkAffixes(rule)
	config, ok := c.checkConfig(false)
	if ok {
		c.checkDynamicPrefix(config, rule)
		c.checkExtensions(config, rule)
	}
	if !c.item.IsLocalFill(c.site) {
		c.checkReadThrough()
	}
	if original, isDuplicate := c.original(); isDuplicate {
		c.Warn(CodeDuplicate, "", Say("it builds the same key and value as %s", original))
	}
}

// original returns the item with a lower id that this one is a duplicate of, if there is one.
func (c *checker) original() (Ref, bool) {
	first := c.catalog.FirstDuplicate(c.Ref)
	return Ref{Kind: c.Ref.Kind, ID: first}, first != c.Ref.ID
}

func (c *checker) checkChoice(column string) {
	if why := checkChoice(column, c.item.Row.Get(column), c.site.Choices(column)); !why.IsZero() {
		c.Fail(CodeUnknownType, column, why)
	}
}

// checkConfig checks that the JSON column holds an object, and returns it if so.
func (c *checker) checkConfig(required bool) (Object, bool) {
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

// checkParent checks that the item's source or feature exists, and returns it, or nil.
func (c *checker) checkParent() *Item {
	column := c.item.Kind.Spec().ParentColumn
	ref, ok := c.item.Parent(c.site)
	if !ok {
		c.Fail(CodeRequired, column, Say("%s is required", column))
		return nil
	}
	parent := c.catalog.Item(ref)
	if parent == nil {
		c.Fail(CodeMissingParent, column, Say("it refers to %s, which does not exist", ref))
	}
	return parent
}

func (c *checker) checkMapFunc() {
	name := c.item.Text(ColMapFunc)
	why := suspectText(Verbatim(ColMapFunc), name)
	switch {
	case name == "" && c.item.IsLocalFill(c.site):
		c.Fail(CodeRequired, ColMapFunc, Say("it is LOCAL_FILL, so map_func must name the loader class"))
	case name == "":
		c.Warn(CodeRequired, ColMapFunc, Say("it has no map_func, so the calling app cannot convert its value"))
	case !why.IsZero():
		c.Warn(CodeSuspectText, ColMapFunc, why)
	}
}

func (c *checker) checkAffixes(rule KeyRule) {
	if why := suspectText(Say("its prefix"), rule.Prefix); !why.IsZero() {
		c.Warn(CodeSuspectText, ColKeyPrefix, why)
	}
	if why := suspectText(Say("its suffix"), rule.Suffix); !why.IsZero() {
		c.Warn(CodeSuspectText, ColKeySuffix, why)
	} else if rule.Type == KeyTypeNID && !rule.ByBucket() && strings.EqualFold(rule.Suffix, BucketSuffix) {
		why := Say("only the exact suffix %q builds the key from a bucket; %q does not", BucketSuffix, rule.Suffix)
		c.Warn(CodeSuspectText, ColKeySuffix, why)
	}
}

func (c *checker) checkDynamicPrefix(config Object, rule KeyRule) {
	const field = ColRegisterConfig + "." + KeyDyprefix
	dyprefix := config.Get(KeyDyprefix).Text()
	switch {
	case dyprefix == "":
		if misspelt := Misspellings(config, KeyDyprefix); len(misspelt) > 0 {
			c.Fail(CodeMisspeltKey, field, Say("it has %q where %q is meant", misspelt[0], KeyDyprefix))
		}
	case dyprefix != EntityTypePrefix:
		c.Warn(CodeDynamicPrefix, field, Say("dyprefix has no effect unless it is %q", EntityTypePrefix))
	case rule.Type != KeyTypeNID || rule.ByBucket():
		c.Warn(CodeDynamicPrefix, field, Say("dyprefix has no effect unless the key is a nid"))
	}
}

// checkReadThrough checks a registration against the feature and the source behind it.
func (c *checker) checkReadThrough() {
	feature := c.checkParent()
	if feature == nil {
		return
	}
	if HasError(c.catalog.Problems(feature.Ref())) {
		c.Warn(CodeUnreadable, ColFeatureID, Say("%s cannot be read until its own problem is fixed", feature.Ref()))
	}
	sourceRef, hasSource := feature.Parent(c.site)
	if !hasSource {
		return
	}
	source := c.catalog.Item(sourceRef)
	if sourceType := source.SourceType(); sourceType != nil && sourceType.checkRegistration != nil {
		sourceType.checkRegistration(&c.Report, c.item, feature, source)
	}
}

// suspectText warns of what is easy to overlook in a text, yet makes it another key to a store.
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
