package caller

// converter is a map_func.
type converter interface {
	convertOne(raw string) (any, error)
	newValues(count int) values
}

// values are those of one column. They are kept in a slice of their own type, since putting
// each into an interface would allocate.
type values interface {
	set(position int, raw string) error
	at(position int) any
	all() any
	appendJSON(out []byte, position int) ([]byte, error)
}

type typedConverter[T any] struct {
	convert func(raw string) (T, error)
	encode  encoder[T]
}

func converterOf[T any](convert func(raw string) (T, error), encode encoder[T]) converter {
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

func (v *typedValues[T]) set(position int, raw string) error {
	value, err := v.convert(raw)
	if err != nil {
		return err
	}
	v.list[position] = value
	return nil
}

func (v *typedValues[T]) at(position int) any { return v.list[position] }

func (v *typedValues[T]) all() any { return v.list }

func (v *typedValues[T]) appendJSON(out []byte, position int) ([]byte, error) {
	return v.encode(out, v.list[position])
}
