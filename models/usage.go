package models

// Counts sums up reads. One read is one feature of one id.
type Counts struct {
	Reads  int64 `json:"reads"`
	Misses int64 `json:"misses"`
	Errors int64 `json:"errors"`
	// Calls is how many batches the reads came in, and Micros how long their source took over them.
	Calls  int64 `json:"calls"`
	Micros int64 `json:"micros"`
}

// Plus returns the sum.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Reads + other.Reads, c.Misses + other.Misses, c.Errors + other.Errors, c.Calls + other.Calls, c.Micros + other.Micros}
}

// FeatureCounts is what a router reports of one feature.
type FeatureCounts struct {
	FeatureID int64 `json:"feature_id"`
	Counts
}
