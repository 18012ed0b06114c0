package replayer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// A router in any language needs the logic of this file. docs/replay-vectors.json has the cases that it must pass.

// Swap returns what a sampled id becomes after the change. It fails if the id is not one of the sample's.
func Swap(id string, sample *models.ReplaySample) (swapped string, ok bool) {
	for _, other := range sample.Skip {
		if _, isOthers := strip(id, other); isOthers {
			return "", false
		}
	}
	key, ok := strip(id, sample.Strip)
	if !ok {
		return "", false
	}
	return sample.Add.Prefix + key + sample.Add.Suffix, true
}

func strip(id string, affixes models.Affixes) (key string, ok bool) {
	key, hasPrefix := strings.CutPrefix(id, affixes.Prefix)
	key, hasSuffix := strings.CutSuffix(key, affixes.Suffix)
	return key, hasPrefix && hasSuffix && key != ""
}

// Reading is one read of one key.
type Reading struct {
	Outcome models.ReadOutcome
	// Text is a value that was found, and Type its type if it was converted.
	Text string
	Type string
}

// Class is what a change does to one key. Each is named after its count in [models.ReplayCounts].
type Class string

// The classes.
const (
	Same    Class = "same"
	Empty   Class = "empty"
	Moving  Class = "moving"
	Changed Class = "changed"
	Lost    Class = "lost"
	Gained  Class = "gained"
	Failed  Class = "failed"
	Unread  Class = "unread"
)

// Classify compares one read without the change and one with it.
func Classify(before, after Reading) Class {
	switch {
	case before.Outcome != models.ReadFound && after.Outcome == models.ReadFound:
		return Gained
	case before.Outcome == models.ReadFailed:
		return Unread
	case after.Outcome == models.ReadFailed:
		return Failed
	case after.Outcome == models.ReadUnconvertible && before.Outcome != models.ReadUnconvertible:
		return Failed
	case before.Outcome != models.ReadFound:
		return Empty // callers get no value either way
	case after.Outcome == models.ReadMissing:
		return Lost
	case before != after:
		return Changed
	}
	return Same
}

// Weigh classifies a key by two or more reads, which are without the change and with it in turn. Another read
// could alter the class unless it is certain.
func Weigh(reads []Reading) (class Class, certain bool) {
	for i := 1; i < len(reads); i += 2 {
		if class, agrees := agreement(reads, i); agrees {
			return class, true
		}
	}

	lastAfter := reads[len(reads)-1-len(reads)%2]
	var answered []Reading // the reads without the change that did not fail
	for i := 0; i < len(reads); i += 2 {
		if reads[i].Outcome != models.ReadFailed {
			answered = append(answered, reads[i])
		}
	}
	if len(answered) == 0 {
		return Classify(reads[0], lastAfter), false
	}
	last := answered[len(answered)-1]
	class = Classify(last, lastAfter)
	moved := slices.ContainsFunc(answered, func(r Reading) bool { return r != last })
	cameOrWent := slices.ContainsFunc(answered, func(r Reading) bool { return r.Outcome != last.Outcome })
	if class == Changed && moved || class == Lost && cameOrWent {
		return Moving, false
	}
	return class, class == Gained
}

// agreement reports whether the read with the change at a position agrees with the reads on either side of it.
func agreement(reads []Reading, position int) (class Class, agrees bool) {
	earlier, after := reads[position-1], reads[position]
	if class := Classify(earlier, after); class == Same || class == Empty {
		return class, true
	}
	if position+1 == len(reads) {
		return "", false
	}
	later := reads[position+1]
	if class := Classify(later, after); class == Same || class == Empty {
		return class, true
	}
	return Same, isBetween(earlier, after, later)
}

// isBetween reports whether three reads are numbers of one type, of which the second lies between the others.
func isBetween(first, second, third Reading) bool {
	var numbers [3]float64
	for i, reading := range [...]Reading{first, second, third} {
		number, err := strconv.ParseFloat(reading.Text, 64)
		if err != nil || reading.Outcome != models.ReadFound || reading.Type != first.Type {
			return false
		}
		numbers[i] = number
	}
	return min(numbers[0], numbers[2]) < numbers[1] && numbers[1] < max(numbers[0], numbers[2])
}

// count adds a key to its count, and to those that include it.
func (c Class) count(counts *models.ReplayCounts) {
	switch c {
	case Unread:
		counts.Unread++
		return
	case Same:
		counts.Same++
	case Empty:
		counts.Same++
		counts.Empty++
	case Moving:
		counts.Same++
		counts.Moving++
	case Changed:
		counts.Changed++
	case Lost:
		counts.Lost++
	case Gained:
		counts.Gained++
	case Failed:
		counts.Failed++
	}
	counts.Keys++
}
