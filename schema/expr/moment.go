package expr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	timeLayout  = "2006-01-02T15:04:05.000Z07:00"
	momentForms = "a date (2027-03-01) or a time with its offset (2027-03-01T09:00:00Z)"
	lastYear    = 9999
)

// Time returns t in the form of `now` and of time fields: RFC 3339 in UTC with
// three decimals, so that the order of the texts is the order of the times.
func Time(t time.Time) Value {
	var buffer [len(timeLayout) + 2]byte
	return Value{string(t.UTC().AppendFormat(buffer[:0], `"`+timeLayout+`"`))}
}

// ParseTime reads a time in RFC 3339 that Time can write.
func ParseTime(text string) (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return t, err == nil && hasFourDigitYear(t.UTC())
}

func hasFourDigitYear(t time.Time) bool { return t.Year() >= 0 && t.Year() <= lastYear }

// moment is a time, or a date with its first instant.
type moment struct {
	at     time.Time
	isDate bool
}

func readMoment(v Value, zone *time.Location) (moment, bool) {
	if v.Kind() != KindString {
		return moment{}, false
	}
	text := v.String()
	if len(text) != len(time.DateOnly) {
		t, ok := ParseTime(text)
		return moment{at: t}, ok
	}
	date, err := time.Parse(time.DateOnly, text)
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() {
		// A zone change skipped midnight, so the day starts at the change.
		_, start = start.ZoneBounds()
	}
	return moment{start, true}, err == nil
}

func (c call) moment(position int) (moment, error) {
	m, ok := readMoment(c.args[position], c.zone)
	if !ok {
		return m, fmt.Errorf("%s is not %s", c.args[position].Brief(), momentForms)
	}
	return m, nil
}

// compare holds a time against a date by its day in the zone, so that all of
// today is <= today.
func (m moment) compare(other moment, zone *time.Location) int {
	if m.isDate || other.isDate {
		return dateOf(m.at.In(zone)).Compare(dateOf(other.at.In(zone)))
	}
	return m.at.Compare(other.at)
}

func dateOf(t time.Time) time.Time {
	year, month, date := t.Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}

func seconds(milliseconds int64) Value {
	return Value{numberText(Value{strconv.FormatInt(milliseconds, 10) + "e-3"})}
}

func age(c call) (Value, error) {
	m, err := c.moment(0)
	return seconds(c.now.UnixMilli() - m.at.UnixMilli()), err
}

func duration(c call) (Value, error) {
	d, err := parseSignedDuration(c.text(0))
	return seconds(d.Milliseconds()), err
}

// timeAdd keeps the form of what it is given: the offset, the decimals, and a
// date when whole days are added.
func timeAdd(c call) (Value, error) {
	m, err := c.moment(0)
	if err != nil {
		return Value{}, err
	}
	d, err := parseSignedDuration(c.text(1))
	if err != nil {
		return Value{}, err
	}
	_, offset := m.at.Zone()
	sum, layout := m.at.In(time.FixedZone("", offset)).Add(d), time.RFC3339
	switch {
	case m.isDate && d%day == 0:
		layout = time.DateOnly
	case sum.Nanosecond() != 0 || strings.Contains(c.text(0), "."):
		layout = timeLayout
	}
	if !hasFourDigitYear(sum) {
		return Value{}, fmt.Errorf("the result is outside the years 0 to %d", lastYear)
	}
	return Text(sum.Format(layout)), nil
}

// dateLayouts maps the verbs of formatdate to Go's layouts. "h" has none.
var dateLayouts = map[string]string{
	"YYYY": "2006", "YY": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1",
	"DD": "02", "D": "2", "EEEE": "Monday", "EEE": "Mon",
	"hh": "15", "HH": "03", "H": "3", "AA": "PM", "aa": "pm", "mm": "04", "m": "4", "ss": "05", "s": "5",
	"ZZZZZ": "-07:00", "ZZZZ": "-0700", "ZZZ": "-0700", "Z": "Z07:00",
}

func formatDate(c call) (Value, error) {
	m, err := c.moment(1)
	if err != nil {
		return Value{}, err
	}
	var out strings.Builder
	quoted := false
	for format := c.text(0); format != ""; {
		size := 1
		switch first := format[0]; {
		case strings.HasPrefix(format, "''"):
			out.WriteByte('\'')
			size = 2
		case first == '\'':
			quoted = !quoted
		case quoted || !isLetter(first):
			out.WriteByte(first)
		default:
			size = len(format) - len(strings.TrimLeft(format, format[:1]))
			text, err := formatVerb(format[:size], m.at.In(c.zone))
			if err != nil {
				return Value{}, err
			}
			out.WriteString(text)
		}
		format = format[size:]
	}
	if quoted {
		return Value{}, errors.New("the format has a ' that is never closed")
	}
	return Text(out.String()), nil
}

func formatVerb(verb string, t time.Time) (string, error) {
	if _, offset := t.Zone(); verb == "ZZZ" && offset == 0 {
		return "UTC", nil
	}
	if verb == "h" {
		return strconv.Itoa(t.Hour()), nil
	}
	layout, known := dateLayouts[verb]
	if !known {
		return "", fmt.Errorf("%s is not a part of a date such as YYYY, MM, DD, hh or mm: put other letters in 'quotes'", Text(verb).Brief())
	}
	return t.Format(layout), nil
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
