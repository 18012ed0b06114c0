package caller

// converter is a map_func.
type converter interface {
	convertOne(raw string) (any, error)
	newValues(count int) values
}

// values are those of one column. They are kept in a slice of their own type, since putting
// each into an interface would allocate.
type values interface {
	// set returns about how many bytes the value takes outside the slice.
	set(position int, raw string) (bytes int, err error)
	at(position int) any
	all() any
	appendJSON(out []byte, position int) ([]byte, error)
	// notText returns the positions of the values with bytes that are not UTF-8.
	notText() []int
}

type typedConverter[T any] struct {
	convert func(raw string) (T, error)
	encode  encoder[T]
	// size is nil if a value needs no memory of its own, and isText if all values are text.
	size   func(raw string, value T) int
	isText func(value T) bool
}

func converterOf[T any](convert func(raw string) (T, error), encode encoder[T]) typedConverter[T] {
	return typedConverter[T]{convert: convert, encode: encode}
}

func (c typedConverter[T]) convertOne(raw string) (any, error) { return c.convert(raw) }

func (c typedConverter[T]) newValues(count int) values {
	return &typedValues[T]{typedConverter: c, list: make([]T, count)}
}

type typedValues[T any] struct {
	typedConverter[T]
	list []T
}

func (v *typedValues[T]) set(position int, raw string) (bytes int, err error) {
	value, err := v.convert(raw)
	if err != nil {
		return 0, err
	}
	v.list[position] = value
	if v.size == nil {
		return 0, nil
	}
	return v.size(raw, value), nil
}

func (v *typedValues[T]) notText() (positions []int) {
	if v.isText == nil {
		return nil
	}
	for position, value := range v.list {
		if !v.isText(value) {
			positions = append(positions, position)
		}
	}
	return positions
}

func (v *typedValues[T]) at(position int) any { return v.list[position] }

func (v *typedValues[T]) all() any { return v.list }

func (v *typedValues[T]) appendJSON(out []byte, position int) ([]byte, error) {
	return v.encode(out, v.list[position])
}
