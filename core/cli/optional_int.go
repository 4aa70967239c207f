package cli

import (
	"errors"
	"strconv"
	"strings"
)

// optionalInt is an integer flag that a blank value leaves unchanged, as a form's empty field should.
type optionalInt int

func newOptionalInt(target *int, initial int) *optionalInt {
	*target = initial
	return (*optionalInt)(target)
}

// Set implements pflag.Value.
func (o *optionalInt) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return errors.New("expected a whole number")
	}
	*o = optionalInt(number)
	return nil
}

func (o *optionalInt) String() string { return strconv.Itoa(int(*o)) }

// Type implements pflag.Value.
func (o *optionalInt) Type() string { return "int" }
