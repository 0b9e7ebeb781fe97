package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

const (
	// maxPadding is the most zeros that are written out in place of an exponent.
	maxPadding = 40
	// maxDigits bounds arithmetic, whose cost grows faster than its operands.
	maxDigits = 10_000
)

// decimal is an exact number: 0.digits times ten to the power of point. The
// digits neither start nor end in a zero, so zero has none.
type decimal struct {
	negative bool
	digits   string
	point    int64
}

// ParseNumber reads a decimal number as people write it: "007", "+1", ".5", "1e3".
func ParseNumber(text string) (Value, bool) {
	if isInteger(text) {
		return Value{text}, true
	}
	d, ok := parseDecimal(text)
	if !ok {
		return Value{}, false
	}
	return Value{d.String()}, true
}

func decimalOf(number Value) decimal {
	d, _ := parseDecimal(number.raw) // every JSON number is a decimal
	return d
}

func parseDecimal(text string) (d decimal, ok bool) {
	text, d.negative = cutSign(text)
	if e := max(strings.IndexByte(text, 'e'), strings.IndexByte(text, 'E')); e >= 0 {
		if unsigned, _ := cutSign(text[e+1:]); !isDigits(unsigned) {
			return decimal{}, false
		}
		// An exponent past 62 bits is held at the limit, which leaves room to add to it.
		d.point, _ = strconv.ParseInt(text[e+1:], 10, 62)
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if !isDigits(digits) {
		return decimal{}, false
	}
	significant := strings.TrimLeft(digits, "0")
	if significant == "" {
		return decimal{}, true
	}
	d.point += int64(len(significant) - len(fraction))
	d.digits = strings.TrimRight(significant, "0")
	return d, true
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// isInteger reports whether text is a whole number in its only plain spelling.
func isInteger(text string) bool {
	return text != "-0" && isPosition(strings.TrimPrefix(text, "-"))
}

// String returns the number's canonical JSON.
func (d decimal) String() string {
	sign, length := "", int64(len(d.digits))
	if d.negative {
		sign = "-"
	}
	switch {
	case length == 0:
		return "0"
	case d.point > length+maxPadding || d.point < -maxPadding:
		return sign + d.digits + "e" + strconv.FormatInt(d.point-length, 10)
	case d.point >= length:
		return sign + d.digits + strings.Repeat("0", int(d.point-length))
	case d.point > 0:
		return sign + d.digits[:d.point] + "." + d.digits[d.point:]
	}
	return sign + "0." + strings.Repeat("0", int(-d.point)) + d.digits
}

func (d decimal) sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

func (d decimal) compare(other decimal) int {
	if d.sign() != other.sign() {
		return cmp.Compare(d.sign(), other.sign())
	}
	return d.sign() * cmp.Or(cmp.Compare(d.point, other.point), strings.Compare(d.digits, other.digits))
}

// numberText writes a number as Terraform does: 1.50 is 1.5, and 1e3 is 1000.
func numberText(number Value) string {
	if isInteger(number.raw) {
		return number.raw
	}
	return decimalOf(number).String()
}

func rational(number Value) (*big.Rat, error) {
	d := decimalOf(number)
	if len(d.digits) <= maxDigits && max(d.point, -d.point) <= maxDigits {
		if r, ok := new(big.Rat).SetString(d.String()); ok {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s has more than %d digits, the limit for arithmetic", number.Brief(), maxDigits)
}

// calculate is exact, but for a quotient whose decimals never end.
func calculate(op Op, a, b Value) (Value, error) {
	x, errA := rational(a)
	y, errB := rational(b)
	if err := cmp.Or(errA, errB); err != nil {
		return Value{}, err
	}
	if (op == OpDivide || op == OpModulo) && y.Sign() == 0 {
		return Value{}, errors.New("division by zero")
	}
	switch op {
	case OpAdd:
		x.Add(x, y)
	case OpSubtract:
		x.Sub(x, y)
	case OpMultiply:
		x.Mul(x, y)
	case OpDivide:
		x.Quo(x, y)
	case OpModulo:
		quotient := new(big.Rat).Quo(x, y)
		quotient.SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
		x.Sub(x, quotient.Mul(quotient, y))
	}
	return rationalValue(x), nil
}

func rationalValue(r *big.Rat) Value {
	if decimals, exact := r.FloatPrec(); exact {
		return Value{r.FloatString(decimals)}
	}
	// The whole part keeps all its digits, and the fraction as many as a float64.
	const fractionBits = 53
	bits := fractionBits + max(0, r.Num().BitLen()-r.Denom().BitLen())
	return Value{new(big.Float).SetPrec(uint(bits)).SetRat(r).Text('f', -1)}
}

// mapNumber makes a function of a change to one exact number.
func mapNumber(change func(*big.Rat) *big.Rat) func(call) (Value, error) {
	return func(c call) (Value, error) {
		x, err := rational(c.args[0])
		if err != nil {
			return Value{}, err
		}
		return rationalValue(change(x)), nil
	}
}

func abs(x *big.Rat) *big.Rat { return x.Abs(x) }

// floor relies on Div, which rounds down as a denominator is positive.
func floor(x *big.Rat) *big.Rat { return x.SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func ceil(x *big.Rat) *big.Rat { return x.Neg(floor(x.Neg(x))) }
