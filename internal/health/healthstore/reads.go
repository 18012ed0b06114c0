package healthstore

import (
	"encoding/binary"
	"errors"

	"github.com/featreg/featreg/models"
)

// Reads sums up how the reads of some items ended.
type Reads map[models.Ref]models.Outcomes

// Add adds to an item's sum. One that has passed [models.MaxCount], which no real fleet does, grows no more.
func (r Reads) Add(ref models.Ref, more models.Outcomes) {
	if sum := r[ref]; sum.Reads <= models.MaxCount && sum.Calls <= models.MaxCount {
		r[ref] = sum.Plus(more)
	}
}

// AddAll adds other sums to these.
func (r Reads) AddAll(other Reads) {
	for ref, more := range other {
		r.Add(ref, more)
	}
}

// Packed is [Reads] as they are stored: eight varints for each item, which come to about 14 bytes.
type Packed []byte

// Pack encodes the sums.
func (r Reads) Pack() Packed {
	packed := Packed{}
	for ref, o := range r {
		kind := int64(ref.Kind.Index())
		row := [...]int64{kind, ref.ID, o.Reads, o.Misses, o.Errors, o.Unconvertible, o.Calls, o.EmptyCalls}
		for _, n := range row {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
	}
	return packed
}

var errDamaged = errors.New("the stored counts are damaged")

// Each visits the items.
func (p Packed) Each(visit func(models.Ref, models.Outcomes)) error {
	kinds := models.AllKinds()
	for len(p) > 0 {
		var n [8]int64
		for i := range n {
			value, size := binary.Uvarint(p)
			if size <= 0 {
				return errDamaged
			}
			n[i] = int64(value)
			p = p[size:]
		}
		if n[0] < 0 || n[0] >= int64(len(kinds)) {
			return errDamaged
		}
		visit(models.Ref{Kind: kinds[n[0]], ID: n[1]}, models.Outcomes{
			Reads: n[2], Misses: n[3], Errors: n[4], Unconvertible: n[5], Calls: n[6], EmptyCalls: n[7],
		})
	}
	return nil
}

// Unpack is the inverse of [Reads.Pack].
func (p Packed) Unpack() (Reads, error) {
	reads := Reads{}
	return reads, p.Each(reads.Add)
}
