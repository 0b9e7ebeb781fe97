package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"ravi/schema/expr"
)

var (
	// groupedDigits is a number that is a thousand times as large in some locales as in others.
	groupedDigits = regexp.MustCompile(`^\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*$`)
	// decimalComma is how the spreadsheets that put semicolons between cells write a fraction.
	decimalComma = regexp.MustCompile(`^(\s*[+-]?\d+),(\d+\s*)$`)
	totalLabel   = regexp.MustCompile(`(?i)^\s*(grand )?(totals?|sum):?\s*$`)
)

// sums adds up each field's numbers, to tell a spreadsheet's line of totals from a row.
type sums map[string]float64

func (s sums) add(row expr.Value) {
	for name, value := range row.Members() {
		if value.Kind() == expr.KindNumber {
			s[name] += float(value)
		}
	}
}

// areRepeatedBy reports whether a line calls itself a total, and has one of the sums.
func (s sums) areRepeatedBy(cells []string, row expr.Value) bool {
	const cent = 0.01
	if !totalLabel.MatchString(cells[slices.IndexFunc(cells, isFilled)]) {
		return false
	}
	for name, value := range row.Members() {
		if sum := s[name]; sum != 0 && value.Kind() == expr.KindNumber && math.Abs(sum-float(value)) < cent {
			return true
		}
	}
	return false
}

func float(number expr.Value) float64 {
	f, _ := strconv.ParseFloat(number.Raw(), 64) // out of range, it is infinite, and equals no sum
	return f
}
