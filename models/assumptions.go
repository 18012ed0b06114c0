package models

// Assumptions are the numbers that sites choose for themselves, and featreg cannot
// read from the tables. docs/rules.md lists what else is assumed.
type Assumptions struct {
	LocalFill      int64 `json:"local_fill"`      // the register_type of LOCAL_FILL
	CompressNone   int64 `json:"compress_none"`   // the compressId of an uncompressed value
	CompressGzip   int64 `json:"compress_gzip"`   // the compressId of gzip
	CompressSnappy int64 `json:"compress_snappy"` // the compressId of snappy
}

// DefaultAssumptions returns the numbers that apply unless a site overrides them.
func DefaultAssumptions() Assumptions {
	return Assumptions{LocalFill: 1, CompressNone: 0, CompressGzip: 1, CompressSnappy: 2}
}

// TribeFeature is the register_type of a registration that is read through the router.
const TribeFeature = 0

// Choice is one of the numbers that a column or setting may hold.
type Choice struct {
	Number int64
	Code   string // as routers' source code spells it; files may use it for the number
	Label  Message
}

// RegisterTypes lists the values of register_type.
func (a Assumptions) RegisterTypes() []Choice {
	return []Choice{
		{Number: TribeFeature, Code: "TRIBE_FEATURE", Label: Say("read through the router")},
		{Number: a.LocalFill, Code: "LOCAL_FILL", Label: Say("filled by the calling app")},
	}
}

// Compressions lists the values of compressId.
func (a Assumptions) Compressions() []Choice {
	return []Choice{
		{Number: a.CompressNone, Code: "none", Label: Say("not compressed")},
		{Number: a.CompressGzip, Code: "gzip", Label: Verbatim("gzip")},
		{Number: a.CompressSnappy, Code: "snappy", Label: Verbatim("snappy")},
	}
}

// Choices lists the numbers that a column may hold, or nil if it is not that sort of column.
func (a Assumptions) Choices(column string) []Choice {
	switch column {
	case ColRegisterType:
		return a.RegisterTypes()
	case ColKeyType:
		return keyTypes
	case ColSourceType:
		var choices []Choice
		for _, sourceType := range SourceTypes() {
			choice := Choice{Number: sourceType.Number, Code: sourceType.Code, Label: Verbatim(sourceType.Name)}
			choices = append(choices, choice)
		}
		return choices
	}
	return nil
}
